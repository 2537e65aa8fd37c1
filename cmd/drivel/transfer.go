package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/models"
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
			p.Targets = append(p.Targets, pipelines.Target{Model: targetSpec(job.Model, uri, uris)})
		}
		return pipelines.Transfer(ctx, job, p)
	}
	flags := c.Flags()
	flags.StringArrayVar(&uris, "model", nil, "a classifier to try: a Hub `name`, a folder, a fastText or .onnx file, py:FILE.py:NAME or a URL; may be repeated")
	declareSameLabels(flags, &p.LabelMap)
	c.declareRun()
	return c.Command
}

// targetSpec gives the flags of one kind of model only to the targets of that kind, if there are any.
func targetSpec(flags models.Spec, uri string, all []string) models.Spec {
	isPython := func(uri string) bool { return models.Spec{URI: uri}.PythonFile() != "" }
	isURL := func(uri string) bool { return strings.HasPrefix(uri, "http://") || strings.HasPrefix(uri, "https://") }
	spec := flags
	spec.URI = uri
	if !isPython(uri) && slices.ContainsFunc(all, isPython) {
		spec.Python = models.PythonOptions{}
	}
	if !isURL(uri) && slices.ContainsFunc(all, isURL) {
		spec.HTTP = models.HTTPLimits{}
		spec.Options = maps.Clone(spec.Options)
		for _, key := range []string{models.OptionAPI, models.OptionMaxWords, models.OptionPrompt, models.OptionServedModel} {
			delete(spec.Options, key)
		}
	}
	return spec
}
