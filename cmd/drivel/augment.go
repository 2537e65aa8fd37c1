package main

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/cmd/drivel/internal/augment"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/catalog"
)

func augmentCommand() *cobra.Command {
	var out output
	var p augment.Params
	c := &cobra.Command{
		Use:   "augment RUN --train INPUT --count N --output FILE",
		Short: "Add rubbish to a training set, so that a model learns to refuse it",
		Long: `Write a training set with N rubbish rows among its own, marked in the column rubbish. They are made
from training rows only, with a mix of the substitutes that RUN found. No model is called.`,
		Example: "  drivel augment out/audit --train train.jsonl --count 2000 --exclude test.jsonl --output cured.jsonl",
		Args:    one("RUN", "a rubbish run or an audit"),
	}
	c.RunE = out.running(func(ctx context.Context, args []string) error {
		p.Run = review.Part(ctx, args[0], catalog.Rubbish)
		n, err := augment.Write(ctx, p)
		if err != nil {
			return err
		}
		return out.print(n, func(printer terminal.Printer) error {
			printer.Note("%s has %s training rows and %s rubbish rows.", p.Output, humanize.Comma(n.Training), humanize.Comma(n.Rubbish))
			if n.Evaluation+n.Unusable > 0 {
				printer.Note("Left out: %d that are also evaluation rows, and %d that are unlabelled, empty or unreadable.", n.Evaluation, n.Unusable)
			}
			return nil
		})
	})
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&p.Train, "train", "", "the training set: a `file`, folder or glob")
	flags.IntVar(&p.Count, "count", 0, "add `N` rubbish rows")
	flags.StringVar(&p.Output, "output", "", "the `file` to write: .jsonl, .parquet, .arrow or .csv")
	flags.StringArrayVar(&p.Exclude, "exclude", nil, "an evaluation `file`, whose rows are kept out of training; may be repeated")
	flags.Var(list{to: &p.Substitutes}, "substitutes", "use only the substitutes in this `file`, one a line (default: the run's)")
	flags.StringVar(&p.RubbishLabel, "rubbish-label", "", "give the rubbish rows this `label` (default: none)")
	flags.Uint64Var(&p.Seed, "seed", 0, "the seed of every random choice")
	declareData(flags, &p.Data)
	flags.BoolVar(&p.Overwrite, "overwrite", false, "replace the file if it exists")
	out.declare(flags)
	return requiring(c, "train", "count", "output")
}
