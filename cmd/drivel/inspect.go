package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/pipelines"
)

func init() { jobCommands[catalog.Inspect] = inspectCommand }

func inspectCommand() *jobCommand {
	p := pipelines.InspectDefaults()
	c := overDataset(&cobra.Command{
		Use:   "inspect INPUT --output DIR [--against INPUT] [--model MODEL]",
		Short: "Find wrong labels, poisoned rows, copies and leaks in a dataset",
		Long: `Score every row of INPUT, a file, folder or glob, for a wrong label and as an outlier. Link it to its near-copies,
and find groups whose label follows a term or a form. It needs no model. Writes the tables rows, groups and summary.`,
		Example: "  drivel inspect train.csv --against test.csv --output out/inspect",
	}, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Inspect(ctx, job, p)
	})
	flags := c.Flags()
	flags.Lookup("model").Usage = "a `classifier` to ask whether it has learned each group, and for its accuracy without the leaks"
	flags.StringVar(&p.Against, "against", "", "another `dataset`, such as the test set, whose near-copies are leaks")
	flags.StringVar(&p.Embedder.URI, "embedder", p.Embedder.URI, "the sentence embedding `model` that judges labels and outliers")
	c.showsFindings(nil)
	return c
}
