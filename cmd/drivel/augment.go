package main

import (
	"context"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/cmd/drivel/internal/augment"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/fault"
)

func augmentCommand() *cobra.Command {
	var out output
	var p augment.Params
	c := &cobra.Command{
		Use:   "augment RUN --train INPUT --output FILE [--count N]",
		Short: "Add counter-examples and rubbish to a training set, to cure what an audit found",
		Long: `Write a training set with counter-examples to RUN's shortcut, invariance and bias findings, marked in the
column finding, and with N rubbish rows, marked in the column rubbish. All are made from training rows
only. Rows that an inspection's findings name are left out. No model is called, and the training set is never changed.`,
		Example: "  drivel augment out/audit --train train.jsonl --count 2000 --exclude test.jsonl --output cured.jsonl",
		Args:    one("RUN", "an audit, or a run of inspect, rubbish, shortcuts or invariance"),
	}
	c.RunE = out.running(func(ctx context.Context, args []string) error {
		p.Run = args[0]
		if c.Flags().Changed("count") && p.Count == 0 {
			return fault.Flag("count", "is 0; leave it out to add no rubbish")
		}
		n, err := augment.Write(ctx, p)
		if err != nil {
			return err
		}
		return out.print(n, func(printer terminal.Printer) error {
			printer.Note("%s has:", p.Output)
			printer.Bullet(humanize.Comma(n.Training) + " of the training rows")
			if n.Rubbish > 0 {
				printer.Bullet(humanize.Comma(n.Rubbish) + " rubbish rows")
			}
			for _, key := range slices.Sorted(maps.Keys(n.CounterExamples)) {
				printer.Bullet(humanize.Comma(n.CounterExamples[key]) + " counter-examples to " + key)
			}
			for _, key := range slices.Sorted(maps.Keys(n.LeftOut)) {
				printer.Bullet(humanize.Comma(n.LeftOut[key]) + " left out for " + key)
			}
			if n.Relabelled > 0 {
				printer.Bullet(humanize.Comma(n.Relabelled) + " given their suggested labels")
			}
			if n.Evaluation+n.Unusable > 0 {
				printer.Note("Left out: %d that are also evaluation rows, and %d that are unlabelled, empty or unreadable.", n.Evaluation, n.Unusable)
			}
			printer.Note("A model that is trained on it will score texts otherwise, so choose any threshold again.")
			return nil
		})
	})
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&p.Train, "train", "", "the training set: a `file`, folder or glob")
	flags.IntVar(&p.Count, "count", 0, "add `N` rubbish rows")
	flags.Var(keys{&p.Findings}, "finding", "cure only the finding with this `KEY`, or those in a file of keys; may be repeated (default: every fault)")
	flags.Var(keys{&p.Accept}, "accept", "do not cure the finding with this `KEY`, or those in a file of keys; may be repeated")
	annotate(flags, addsUp, "finding", "accept")
	flags.BoolVar(&p.Relabel, "relabel", false, "give the rows whose label is flagged their suggested one, in place of leaving them out")
	flags.IntVar(&p.CounterExamples, "counter-examples", 0, "add about `N` to each finding (default: from 500 up, by how many rows the fault hurts)")
	flags.StringVar(&p.Output, "output", "", "the `file` to write: .jsonl, .parquet, .arrow or .csv")
	flags.StringArrayVar(&p.Exclude, "exclude", nil, "an evaluation `file`, whose rows are kept out of training; may be repeated")
	flags.Var(list{to: &p.Substitutes}, "substitutes", "use only the substitutes in this `file`, one a line (default: the run's)")
	flags.StringVar(&p.RubbishLabel, "rubbish-label", "", "give the rubbish rows this `label` (default: none)")
	flags.Uint64Var(&p.Seed, "seed", 0, "the seed of every random choice")
	declareData(flags, &p.Data)
	flags.BoolVar(&p.Overwrite, "overwrite", false, "replace the file if it exists")
	out.declare(flags)
	return requiring(c, "train", "output")
}
