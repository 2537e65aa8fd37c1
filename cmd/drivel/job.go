package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/runners"
)

// A jobCommand runs a pipeline and prints its summary.
type jobCommand struct {
	*cobra.Command
	output
	job pipelines.Job
	run func(context.Context, pipelines.Job) (*pipelines.Result, error)
	// checkOwn, if set, settles and checks the command's own flags.
	checkOwn func() error
	// details, if set, prints more of a finished run than its summary.
	details func(context.Context, terminal.Printer, *review.Run) error
	// moreJSON, if set, gives further fields for --json.
	moreJSON func(context.Context, *review.Run) (map[string]any, error)
}

// showsFindings has it print the run's findings, after anything that first prints of its facts.
func (j *jobCommand) showsFindings(first func(terminal.Printer, *catalog.Facts)) {
	j.details = func(ctx context.Context, p terminal.Printer, r *review.Run) error {
		facts, err := r.Facts(ctx)
		if err != nil {
			return err
		}
		if first != nil {
			first(p, facts)
		}
		p.Listings(facts)
		report, err := review.Set{r}.Findings(ctx)
		p.Findings(report)
		return err
	}
	j.moreJSON = func(ctx context.Context, r *review.Run) (map[string]any, error) {
		report, err := review.Set{r}.Findings(ctx)
		return describeFindings(report), err
	}
}

// jobCommands are the commands that run one job over a dataset. A sweep's cell may be any of them.
// Each is entered by the init of its own file.
var jobCommands = map[*catalog.Kind]func() *jobCommand{}

// jobNames lists jobCommands in the catalog's order.
func jobNames() (names []string) {
	for _, kind := range catalog.All() {
		if jobCommands[kind] != nil {
			names = append(names, kind.Name)
		}
	}
	return names
}

// overDataset completes c as a command that runs a pipeline over INPUT.
func overDataset(c *cobra.Command, run func(context.Context, pipelines.Job) (*pipelines.Result, error)) *jobCommand {
	j := &jobCommand{Command: c, run: run}
	c.Args = one("INPUT", "a file, a folder, or a glob in quotes")
	flags, data := c.Flags(), &j.job.Data
	flags.StringVar(&j.job.Model.URI, "model", "", "the classifier: a Hub `name` with an optional @revision, a folder, a fastText or .onnx file, py:FILE.py:NAME or a URL")
	declareData(flags, data)
	declareColumns(flags, data)
	flags.BoolVar(&j.job.CoverLabels, "cover-labels", false, "share half of the --sample equally among the gold labels, and weight the rows back")
	j.declareRun()
	return j
}

func (j *jobCommand) check() error {
	if j.Flags().Changed("sample") && j.job.Sample == 0 {
		return errors.New("--sample is 0; leave it out to use every row")
	}
	if j.checkOwn != nil {
		return j.checkOwn()
	}
	return nil
}

func (j *jobCommand) execute(ctx context.Context, args []string) error {
	j.job.Input = args[0]
	result, err := j.run(ctx, j.job)
	if err == nil {
		err = j.printResult(ctx, result)
	}
	if err != nil {
		return explain(ctx, err, claimed(ctx, j.job.Output))
	}
	return nil
}

// claimed reports whether there is a run to resume.
func claimed(ctx context.Context, folder string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return ownership.HoldsRun(ctx, folder)
}

// explain adds to a job's error what to do next. started says that the job has claimed its folder.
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

