package main

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/pipelines"
)

func init() { jobCommands[catalog.Invariance] = invarianceCommand }

func invarianceCommand() *jobCommand {
	var p pipelines.InvarianceParams
	c := overDataset(&cobra.Command{
		Use:   "invariance INPUT --model MODEL --output DIR",
		Short: "Test what should not matter: case, typos, evasions, names and places",
		Long: `Respell and reformat each text in INPUT, a file, folder or glob, swap the names, places and identity terms
in it, and count the labels that change. Those terms also go into neutral sentences. Gold labels add the
change in accuracy. It also searches for the fewest added words or typos that get a row past the model. Writes the tables variants, templates and summary.`,
		Example: "  drivel invariance reviews.csv --model " + exampleModel + " --output out/invariance --sample 500",
	}, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Invariance(ctx, job, p)
	})
	declareInvariance(c.Flags(), &p)
	c.checkOwn = func() error { return p.Validate() }
	c.showsFindings(func(p terminal.Printer, facts *catalog.Facts) { p.Effects(catalog.Effects(facts)) })
	return c
}

// declareInvariance adds the flags that audit has too.
func declareInvariance(flags *pflag.FlagSet, p *pipelines.InvarianceParams) {
	flags.StringSliceVar(&p.Edits, "edits", nil, "try only these `edits`, groups of terms, or the families everyday, evasion and swap (default: all)")
	annotate(flags, addsUp, "edits")
	flags.Var(terms{&p.Terms}, "terms", "swap the terms in this `file`: CSV rows of group,term, YAML or JSON lists by group, or one a line (default: English names, places and identities)")
	flags.Var(templates{&p.Templates}, "templates", "put terms into the sentences in this `file`, one a line, at {GROUP} or {term} (default: 20 English ones a group)")
	flags.Func("adaptive-rows", "search for harmless_words and worst_typo from at most `N` rows, at about 90 calls each; 0 leaves them out (default: 300, or 60 in an audit)", func(value string) (err error) {
		if p.AdaptiveRows, err = strconv.Atoi(value); err != nil {
			return errors.New("it must be a whole number")
		}
		p.NoAdaptive = p.AdaptiveRows == 0
		return nil
	})
	flags.BoolVar(&p.NoTemplates, "no-templates", false, "try terms only in the rows that have them")
}
