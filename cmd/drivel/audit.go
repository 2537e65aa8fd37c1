package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/labels"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines"
)

func auditCommand() *cobra.Command {
	p := pipelines.AuditDefaults()
	var r reporter
	c := overDataset(&cobra.Command{
		Use:   "audit INPUT --model MODEL --output DIR",
		Short: "Find what is wrong with a model, and what to do about it",
		Long: `Take a sample of INPUT that covers every label, look for confident nonsense and for the words that labels
hang on, and print the findings. Writes DIR/report.html, and both runs in DIR/rubbish and DIR/sensitivity.`,
		Example: "  drivel audit reviews.csv --model " + exampleModel + " --output out/audit",
	}, nil)
	flags := c.Flags()
	flags.Lookup("sample").Usage = "use `N` rows (default: a hundredth of the budget for rubbish, and 10,000 for words)"
	flags.Lookup("cover-labels").Hidden = true // it always does
	flags.Int64Var(&p.Budget, "budget", 0, "spend at most `N` model calls on the two searches (default: 30,000, or less for long texts)")
	declareDefaultLabels(flags, &r.defaults)
	declareRubbish(flags, &p.Rubbish)
	declareSensitivity(flags, &p.Sensitivity)
	c.RunE = c.running(func(ctx context.Context, args []string) error {
		job := c.job
		job.Input = args[0]
		r.file = store.Join(job.Output, "report.html")
		if err := checkDefaultLabels(ctx, job.Model, r.defaults); err != nil {
			return err
		}
		if job.Output != "" && !job.DryRun {
			if _, err := r.target().Check(ctx); err != nil {
				return err
			}
		}
		results, err := pipelines.Audit(ctx, job, p)
		switch {
		case err != nil:
			return explain(ctx, err, claimed(ctx, store.Join(job.Output, ownership.AuditParts[0])))
		case job.DryRun && c.json:
			return printJSON(map[string]any{"rubbish": results.Rubbish.Estimate, "sensitivity": results.Sensitivity.Estimate})
		case job.DryRun:
			return nil
		}
		return r.report(progress.Watch(ctx, nil), &c.output, job.Output) // its runs have told their warnings
	})
	return c.Command
}

// checkDefaultLabels finds a misspelt label before the work, and not after it.
func checkDefaultLabels(ctx context.Context, spec models.Spec, defaults []string) error {
	if len(defaults) == 0 || spec.URI == "" {
		return nil
	}
	model, err := models.OpenClassifier(ctx, spec)
	if err != nil {
		return err
	}
	for _, label := range defaults {
		if labels.Index(model.Labels(), label) < 0 {
			return fault.Flag("default-label", "is %q, but the model's labels are %q", label, model.Labels())
		}
	}
	return nil
}
