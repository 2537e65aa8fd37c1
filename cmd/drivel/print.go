package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines"
)

// previewRows is how far into a table the summary looks for examples.
const previewRows = 5000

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
	var described map[string]any
	if err == nil {
		err = review.SetDefaults(ctx, review.Set{r}, nil, nil)
	}
	if err == nil {
		described, err = j.describe(ctx, r)
	}
	if err == nil {
		err = j.print(described, func(p terminal.Printer) error { return j.printRun(ctx, p, r) })
	}
	if err != nil {
		return finished{fmt.Errorf("%w; --overwrite makes the tables again", err)}
	}
	return allFailed(r)
}

// finished is a failure that resuming would not cure.
type finished struct{ error }

func allFailed(r *review.Run) error {
	for _, failed := range r.Overall("rows_error") {
		if int64(*failed.Value) == r.SelectedRows {
			return finished{errors.New("every row ended in an error")}
		}
	}
	return nil
}

// describe is a run for --json.
func describe(r *review.Run) map[string]any {
	return map[string]any{
		"run_id": r.RunID, "command": r.Command, "output": r.Location, "tables": r.Tables, "summary": r.Summary, "warnings": review.Warnings([]*review.Run{r}),
	}
}

// describe adds the command's own fields.
func (j *jobCommand) describe(ctx context.Context, r *review.Run) (map[string]any, error) {
	described := describe(r)
	described["calls"] = tellCalls(ctx)
	if j.moreJSON == nil || !j.json {
		return described, nil
	}
	more, err := j.moreJSON(ctx, r)
	maps.Copy(described, more)
	return described, err
}

func (j *jobCommand) printRun(ctx context.Context, p terminal.Printer, r *review.Run) error {
	p.Heading("Summary")
	if r.HasSeveralModels() {
		p.Transfers(r)
	} else {
		p.Summary(r)
	}
	subjects, err := review.First(r.Subjects(ctx), previewRows)
	if err != nil {
		return err
	}
	p.Faults(subjects)
	if j.details != nil {
		if err := j.details(ctx, p, r); err != nil {
			return err
		}
	}
	var tables []string
	for _, name := range slices.Sorted(maps.Keys(r.Tables)) {
		tables = append(tables, store.Join(r.Location, name+"/*."+r.OutputFormat))
	}
	p.Paths("Tables", tables...)
	return nil
}
