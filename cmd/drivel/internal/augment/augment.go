// Package augment writes a training set with rubbish among its rows.
package augment

import (
	"cmp"
	"context"
	"fmt"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// Params configure Write.
type Params struct {
	// Run is the folder of a finished rubbish run, on the training set or on other data.
	Run string
	// Train is the training set, and Exclude are evaluation sets. Data says how to read them all.
	Train   string
	Exclude []string
	Data    dataset.Options
	// Count is how many rubbish rows to add.
	Count int
	Seed  uint64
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
	Training   int64 `json:"training_rows"`
	Rubbish    int64 `json:"rubbish_rows"`
	Evaluation int64 `json:"left_out_as_evaluation"`
	Unusable   int64 `json:"left_out_as_unusable"`
}

// Write calls no model.
//
// All rubbish is made from training rows, so a run on evaluation data lends only
// its cues. Training rows that its input has, or that Exclude has, are left out.
func Write(ctx context.Context, p Params) (*Counts, error) {
	ctx = progress.CollectWarnings(ctx) // so that each is told once, however often a file is read
	out, err := p.output(ctx)
	if err != nil {
		return nil, err
	}
	run, err := p.openRun(ctx)
	if err != nil {
		return nil, err
	}
	train, err := p.openTraining(ctx, run)
	if err != nil {
		return nil, err
	}
	chosen, err := p.choose(ctx, run, train)
	if err != nil {
		return nil, err
	}
	counts := new(Counts)
	return counts, out.write(ctx, p.rows(ctx, run, train, chosen, counts))
}

// output checks the flags, and refuses a file that is an input, or someone else's, even with Overwrite.
func (p Params) output(ctx context.Context) (trainingFile, error) {
	out, err := newTrainingFile(p.Output)
	var c fault.Checks
	c.RequireFlag("count", p.Count > 0, "is %d; give the number of rubbish rows to add", p.Count)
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

// rows puts each rubbish row after the row that it was made from.
func (p Params) rows(ctx context.Context, run rubbishRun, train trainingSet, chosen choice, counts *Counts) trainingRows {
	return func(yield func(schemas.TrainingRow, error) bool) {
		for row, err := range train.usable(counts) {
			out := schemas.TrainingRow{Context: optional.OrNull(row.Context), Text: row.Text, Label: &row.Label, RowIndex: row.RowIndex}
			if !yield(out, cmp.Or(err, ctx.Err())) {
				return
			}
			out.Label = optional.OrNull(p.RubbishLabel)
			out.Rubbish = true
			for n := range chosen.copies[row.RowIndex] {
				random := seed.Rand(p.Seed, "mix", row.Text, fmt.Sprint(n))
				out.Text = run.rubbishOf(row, chosen.found[key(row.Context, row.Text)], random)
				counts.Rubbish++
				if !yield(out, nil) {
					return
				}
			}
		}
	}
}
