package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/pipelines"
)

func transferCommand() *cobra.Command {
	var p pipelines.TransferParams
	var uris []string
	c := &jobCommand{Command: &cobra.Command{
		Use:     "transfer RUN --model MODEL [--model MODEL…] --output DIR",
		Short:   "See how much of a run's rubbish keeps its label on other models",
		Long:    "Put the rubbish of RUN to other models, and write the tables transfers and summary.",
		Example: "  drivel transfer out/rubbish --model models/small --model models/large --output out/transfer",
		Args:    one("RUN", "a rubbish run or an audit"),
	}}
	c.run = func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		job.Input = review.Part(ctx, job.Input, catalog.Rubbish)
		for _, uri := range uris {
			model := job.Model
			model.URI = uri
			p.Targets = append(p.Targets, pipelines.Target{Model: model})
		}
		return pipelines.Transfer(ctx, job, p)
	}
	flags := c.Flags()
	flags.StringArrayVar(&uris, "model", nil, "a classifier to try: a Hub `name`, a folder, an .onnx file or a URL; may be repeated")
	declareSameLabels(flags, &p.LabelMap)
	c.declareRun()
	return c.Command
}
