package main

import (
	"context"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines"
)

func auditCommand() *jobCommand {
	p := pipelines.AuditDefaults()
	c := overDataset(&cobra.Command{
		Use:   "audit INPUT --model MODEL --output DIR",
		Short: "Find what is wrong with a model, and what to do about it",
		Long: `Test a classifier on a sample of the texts in INPUT, which is a file, a folder or a glob. It looks for words
that set the label for no good reason, for labels that change with a name, a typo or capitals, for rows that
are often wrong, and for nonsense that the model is sure of. It prints what it finds, the most harmful first.

DIR/report.html shows them, with rows of INPUT. DIR also gets the table findings, and a folder of tables for each job.`,
		Example: "  drivel audit test.csv --train train.csv --model " + exampleModel + " --output out/audit",
	}, nil)
	flags := c.Flags()
	flags.Lookup("sample").Usage = "give each job at most `N` rows of INPUT (default: each job's own number)"
	flags.Lookup("keep").Usage = "a `column` to slice accuracy by, and to copy into kept; may be repeated"
	flags.Lookup("cover-labels").Hidden = true // it always does
	flags.StringVar(&p.Train, "train", "", "the training `set`, in which to look for shortcuts and for INPUT's rows")
	flags.StringVar(&p.Baseline, "baseline", "", "an earlier `audit`, whose findings are tried on this model and marked fixed or still there")
	flags.StringVar(&p.SuiteFile, "suite", "", "a `file` of your own cases to run too, as drivel suite does")
	declareSuite(flags, &p.Suite)
	flags.StringSliceVar(&p.Skip, "skip", nil, "leave out these `jobs`: "+english.WordSeries(catalog.Names(catalog.AuditParts()), "or"))
	annotate(flags, addsUp, "skip")
	flags.Int64Var(&p.Budget, "budget", 0, "spend at most `N` model calls on all the jobs together, besides their checks of the model and any --paths (default: each job's usual size)")
	var aims catalog.Aims
	declareAims(flags, &aims)
	declareInvariance(flags, &p.Invariance)
	declareEmbedder(flags, &p.Shortcuts)
	declareRubbish(flags, &p.Rubbish)
	declareSensitivity(flags, &p.Sensitivity)
	var written writtenReport
	audit := func(ctx context.Context, job pipelines.Job) (pipelines.AuditResult, error) {
		if p.Budget > 0 && !flags.Changed("paths") {
			p.Rubbish.Paths = 0 // one may take thousands of calls
		}
		r := reporter{file: store.Join(job.Output, "report.html"), defaults: job.DefaultLabels, aims: aims}
		if job.Output != "" && !job.DryRun {
			if _, err := r.target().Check(ctx); err != nil {
				return nil, err
			}
		}
		pool.Spare(2)
		return pipelines.Audit(review.WithPresenter(ctx, func(ctx context.Context, set review.Set) (err error) {
			written, err = r.write(ctx, set, []string{})
			return err
		}), job, p)
	}
	c.run = func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		results, err := audit(ctx, job)
		return sumOf(results), err
	}
	c.RunE = c.running(func(ctx context.Context, args []string) error {
		job := c.job
		job.Input = args[0]
		results, err := audit(ctx, job)
		switch {
		case err != nil:
			started := slices.ContainsFunc(catalog.AuditParts(), func(part *catalog.Kind) bool { return claimed(ctx, store.Join(job.Output, part.Name)) })
			return explain(ctx, err, started)
		case job.DryRun && c.json:
			return printJSON(estimatesOf(results))
		case job.DryRun:
			return nil
		}
		described := written.describe()
		described["calls"] = tellCalls(ctx)
		return c.print(described, written.print)
	})
	return c
}

func estimatesOf(r pipelines.AuditResult) map[string]*pipelines.Estimate {
	estimates := map[string]*pipelines.Estimate{}
	for name, result := range r {
		estimates[name] = result.Estimate
	}
	return estimates
}

// sumOf is an audit's result as a sweep's cell. It has a manifest only if every job has.
func sumOf(results pipelines.AuditResult) *pipelines.Result {
	sum, isFinished := &pipelines.Result{Estimate: new(pipelines.Estimate)}, true
	for _, name := range slices.Sorted(maps.Keys(results)) {
		sum.Manifest = results[name].Manifest
		isFinished = isFinished && sum.Manifest != nil
		if e := results[name].Estimate; e != nil {
			sum.Estimate.SelectedRows = max(sum.Estimate.SelectedRows, e.SelectedRows)
			sum.Estimate.Queries += e.Queries
			sum.Estimate.CoreSeconds += e.CoreSeconds
			sum.Estimate.CostUnknown = sum.Estimate.CostUnknown || e.CostUnknown
		}
	}
	if !isFinished {
		sum.Manifest = nil
	}
	return sum
}
