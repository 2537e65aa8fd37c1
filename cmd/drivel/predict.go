package main

import (
	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/pipelines"
)

const exampleModel = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

func init() { jobCommands[catalog.Predict] = predictCommand }

func predictCommand() *jobCommand {
	return overDataset(&cobra.Command{
		Use:     "predict INPUT --model MODEL --output DIR",
		Short:   "Classify every row",
		Long:    "Classify every row of INPUT, a file, folder or glob, and write the tables predictions and summary.",
		Example: "  drivel predict reviews.csv --model " + exampleModel + " --output out/predict",
	}, pipelines.Predict)
}
