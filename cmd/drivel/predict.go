package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/pipelines"
)

const exampleModel = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

func init() { jobCommands[catalog.Predict] = predictCommand }

func predictCommand() *jobCommand {
	c := overDataset(&cobra.Command{
		Use:   "predict INPUT --model MODEL --output DIR",
		Short: "Classify every row, and explain the errors",
		Long: `Classify every row of INPUT, a file, folder or glob. Gold labels add precision, recall and false alarms, what other
thresholds would give, and where the errors are. Writes the tables predictions, confusions, thresholds, slices and summary.`,
		Example: "  drivel predict reviews.csv --model " + exampleModel + " --output out/predict",
	}, pipelines.Predict)
	var aims catalog.Aims
	declareAims(c.Flags(), &aims)
	c.details = func(ctx context.Context, p terminal.Printer, r *review.Run) error {
		return printErrors(ctx, p, r, aims)
	}
	c.moreJSON = func(ctx context.Context, r *review.Run) (map[string]any, error) {
		report, err := review.Set{r}.Findings(ctx)
		if err != nil {
			return nil, err
		}
		described := describeFindings(report)
		described["thresholds"], err = pointsOf(ctx, r, aims)
		return described, err
	}
	return c
}

// declareAims adds the flags that audit and report have too.
func declareAims(flags *pflag.FlagSet, aims *catalog.Aims) {
	declare := func(name, what string, to *[]float64) {
		flags.Func(name, "show the threshold that gives the target label this `share` "+what+"; may be repeated", func(text string) error {
			var wanted share
			if wanted.Set(text) != nil || wanted < 0 || wanted > 1 {
				return errors.New("it must be from 0 to 1, such as 0.05 or 5%")
			}
			*to = append(*to, float64(wanted))
			return nil
		})
		annotate(flags, addsUp, name)
	}
	declare("want-recall", "of its rows", &aims.Recall)
	declare("want-false-alarms", "of the other rows, at most", &aims.FalseAlarms)
}

func pointsOf(ctx context.Context, r *review.Run, aims catalog.Aims) ([]catalog.Point, error) {
	facts, err := r.Facts(ctx)
	if err != nil {
		return nil, err
	}
	points := append([]catalog.Point{}, facts.Points(aims)...)
	if len(points) == 0 && len(aims.Recall)+len(aims.FalseAlarms) > 0 {
		progress.Notef(ctx, "No threshold can be shown. That needs a model with scores, gold labels and a --target-label, and no --abstain-below.")
	}
	return points, nil
}

func printErrors(ctx context.Context, p terminal.Printer, r *review.Run, aims catalog.Aims) error {
	facts, err := r.Facts(ctx)
	if err != nil {
		return err
	}
	report, err := review.Set{r}.Findings(ctx)
	if err != nil {
		return err
	}
	points, err := pointsOf(ctx, r, aims)
	p.Errors(report)
	p.Points(points)
	p.Mistakes(facts.SurestMistakes())
	return err
}
