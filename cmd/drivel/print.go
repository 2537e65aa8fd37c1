package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

// glanceRows is how far into a table the summary looks for examples.
const glanceRows = 5000

func (j *jobCommand) printResult(ctx context.Context, result *pipelines.Result) error {
	switch {
	case j.job.DryRun && j.json:
		return printJSON(map[string]any{"estimate": result.Estimate, "dataflow_job": result.DataflowJob})
	case result.DataflowJob != nil:
		return printJSON(result.DataflowJob)
	case j.job.DryRun:
		return nil
	}
	r, err := review.Open(ctx, j.job.Output)
	if err == nil {
		err = j.print(describe(r), func(p terminal.Printer) error { return printRun(ctx, p, r) })
	}
	if err != nil {
		return finished{fmt.Errorf("%w; --overwrite makes the tables again", err)}
	}
	return allFailed(r)
}

// finished is a failure that resuming would not cure.
type finished struct{ error }

func allFailed(r *review.Run) error {
	if slices.ContainsFunc(r.Summary, func(c schemas.Metric) bool {
		return c.Metric == "rows_error" && c.Label == nil && int64(*c.Value) == r.SelectedRows
	}) {
		return finished{errors.New("every row ended in an error")}
	}
	return nil
}

// describe is a run for --json.
func describe(r *review.Run) map[string]any {
	return map[string]any{
		"run_id": r.RunID, "command": r.Command, "output": r.Location, "tables": r.Tables, "summary": r.Summary, "warnings": review.Warnings([]*review.Run{r}),
	}
}

func printRun(ctx context.Context, p terminal.Printer, r *review.Run) (err error) {
	if p.Heading("Summary"); r.Command == "transfer" {
		p.Transfers(r.Summary)
	} else {
		p.Summary(r.Command, r.Summary)
	}
	if r.Command == "sensitivity" {
		err = printWords(ctx, p, r.Manifest, r.Location)
	} else {
		err = printRows(ctx, p, r)
	}
	var tables []string
	for _, name := range slices.Sorted(maps.Keys(r.Tables)) {
		tables = append(tables, store.Join(r.Location, name+"/*."+r.OutputFormat))
	}
	p.Paths("Tables", tables...)
	return err
}

// printRows shows what stands out in the first rows of a command's main table.
func printRows(ctx context.Context, p terminal.Printer, r *review.Run) error {
	name := map[string]string{"predict": "predictions", "rubbish": "rubbish", "transfer": "transfers"}[r.Command]
	accounts, err := firstRows[schemas.Example](ctx, r.Location, name, glanceRows)
	if p.Faults(accounts); err != nil || r.Command != "rubbish" {
		return err
	}
	rows, err := firstRows[schemas.Rubbish](ctx, r.Location, name, glanceRows)
	if p.Examples(rows); err != nil {
		return err
	}
	cues, err := review.All[schemas.Cue](ctx, r, "cues")
	p.Cues(cues)
	return err
}

func printWords(ctx context.Context, p terminal.Printer, m *rundir.Manifest, folder string) error {
	words, err := firstRows[schemas.Word](ctx, folder, "words", terminal.MostWords)
	switch least := fmt.Sprint(m.Settings["min_count"]); {
	case err != nil:
		return err
	case len(words) > 0:
		return p.Words(words, table.Read[schemas.Perturbation](ctx, folder, "perturbations"))
	case least != "1":
		p.Note("The tables are empty, since no usable word is in %s rows or more. Lower --min-count.", least)
	case m.Settings["words"] != nil:
		p.Note("The tables are empty, since no text has any of --words. That file has one word or phrase on each line.")
	default:
		p.Note("The tables are empty, since the texts hold only stop words, single letters and numbers. Shorten the list with --stopwords, or name some with --words.")
	}
	return nil
}

func firstRows[T any](ctx context.Context, folder, name string, n int64) (rows []T, _ error) {
	for row, err := range table.Read[T](ctx, folder, name) {
		if err != nil {
			return nil, err
		}
		if rows = append(rows, row); int64(len(rows)) == n {
			break
		}
	}
	return rows, nil
}
