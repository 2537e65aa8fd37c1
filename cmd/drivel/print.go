package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/drivel-go/drivel/internal/report"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

// glanceRows is how far into a table the summary looks for examples.
const glanceRows = 5000

// print writes a run's summary to standard output.
func (f *jobFlags) print(ctx context.Context, result *pipelines.Result) error {
	m, folder := result.Manifest, f.job.Output
	if m == nil {
		switch {
		case f.json:
			return printJSON(map[string]any{"estimate": result.Estimate, "dataflow_job": result.DataflowJob})
		case result.DataflowJob != nil:
			return printJSON(result.DataflowJob)
		}
		return nil
	}
	summary, err := firstRows[schemas.Metric](ctx, folder, "summary", m.Tables["summary"].Rows)
	if err == nil {
		err = f.printRun(ctx, m, summary)
	}
	if err != nil {
		return finished{fmt.Errorf("%w; --overwrite makes the tables again", err)}
	}
	if slices.ContainsFunc(summary, func(c schemas.Metric) bool {
		return c.Metric == "rows_error" && c.Label == nil && int64(*c.Value) == m.SelectedRows
	}) {
		return finished{errors.New("every row ended in an error")}
	}
	return nil
}

// finished is a failure that resuming would not cure.
type finished struct{ error }

func (f *jobFlags) printRun(ctx context.Context, m *rundir.Manifest, summary []schemas.Metric) error {
	folder := f.job.Output
	if f.json {
		return printJSON(map[string]any{"run_id": m.RunID, "command": m.Command, "output": folder, "tables": m.Tables, "summary": summary})
	}
	out := bufio.NewWriter(os.Stdout)
	p := report.Printer{Out: out, Width: 100}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		p.Width, p.Colour = min(width, 120), os.Getenv("NO_COLOR") == ""
	}
	p.Heading("Summary")
	p.Summary(m.Command, summary)
	if err := printRows(ctx, p, m, folder); err != nil {
		return err
	}
	p.Heading("Tables")
	for _, name := range slices.Sorted(maps.Keys(m.Tables)) {
		_, _ = out.WriteString("  " + report.Clean(strings.TrimSuffix(folder, "/")) + "/" + name + "/*." + m.OutputFormat + "\n") // Flush reports it
	}
	return out.Flush()
}

// printRows shows what stands out in the first rows of a command's main table.
func printRows(ctx context.Context, p report.Printer, m *rundir.Manifest, folder string) error {
	if m.Command == "sensitivity" {
		return printWords(ctx, p, m, folder)
	}
	name := map[string]string{"predict": "predictions", "rubbish": "rubbish"}[m.Command]
	accounts, err := firstRows[schemas.Example](ctx, folder, name, glanceRows)
	if p.Faults(accounts); err != nil || m.Command == "predict" {
		return err
	}
	rows, err := firstRows[schemas.Rubbish](ctx, folder, name, glanceRows)
	p.Examples(rows)
	return err
}

func printWords(ctx context.Context, p report.Printer, m *rundir.Manifest, folder string) error {
	words, err := firstRows[schemas.Word](ctx, folder, "words", report.MostWords)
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

func printJSON(v any) error {
	e := json.NewEncoder(os.Stdout)
	e.SetIndent("", "  ")
	return e.Encode(v)
}
