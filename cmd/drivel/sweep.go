package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/sweep"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/outline"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/internal/version"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

type sweeper struct {
	output
	folder, format    string
	dryRun, overwrite bool
}

func sweepCommand() *cobra.Command {
	s := new(sweeper)
	c := &cobra.Command{
		Use:   "sweep SWEEP.yaml --output DIR",
		Short: "Run a grid of datasets, models and flags",
		Long: `Run every cell of a YAML file's datasets × models × listed flags, each as an ordinary run in DIR/runs.
Finished cells are skipped, and a failed one does not stop the rest. Writes one summary table for all.

  flags:
    method: [reduction, fast]
    sample: 100
  datasets:
    reviews: reviews.csv
  models:
    old: models/old
    new: {model: models/new, precision: fp32}`,
		Example: "  drivel sweep sweep.yaml --output out/sweep --dry-run",
		Args:    one("SWEEP.yaml", "the sweep's file"),
	}
	c.RunE = s.running(func(ctx context.Context, args []string) error { return s.sweep(ctx, args[0]) })
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.folder, "output", "", "the sweep's `folder`; the same command resumes in it")
	flags.StringVar(&s.format, "output-format", "parquet", "the tables' `format`: parquet or arrow")
	flags.BoolVar(&s.dryRun, "dry-run", false, "check every cell, list them with their cost, and write nothing")
	flags.BoolVar(&s.overwrite, "overwrite", false, "run again the cells whose settings, data or model have changed")
	s.declare(flags)
	return c
}

func (s *sweeper) sweep(ctx context.Context, file string) error {
	var c fault.Checks
	c.RequireFlag("output", s.folder != "" || s.dryRun, "is empty; give a folder for the sweep")
	c.RequireFlag("output-format", s.format == "parquet" || s.format == "arrow", "is %q; it must be parquet or arrow", s.format)
	if err := c.Err(); err != nil {
		return err
	}
	data, err := readSmall(file, outline.MostBytes)
	if err != nil {
		return fault.Invalid("%s: %w", file, err)
	}
	cells, err := readCells(ctx, data, filepath.Dir(file))
	if err != nil {
		return fault.Invalid("%s: %w", file, err)
	}
	for _, c := range cells {
		c.job.Output = store.Join(s.folder, "runs/"+c.name)
		if !c.Has("output-format") {
			c.job.OutputFormat = table.Format(s.format)
		}
		c.job.CommandLine = withoutSecrets(c.arguments())
	}
	if s.dryRun {
		return s.price(ctx, cells)
	}
	folder := sweep.Folder{Location: s.folder, Format: s.format}
	cells = append(cells, transferCells(cells)...)
	if err := folder.Claim(ctx, sourcesOf(cells)); err != nil {
		return err
	}
	index := sweep.Index{DrivelVersion: version.String(), CommandLine: withoutSecrets(os.Args[1:])}
	var done []*review.Run
	for i, c := range cells {
		progress.Notef(ctx, "Cell %d of %d: %s", i+1, len(cells), c.name)
		outcome := sweep.Outcome{Folder: "runs/" + c.name, Command: c.command, Tags: c.job.Tags}
		set, err := s.runCell(ctx, c)
		switch {
		case ctx.Err() != nil:
			return explain(ctx, cmp.Or(err, ctx.Err()), true)
		case err != nil:
			c.failed = true
			outcome.Error = c.blame(err, "model").Error()
			progress.Notef(ctx, "It failed: %s", outcome.Error)
		default:
			outcome.RunID = set[0].RunID
			if set[0].Audit != nil {
				outcome.RunID = set[0].Audit.RunID
			}
			for _, r := range set {
				r.Tags = c.job.Tags
			}
			done = append(done, set...)
		}
		index.Cells = append(index.Cells, outcome)
	}
	return s.finish(ctx, folder, index, done)
}

// release frees one cell's models before the next loads its own.
func release() {
	models.Release()
	debug.FreeOSMemory()
}

func (s *sweeper) runCell(ctx context.Context, c *cell) (review.Set, error) {
	defer release()
	// The source's folder may still hold an older run, whose rubbish is not this sweep's.
	if c.source != nil && c.source.failed {
		return nil, fmt.Errorf("its rubbish is to come from %s, which failed", c.source.name)
	}
	job := c.job
	_, err := c.run(ctx, job)
	if s.overwrite && errors.Is(err, pipelines.ErrInvalid) {
		job.Overwrite = true
		_, err = c.run(ctx, job)
	}
	if err != nil {
		return nil, err
	}
	set, err := review.OpenSet(ctx, job.Output)
	if err != nil {
		return nil, err
	}
	return set, allFailed(set.Main())
}

func (s *sweeper) finish(ctx context.Context, folder sweep.Folder, index sweep.Index, done []*review.Run) error {
	type row struct {
		Tags map[string]string `json:"tags"`
		schemas.Metric
	}
	var summary []schemas.Metric
	rows := []row{}
	for _, c := range done {
		for _, m := range c.Summary {
			summary = append(summary, m)
			rows = append(rows, row{m.Tags, m})
		}
	}
	err := folder.Finish(ctx, index,
		func(w io.Writer) error {
			return table.Write(w, table.Format(s.format), func(yield func([]schemas.Metric, error) bool) { yield(summary, nil) })
		},
		func(w io.Writer) error { return terminal.WriteSweepCSV(w, done) })
	if err != nil {
		return err
	}
	err = s.print(map[string]any{"output": s.folder, "cells": index.Cells, "summary": rows}, func(p terminal.Printer) error {
		p.Sweep(done)
		p.Verdicts(done)
		p.Paths("Tables", store.Join(s.folder, "summary/*."+s.format), store.Join(s.folder, "summary.csv"))
		return nil
	})
	return cmp.Or(err, failures(index.Cells))
}

// failures is nil if every cell went well. One cell's wrong input is no wrong usage of the sweep.
func failures(cells []sweep.Outcome) error {
	var lines []string
	for _, c := range cells {
		if c.Error != "" {
			lines = append(lines, c.Folder+": "+c.Error)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d cells failed; the same command tries them again\n%s", len(lines), len(cells), strings.Join(lines, "\n"))
}

// price lists the cells, with what those that are left would cost.
func (s *sweeper) price(ctx context.Context, cells []*cell) error {
	var plans []terminal.Plan
	for _, c := range cells {
		plan := terminal.Plan{Cell: c.name}
		job := c.job
		job.DryRun = true
		result, err := c.run(progress.Watch(ctx, nil), job)
		release()
		switch {
		case ctx.Err() != nil:
			return errors.New("stopped")
		case err != nil:
			plan.Error = c.blame(err, "model").Error()
		default:
			plan.Rows = result.Estimate.SelectedRows
			plan.Queries = result.Estimate.Queries
			plan.CoreSeconds = result.Estimate.CoreSeconds
			plan.CostUnknown = result.Estimate.CostUnknown
			plan.Finished = result.Manifest != nil
		}
		plans = append(plans, plan)
	}
	err := s.print(map[string]any{"cells": plans}, func(p terminal.Printer) error {
		p.Plans(plans)
		if n := len(transferCells(cells)); n > 0 {
			p.Note("After them come %d transfers, which cost one call a text and model.", n)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, plan := range plans {
		if plan.Error != "" {
			return fault.Invalid("some cells cannot run. The first, %s: %s", plan.Cell, plan.Error)
		}
	}
	return nil
}
