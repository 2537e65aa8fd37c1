package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/runners"
)

// jobFlags are the flags that every command over a dataset has.
type jobFlags struct {
	job         pipelines.Job
	json, quiet bool
}

// jobCommand completes c as a command that runs a pipeline over INPUT and prints its summary.
func jobCommand(c *cobra.Command, run func(context.Context, pipelines.Job) (*pipelines.Result, error)) *cobra.Command {
	f := new(jobFlags)
	f.declare(c)
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one INPUT, not %d: a file, a folder, or a glob in quotes", len(args))
		}
		if c.Flags().Changed("sample") && f.job.Sample == 0 {
			return errors.New("--sample is 0; leave it out to use every row")
		}
		return nil
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		f.job.Input = args[0]
		ctx := c.Context()
		// A dry run's notes are its result.
		if !f.quiet || f.job.DryRun && !f.json {
			ctx = progress.Watch(ctx, newWatcher(os.Stderr))
		}
		result, err := run(ctx, f.job)
		if err == nil {
			err = f.print(ctx, result)
		}
		if err != nil {
			return failure{explain(ctx, err, f.claimed(ctx))}
		}
		return nil
	}
	return c
}

// claimed reports whether there is a run to resume.
func (f *jobFlags) claimed(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	owner, _ := rundir.Dir{Location: f.job.Output}.Owner(ctx)
	return owner != ""
}

func explain(ctx context.Context, err error, started bool) error {
	const resume = "run the same command again to go on from the work already saved"
	_, ended := errors.AsType[finished](err)
	switch {
	case ctx.Err() != nil && errors.Is(err, runners.ErrStillRunning):
		return err
	case ctx.Err() != nil:
		return errors.New("stopped; " + resume)
	case errors.Is(err, pipelines.ErrInvalid), ended, !started:
		return err
	}
	return fmt.Errorf("%w\n%s", err, resume)
}

func (f *jobFlags) declare(c *cobra.Command) {
	flags, job, data := c.Flags(), &f.job, &f.job.Data
	flags.SortFlags = false
	flags.StringVar(&job.Model.URI, "model", "", "the classifier: a Hub `name` with an optional @revision, a folder, an .onnx file or a URL")
	flags.StringVar(&job.Output, "output", "", "the run's `folder`; the same command resumes in it")
	flags.IntVar(&job.Sample, "sample", 0, "use only `N` rows, chosen by a seeded hash of their id or text")
	flags.Uint64Var(&job.Seed, "seed", 0, "the seed of every random choice")
	flags.StringVar(&data.TextColumn, "text-column", "", "the `column` of texts (default: the obvious one)")
	flags.StringVar(&data.ContextColumn, "context-column", "", "the `column` of a pair's first texts, which are never edited")
	flags.StringVar(&data.LabelColumn, "label-column", "", "the `column` of gold labels (default: the obvious one, if any)")
	flags.BoolVar(&data.NoLabels, "no-labels", false, "read no gold labels")
	flags.StringToStringVar(&data.LabelMap, "label-map", nil, "rename the data's labels to the model's, as `FROM=TO,…`; a TO of - means unlabelled")
	flags.StringVar(&job.OnlyLabel, "only-label", "", "use only the rows with this gold `label`")
	flags.StringVar(&data.IDColumn, "id-column", "", "the `column` to copy into id")
	flags.StringArrayVar(&data.Keep, "keep", nil, "a `column` to copy into kept; may be repeated")
	flags.Var(tags{&job.Tags}, "tag", "a `KEY=VALUE` to put in tags; may be repeated")
	flags.StringVar(&data.Format, "input-format", "", "the input's `format`: csv, tsv, jsonl, lines, parquet or arrow (default: found from each file)")
	flags.StringVar(&data.Encoding, "encoding", "", "the input's character `encoding`, such as windows-1252 (default UTF-8)")
	flags.BoolVar(&data.NoHeader, "no-header", false, "the CSV or TSV has no header; its columns are 1, 2, 3…")
	flags.BoolVar(&data.NoQuotes, "no-quotes", false, "quotation marks in the CSV or TSV are text")
	flags.StringVar((*string)(&job.OutputFormat), "output-format", "parquet", "the tables' `format`: parquet or arrow")
	flags.StringVar(&job.Model.Precision, "precision", "", "the engine's `arithmetic`: fp32, or int8, whose findings a search confirms in fp32 (default: int8 for searches, fp32 for predict)")
	declareModel(flags, &job.Model)
	flags.BoolVar(&job.DryRun, "dry-run", false, "check everything, print the plan and its cost, and write nothing")
	flags.BoolVar(&job.Overwrite, "overwrite", false, "replace a different or finished run in the folder")
	flags.BoolVar(&f.json, "json", false, "print the summary as JSON")
	flags.BoolVar(&f.quiet, "quiet", false, "print no notes or progress")
	declareRunner(flags, &job.Runner)
}

// tags is a flag of one KEY=VALUE at a time, whose value may hold commas and quotes.
type tags struct{ to *map[string]string }

func (tags) String() string { return "" }
func (tags) Type() string   { return "tag" }

func (t tags) Set(pair string) error {
	key, value, ok := strings.Cut(pair, "=")
	if !ok || key == "" || !utf8.ValidString(pair) {
		return errors.New("it must be KEY=VALUE")
	}
	if *t.to == nil {
		*t.to = map[string]string{}
	}
	(*t.to)[key] = value
	return nil
}
