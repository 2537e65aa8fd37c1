package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

func init() { jobCommands[catalog.Rubbish] = rubbishCommand }

func rubbishCommand() *jobCommand {
	p := pipelines.RubbishDefaults()
	c := overDataset(&cobra.Command{
		Use:   "rubbish INPUT --model MODEL --output DIR",
		Short: "Find nonsense that the model still labels with confidence",
		Long: `Replace the words of each text in INPUT, a file, folder or glob, with prepositions,
while the model keeps its label. Writes the tables rubbish, cues and summary.`,
		Example: "  drivel rubbish reviews.csv --model " + exampleModel + " --output out/rubbish --sample 100",
	}, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Rubbish(ctx, job, p)
	})
	flags := c.Flags()
	flags.StringVar(&p.Method, "method", p.Method, "the `search`: fast; agps, the paper's, at several hundred times the cost; or reduction, its baseline, which removes words")
	declareRubbish(flags, &p)
	flags.IntVar(&p.MaxQueries, "max-queries-per-row", 0, "stop a row's search after `N` texts (default: no cap)")
	similarity := flags.Bool("similarity", false, "measure how alike each text and its rubbish are, by their embeddings")
	embedder := flags.String("similarity-model", "sentence-transformers/all-MiniLM-L6-v2", "the embedding `model` for --similarity")
	flags.Float64Var(&p.Balance, "balance", p.Balance, "δ in the fitness v·(Δ + δ·p)/n")
	flags.Float64Var(&p.FitnessScale, "fitness-scale", p.FitnessScale, "v in the fitness")
	flags.Float64Var(&p.StopConfidence, "stop-confidence", p.StopConfidence, "the confidence that is enough")
	flags.IntVar(&p.Patience, "patience", p.Patience, "settle for 80% after `N` queries; a surer text gets fewer, and a less sure one more")
	flags.IntVar(&p.Population, "population", p.Population, "individuals in a generation")
	flags.IntVar(&p.Generations, "generations", p.Generations, "generations")
	flags.Float64Var(&p.Temperature, "temperature", p.Temperature, "the first temperature")
	flags.Float64Var(&p.Cooling, "cooling", p.Cooling, "the temperature's factor for each generation")
	flags.Float64Var(&p.CrossoverRate, "crossover-rate", p.CrossoverRate, "the chance of taking the second parent's word")
	flags.Float64Var(&p.EarlyStop, "early-stop", 0, "stop at a fully replaced text of this confidence (default: never)")
	flags.BoolVar(&p.Trace, "trace", false, "record the best fitness in each generation")
	flags.IntVar(&p.BeamWidth, "beam-width", p.BeamWidth, "go on from the best `N` texts")
	onlyFor(flags, "fast", "stop-confidence", "patience")
	onlyFor(flags, "agps", "population", "generations", "temperature", "cooling", "crossover-rate", "early-stop", "trace")
	onlyFor(flags, "reduction", "beam-width")
	c.checkOwn = func() error {
		onlyModelGiven := flags.Changed("similarity-model") && !flags.Changed("similarity")
		if *similarity || onlyModelGiven {
			p.Similarity.URI = *embedder
		}
		return cmp.Or(p.Validate(), checkMethodFlags(flags, p.Method))
	}
	c.details = printRubbish
	return c
}

// checkMethodFlags refuses the flags of any other search.
func checkMethodFlags(flags *pflag.FlagSet, method string) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		if use := useOf(f); use != "" && use != method {
			err = fault.Flag(f.Name, "is for --method %s", use)
		}
	})
	return err
}

// printRubbish shows the most telling of the first rows, and the cues.
func printRubbish(ctx context.Context, p terminal.Printer, r *review.Run) error {
	rows, err := review.First(review.Rows[schemas.Rubbish](ctx, r, catalog.RubbishRows), previewRows)
	if err != nil {
		return err
	}
	p.Examples(rows)
	cues, err := review.All[schemas.Cue](ctx, r, catalog.Cues)
	if err != nil {
		return err
	}
	p.Cues(cues)
	return nil
}

// declareRubbish adds the flags that audit has too.
func declareRubbish(flags *pflag.FlagSet, p *pipelines.RubbishParams) {
	flags.StringVar(&p.Modify, "modify", p.Modify, "which `words` may change: content or all")
	flags.Var(list{to: &p.Substitutes}, "substitutes", "replace words with those in this `file`, one a line (default: 37 English prepositions)")
	flags.StringVar(&p.RubbishLabel, "rubbish-label", "", "the `label` by which the model refuses nonsense, or - for none (default: one named rubbish)")
	flags.Int64Var(&p.Paths, "paths", p.Paths, "write the table paths: `N` rows edited word by word, with each word's importance")
}
