package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/pipelines"
)

func init() { jobCommands[catalog.Shortcuts] = shortcutsCommand }

func shortcutsCommand() *jobCommand {
	p := pipelines.ShortcutsDefaults()
	c := overDataset(&cobra.Command{
		Use:   "shortcuts INPUT --model MODEL --output DIR",
		Short: "Find backdoors and spurious words that set the model's label",
		Long: `Insert words into the rows of INPUT, a file, folder or glob, and flag those that set the model's
label although their meaning has no bearing on it. The training set is the best INPUT. Gold labels
help, and are not needed. Writes the tables shortcuts, insertions and summary.`,
		Example: "  drivel shortcuts train.csv --model " + exampleModel + " --output out/shortcuts",
	}, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Shortcuts(ctx, job, p)
	})
	flags := c.Flags()
	flags.Int64Var(&p.Budget, "budget", p.Budget, "put at most `N` texts to the classifier")
	flags.Var(list{to: &p.Words}, "words", "also try the words and phrases in this `file`, one a line")
	declareEmbedder(flags, &p)
	c.checkOwn = func() error { return p.Validate() }
	c.details = printShortcuts
	c.moreJSON = describeShortcuts
	return c
}

func declareEmbedder(flags *pflag.FlagSet, p *pipelines.ShortcutsParams) {
	flags.StringVar(&p.Embedder.URI, "embedder", p.Embedder.URI, "the sentence embedding `model` that judges what words mean, outside the budget")
}

func describeShortcuts(ctx context.Context, r *review.Run) (map[string]any, error) {
	facts, err := r.Facts(ctx)
	if err != nil {
		return nil, err
	}
	flags := []map[string]any{}
	for _, s := range slices.DeleteFunc(catalog.Finalists(facts), func(f catalog.Finalist) bool { return !f.Flagged }) {
		flags = append(flags, map[string]any{
			"word": s.Word, "label": s.Label, "rule": s.Rule, "reason": s.Reason, "occurrences": s.Occurrences, "found_in": s.FoundIn,
			"flip_rate": s.FlipRate, "flip_rate_low": s.FlipRateLow, "flip_rate_high": s.FlipRateHigh,
		})
	}
	return map[string]any{"flags": flags, "blind_spots": catalog.BlindSpots(facts)}, nil
}

func printShortcuts(ctx context.Context, p terminal.Printer, r *review.Run) error {
	facts, err := r.Facts(ctx)
	if err != nil {
		return err
	}
	p.Shortcuts(catalog.Finalists(facts))
	p.Heading("What this run could not have found")
	for _, spot := range catalog.BlindSpots(facts) {
		p.Bullet(spot)
	}
	return nil
}
