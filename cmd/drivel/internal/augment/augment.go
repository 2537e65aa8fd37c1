// Package augment writes a training set with rubbish and counter-examples among its rows.
package augment

import (
	"cmp"
	"context"
	"fmt"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// Params configure Write.
type Params struct {
	// Run is the folder of a finished audit or run, on the training set or on other data.
	Run string
	// Train is the training set, and Exclude are evaluation sets. Data says how to read them all.
	Train   string
	Exclude []string
	Data    dataset.Options
	// Count is how many rubbish rows to add.
	Count int
	// Findings are the keys of those to add counter-examples to. The default is every fault that has some, but for those in Accept.
	Findings, Accept []string
	// Relabel gives the rows whose label is flagged their suggested one, in place of leaving them out.
	Relabel bool
	// CounterExamples, if not 0, is about how many to add to each.
	CounterExamples int
	Seed            uint64
	// Substitutes, if not nil, replace the run's.
	Substitutes []string
	// RubbishLabel is the label of the added rows. They have none by default.
	RubbishLabel string
	// Output is a .jsonl, .parquet, .arrow or .csv file.
	Output    string
	Overwrite bool
}

// Counts are of the rows of an augmented training set, and those that were left out of it.
type Counts struct {
	Training int64 `json:"training_rows"`
	Rubbish  int64 `json:"rubbish_rows"`
	// CounterExamples are by the key of their finding.
	CounterExamples map[string]int64 `json:"counter_examples"`
	// LeftOut are by the key of the finding that names them.
	LeftOut    map[string]int64 `json:"left_out_by_finding"`
	Relabelled int64            `json:"relabelled"`
	Evaluation int64            `json:"left_out_as_evaluation"`
	Unusable   int64            `json:"left_out_as_unusable"`
}

// Write calls no model.
//
// All that it adds is made from training rows, so a run on evaluation data lends only
// its cues and findings. Training rows that its input has, or that Exclude has, are left out.
func Write(ctx context.Context, p Params) (*Counts, error) {
	ctx = progress.CollectWarnings(ctx) // so that each is told once, however often a file is read
	out, err := p.output(ctx)
	if err != nil {
		return nil, err
	}
	set, err := review.OpenSet(ctx, p.Run)
	if err != nil {
		return nil, err
	}
	if err := review.SetDefaults(ctx, set, nil, nil); err != nil {
		return nil, err
	}
	run, err := p.openRun(ctx, set)
	if err != nil {
		return nil, err
	}
	train, err := p.openTraining(ctx, run)
	if err != nil {
		return nil, err
	}
	cures, named, err := p.cures(ctx, set, train)
	if err != nil {
		return nil, err
	}
	train.named = named
	if p.Count == 0 && len(cures) == 0 && set[0].Audit == nil && set[0].Kind != catalog.Inspect {
		return nil, fault.Flag("count", "is missing, and %s has no fault that has counter-examples; give the number of rubbish rows to add", p.Run)
	}
	chosen, err := p.choose(ctx, run, train)
	if err != nil {
		return nil, err
	}
	counter, err := p.newCounterer(cures, train)
	if err != nil {
		return nil, err
	}
	counts := &Counts{CounterExamples: map[string]int64{}, LeftOut: map[string]int64{}}
	return counts, out.write(ctx, p.rows(ctx, run, train, chosen, counter, counts))
}

// output checks the flags, and refuses a file that is an input, or someone else's, even with Overwrite.
func (p Params) output(ctx context.Context) (trainingFile, error) {
	out, err := newTrainingFile(p.Output)
	var c fault.Checks
	c.RequireFlag("count", p.Count >= 0, "is %d; give the number of rubbish rows to add", p.Count)
	c.RequireFlag("counter-examples", p.CounterExamples >= 0, "is %d; it must not be negative", p.CounterExamples)
	c.RequireFlag("train", p.Train != "", "is empty; give the training set")
	c.Add(err)
	if err := c.Err(); err != nil {
		return out, err
	}
	sources := filesOf(ctx, "the training set", p.Train)
	for _, input := range p.Exclude {
		sources = append(sources, filesOf(ctx, "an evaluation set", input)...)
	}
	exists, err := out.Check(ctx, sources...)
	if err != nil {
		return out, err
	}
	if exists && !p.Overwrite {
		return out, fault.Invalid("%s exists; choose another --output, or replace it with --overwrite", p.Output)
	}
	return out, nil
}

// filesOf gives none for an input that cannot be found, which reading it reports.
func filesOf(ctx context.Context, what, input string) (sources []ownership.Source) {
	folder, files, _, _ := store.Find(ctx, input)
	for _, file := range files {
		sources = append(sources, ownership.Source{What: what, Location: store.Join(folder.Location(), file.Name)})
	}
	return sources
}

// rows puts each added row after the row that it was made from.
func (p Params) rows(ctx context.Context, run sourceRun, train trainingSet, chosen choice, counter counterer, counts *Counts) trainingRows {
	return func(yield func(schemas.TrainingRow, error) bool) {
		for row, err := range train.usable(counts) {
			out := schemas.TrainingRow{Context: optional.OrNull(row.Context), Text: row.Text, Label: &row.Label, RowIndex: row.RowIndex}
			if !yield(out, cmp.Or(err, ctx.Err())) {
				return
			}
			for _, example := range counter.of(row) {
				counts.CounterExamples[*example.Finding]++
				if !yield(example, nil) {
					return
				}
			}
			out.Label = optional.OrNull(p.RubbishLabel)
			out.Rubbish = true
			for n := range chosen.copies[row.RowIndex] {
				random := seed.Rand(p.Seed, "mix", row.Text, fmt.Sprint(n))
				out.Text = run.rubbishOf(row, chosen.found[words.RowKey(row.Context, row.Text)], random)
				counts.Rubbish++
				if !yield(out, nil) {
					return
				}
			}
		}
	}
}
