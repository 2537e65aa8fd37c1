package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
)

func driftCommand() *cobra.Command {
	var out output
	var baseline string
	var same map[string]string
	c := &cobra.Command{
		Use:   "drift RUN --baseline RUN",
		Short: "Measure how far one sensitivity run lies from another",
		Long: `Print the KL divergence between two sensitivity runs' histograms of word sensitivity, and the
words that became sensitive. It needs no gold labels, so it can watch a model on new data.`,
		Example: "  drivel drift out/june --baseline out/may",
		Args:    one("RUN", "a sensitivity run or an audit"),
	}
	c.RunE = out.running(func(ctx context.Context, args []string) error {
		run, err := openSensitivity(ctx, args[0])
		if err != nil {
			return err
		}
		earlier, err := openSensitivity(ctx, baseline)
		if err != nil {
			return err
		}
		if _, err := run.MatchLabels(earlier, same); err != nil {
			return err
		}
		d, err := review.DriftOf(ctx, run, earlier)
		if err != nil {
			return err
		}
		return out.print(d, func(p terminal.Printer) error {
			p.Note("The KL divergence of %s from %s is %.4f nats. Another --seed alone moves it too, so compare it with that.", args[0], baseline, d.KL)
			if len(d.Unlike) > 0 {
				p.Note("The runs differ in %s, which moves it by itself.", strings.Join(d.Unlike, ", "))
			}
			if len(d.Risen) > 0 {
				p.Heading("Words that became sensitive")
			}
			for _, r := range d.Risen[:min(len(d.Risen), terminal.MostWords)] {
				p.Note("%s: flips %.0f%%, up from %.0f%%", r.Word, 100*r.After, 100*r.Before)
			}
			return nil
		})
	})
	c.Flags().StringVar(&baseline, "baseline", "", "the earlier `run`")
	declareSameLabels(c.Flags(), &same)
	out.declare(c.Flags())
	return requiring(c, "baseline")
}

// openSensitivity opens a sensitivity run, or that of an audit.
func openSensitivity(ctx context.Context, location string) (*review.Run, error) {
	return review.Open(ctx, review.Part(ctx, location, catalog.Sensitivity), catalog.Sensitivity.Name)
}
