package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/html"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/overview"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/suite"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/version"
)

type reporter struct {
	file     string
	defaults []string
	labelMap map[string]string
	aims     catalog.Aims
}

func reportCommand() *cobra.Command {
	var out output
	var r reporter
	c := &cobra.Command{
		Use:   "report RUN [RUN…] [--output report.html]",
		Short: "Write one HTML file that explains or compares runs",
		Long: `Write a report on runs, audits or sweeps, which opens offline and is small enough to mail.
Several runs are compared; give the oldest first. An --output that ends in .yaml gets a suite, of the examples of each fault.`,
		Example: "  drivel report out/before out/after --output report.html",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give at least one RUN: a run, an audit or a sweep")
			}
			if ext := strings.ToLower(path.Ext(r.file)); ext != ".html" && ext != ".htm" && !suite.IsYAML(r.file) {
				return fmt.Errorf("--output is %q; give a file that ends in .html, or in .yaml for a suite", r.file)
			}
			return nil
		},
	}
	c.RunE = out.running(func(ctx context.Context, args []string) error {
		if suite.IsYAML(r.file) {
			return r.saveSuite(ctx, &out, args)
		}
		return r.report(ctx, &out, args)
	})
	c.Flags().SortFlags = false
	c.Flags().StringVar(&r.file, "output", "report.html", "the `file` to write: .html, or .yaml to save the faults as a suite")
	declareDefaultLabels(c.Flags(), &r.defaults)
	declareAims(c.Flags(), &r.aims)
	declareSameLabels(c.Flags(), &r.labelMap)
	out.declare(c.Flags())
	return c
}

func (r reporter) target() ownership.File {
	return ownership.File{Location: r.file, Flag: "--output", Recognise: ownership.ByHead(html.IsReport)}
}

// report writes the page, and prints its findings.
func (r reporter) report(ctx context.Context, out *output, locations []string) error {
	if _, err := r.target().Check(ctx); err != nil {
		return err
	}
	var runs []*review.Run
	warnings := []string{}
	for _, location := range locations {
		found, failed, err := results.Find(ctx, location)
		if err != nil {
			return err
		}
		runs = append(runs, found...)
		if len(failed) > 0 {
			warnings = append(warnings, fmt.Sprintf("%d of the cells of %s failed and are left out, such as %s.", len(failed), location, failed[0].Folder))
		}
	}
	if len(runs) == 0 {
		return fault.Invalid("%s has no finished run", locations[0])
	}
	if sets := review.Sets(runs); sets[len(sets)-1].IsFromElsewhere() {
		progress.Notef(ctx, "Run any command below in %s, where the newest run was made.", sets[len(sets)-1].WorkingFolder())
	}
	written, err := r.write(ctx, runs, warnings)
	if err != nil {
		return err
	}
	for _, warning := range written.Warnings {
		progress.Notef(ctx, progress.WarningPrefix+"%s", warning)
	}
	return out.print(written.describe(), written.print)
}

// A writtenReport is a page that has been saved.
type writtenReport struct {
	html.Page
	file string
	// points are the newest model's.
	points []catalog.Point
}

func (r reporter) write(ctx context.Context, runs []*review.Run, warnings []string) (w writtenReport, err error) {
	if err := review.SetDefaults(ctx, runs, r.defaults, r.labelMap); err != nil {
		return w, err
	}
	warnings = append(warnings, review.Mismatches(runs, r.labelMap)...)
	warnings = append(warnings, review.Warnings(runs)...)
	w.file = r.file
	w.Page = html.Page{Runs: runs, Aims: r.aims, LabelMap: r.labelMap, Version: version.String(), Warnings: warnings}
	if w.Report, err = overview.Findings(ctx, runs, r.labelMap); err != nil {
		return w, err
	}
	if newest := review.OfKind(runs, catalog.Predict); len(newest) > 0 && runs[0].Sweep == "" {
		if w.points, err = pointsOf(ctx, newest[len(newest)-1], r.aims); err != nil {
			return w, err
		}
	}
	if w.Changes, err = html.ChangesOf(ctx, runs, r.labelMap); err != nil {
		return w, err
	}
	w.Verdict.Decision = overview.Decide(ctx, runs, r.labelMap, w.Verdict.Decision)
	return w, r.target().Write(ctx, func(file io.Writer) error { return w.Write(ctx, file) })
}

// describe is for --json.
func (w writtenReport) describe() map[string]any {
	var runs []any
	for _, run := range w.Runs {
		runs = append(runs, describe(run))
	}
	described := map[string]any{"report": w.file, "runs": runs, "warnings": w.Warnings, "thresholds": w.points}
	maps.Copy(described, describeFindings(w.Report))
	if w.Changes != nil {
		described["changes"] = w.Changes.Summary()
		described["changed_faults"] = w.Changes.Counts()
	}
	return described
}

func (w writtenReport) print(p terminal.Printer) error {
	if w.Changes != nil {
		p.Heading("What changed")
		p.Note("From %s to %s. %s", w.Changes.Before, w.Changes.After, w.Changes.Summary())
	}
	p.Findings(w.Report)
	p.Points(w.points)
	p.Paths("Report", w.file)
	p.Note("It holds rows of your dataset, so send it only to those who may read them.")
	return nil
}