// declareRun adds the flags that every run has.
func (j *jobCommand) declareRun() {
	j.PreRunE = func(*cobra.Command, []string) error { return j.check() }
	j.RunE = j.running(j.execute)
	flags, job := j.Flags(), &j.job
	flags.SortFlags = false
	job.CommandLine = withoutSecrets(os.Args[1:])
	flags.StringVar(&job.Output, "output", "", "the run's `folder`; the same command resumes in it")
	flags.IntVar(&job.Sample, "sample", 0, "use only `N` rows, chosen by a seeded hash of their id or text")
	flags.Uint64Var(&job.Seed, "seed", 0, "the seed of every random choice")
	flags.StringVar(&job.OnlyLabel, "only-label", "", "use only the rows with this `label`")
	annotate(flags, onlyOnce, "only-label")
	flags.IntVar(&job.MaxTextWords, "max-text-words", 0, "use only the rows whose text has at most `N` words")
	flags.Var(tags{&job.Tags}, "tag", "a `KEY=VALUE` to put in tags; may be repeated")
	flags.StringVar((*string)(&job.OutputFormat), "output-format", "parquet", "the tables' `format`: parquet or arrow")
	flags.StringVar(&job.Model.Precision, "precision", "", "the engine's `arithmetic`: fp32, or int8, whose findings a search confirms in fp32 (default: int8 for searches, else fp32)")
	declareModel(flags, &job.Model)
	declareDefaultLabels(flags, &job.DefaultLabels)
	flags.Float64Var(&job.AnswerTolerance, "answer-tolerance", 0, "let a model without files move a `probability` by this much during a run, and still count as the same (default 0.02)")
	flags.BoolVar(&job.DryRun, "dry-run", false, "check everything, print the plan and its cost, and write nothing")
	flags.BoolVar(&job.Overwrite, "overwrite", false, "replace a different or finished run in the folder")
	j.declare(flags)
	declareRunner(flags, &job.Runner)
}

// declareData adds the flags that say how to read texts and labels.
func declareData(flags *pflag.FlagSet, data *dataset.Options) {
	flags.StringVar(&data.TextColumn, "text-column", "", "the `column` of texts (default: the obvious one)")
	flags.StringVar(&data.ContextColumn, "context-column", "", "the `column` of a pair's first texts, which are never edited")
	flags.StringVar(&data.LabelColumn, "label-column", "", "the `column` of gold labels (default: the obvious one, if any)")
	flags.Var(labelMap{&data.LabelMap}, "label-map", "rename the data's labels to the model's, as `FROM=TO,...`; a TO of - means unlabelled, and FROM=FROM keeps one that the model lacks")
	flags.StringVar(&data.Format, "input-format", "", "the input's `format`: csv, tsv, jsonl, lines, parquet, arrow, xlsx, fasttext, label-first, label-last or folders (default: found from each file)")
	flags.StringVar(&data.Encoding, "encoding", "", "the input's character `encoding`, such as windows-1252 (default UTF-8)")
	flags.StringVar(&data.Sheet, "sheet", "", "the workbook's `sheet` to read (default: the only one with texts)")
	flags.BoolVar(&data.NoHeader, "no-header", false, "the CSV, TSV or sheet has no header; its columns are 1, 2, 3…")
	flags.StringVar(&data.Quotes, "quotes", "", "`how` the CSV or TSV writes a quotation mark: doubled, backslash, or none if all are text (default: found from each file)")
}

// declareColumns adds those that only the input of a job has.
func declareColumns(flags *pflag.FlagSet, data *dataset.Options) {
	flags.StringVar(&data.Split, "split", "", "of files whose names show several splits, read those of this `split`, such as test; all pools them")
	flags.BoolVar(&data.NoLabels, "no-labels", false, "read no gold labels")
	flags.StringVar(&data.IDColumn, "id-column", "", "the `column` to copy into id")
	flags.StringArrayVar(&data.Keep, "keep", nil, "a `column` to copy into kept; may be repeated")
}

func declareSameLabels(flags *pflag.FlagSet, same *map[string]string) {
	flags.Var(labelMap{same}, "label-map", "pair two models' names for the same label, as `NAME=NAME,...`")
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

// labelMap is a flag of pairs of labels, which may be repeated.
type labelMap struct{ to *map[string]string }

func (labelMap) String() string { return "" }
func (labelMap) Type() string   { return "stringToString" }

func (m labelMap) Set(value string) error {
	pairs, err := labels.ParseMap(value)
	if *m.to == nil {
		*m.to = map[string]string{}
	}
	maps.Copy(*m.to, pairs)
	return err
}
