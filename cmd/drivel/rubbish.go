package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/transforms/rubbish"
)

func rubbishCommand() *cobra.Command {
	p := rubbish.Defaults()
	c := jobCommand(&cobra.Command{
		Use:   "rubbish INPUT --model MODEL --output DIR",
		Short: "Find nonsense that the model still labels with confidence",
		Long: `Replace the words of each text in INPUT, a file, folder or glob, with prepositions,
while the model keeps its label. Writes the tables rubbish and summary.`,
		Example: "  drivel rubbish reviews.csv --model " + exampleModel + " --output out/rubbish --sample 100",
	}, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Rubbish(ctx, job, p)
	})
	flags := c.Flags()
	flags.StringVar(&p.Method, "method", p.Method, "the `search`: fast, or agps, the paper's, at several hundred times the cost")
	flags.StringVar(&p.Modify, "modify", p.Modify, "which `words` may change: content or all")
	flags.Var(list{to: &p.Substitutes}, "substitutes", "replace words with those in this `file`, one a line (default: 37 English prepositions)")
	flags.IntVar(&p.MaxQueries, "max-queries-per-row", 0, "stop a row's search after `N` texts (default: no cap)")
	flags.Float64Var(&p.Balance, "balance", p.Balance, "δ in the fitness v·(Δ + δ·p)/n")
	flags.Float64Var(&p.FitnessScale, "fitness-scale", p.FitnessScale, "v in the fitness")
	flags.Float64Var(&p.StopConfidence, "stop-confidence", p.StopConfidence, "fast: the confidence that is enough")
	flags.IntVar(&p.Patience, "patience", p.Patience, "fast: settle for 95% after `N` queries; a surer text gets fewer, and a less sure one more")
	flags.IntVar(&p.Population, "population", p.Population, "agps: individuals in a generation")
	flags.IntVar(&p.Generations, "generations", p.Generations, "agps: generations")
	flags.Float64Var(&p.Temperature, "temperature", p.Temperature, "agps: the first temperature")
	flags.Float64Var(&p.Cooling, "cooling", p.Cooling, "agps: the temperature's factor for each generation")
	flags.Float64Var(&p.CrossoverRate, "crossover-rate", p.CrossoverRate, "agps: the chance of taking the second parent's word")
	flags.Float64Var(&p.EarlyStop, "early-stop", 0, "agps: stop at a fully replaced text of this confidence (default: never)")
	c.PreRunE = func(*cobra.Command, []string) (err error) {
		flags.Visit(func(f *pflag.Flag) {
			if method, _, _ := strings.Cut(f.Usage, ":"); (method == "fast" || method == "agps") && method != p.Method {
				err = fmt.Errorf("--%s is for --method %s", f.Name, method)
			}
		})
		return err
	}
	return c
}
