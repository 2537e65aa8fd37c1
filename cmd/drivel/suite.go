package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/pipelines"
)

func init() { jobCommands[catalog.Suite] = suiteCommand }

func suiteCommand() *jobCommand {
	var p pipelines.SuiteParams
	c := overDataset(&cobra.Command{
		Use:   "suite FILE --model MODEL --output DIR",
		Short: "Run your own cases, and give the failure rate of each test",
		Long: `Put every case of FILE to the model. FILE is a table with the columns text and label, and perhaps test, capability,
edited_text and known. Or it is a YAML file of tests and templates. Writes the tables cases and summary.
drivel check DIR then misses on any failure that is not marked as known.`,
		Example: "  drivel suite examples/suite.yaml --model " + exampleModel + " --output out/suite",
	}, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Suite(ctx, job, p)
	})
	for _, ofSamples := range []string{"sample", "cover-labels", "only-label", "max-text-words", "no-labels"} {
		c.Flags().Lookup(ofSamples).Hidden = true
	}
	declareSuite(c.Flags(), &p)
	c.showsFindings(nil)
	// The listings have all that the findings would say.
	c.details = func(ctx context.Context, p terminal.Printer, r *review.Run) error {
		facts, err := r.Facts(ctx)
		if err == nil {
			p.Listings(facts)
		}
		return err
	}
	findingsOf := c.moreJSON
	c.moreJSON = func(ctx context.Context, r *review.Run) (map[string]any, error) {
		described, err := findingsOf(ctx, r)
		if err != nil {
			return nil, err
		}
		facts, err := r.Facts(ctx)
		if err == nil {
			described["tests"] = catalog.TestResults(facts)
		}
		return described, err
	}
	return c
}

// declareSuite adds the flags that audit has too.
func declareSuite(flags *pflag.FlagSet, p *pipelines.SuiteParams) {
	flags.StringVar(&p.TestColumn, "test-column", "", "the `column` that names each case's test, in a suite that is a table (default: test, if there is one)")
	flags.StringVar(&p.CapabilityColumn, "capability-column", "", "the `column` that names each case's capability (default: capability, if there is one)")
}
