// Package augment writes a training set with rubbish among its rows.
package augment

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/labels"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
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
	a := &augmenter{Params: p, searched: map[uint64]bool{}, excluded: map[uint64]bool{}}
	out, err := newTrainingFile(p.Output)
	var c fault.Checks
	c.RequireFlag("count", p.Count > 0, "is %d; give the number of rubbish rows to add", p.Count)
	c.RequireFlag("train", p.Train != "", "is empty; give the training set")
	c.Add(err)
	if err := c.Err(); err != nil {
		return nil, err
	}
	a.out = out
	for _, step := range []func(context.Context) error{a.checkOutput, a.readRun, a.openTraining, a.exclude, a.choose, a.recall} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return &a.counts, out.write(ctx, a.rows(ctx))
}

type augmenter struct {
	Params
	manifest *rundir.Manifest
	mixer    mixer
	out      trainingFile
	train    iter.Seq2[schemas.Row, error]
	// searched has the key of each row of the run, and whether it became rubbish.
	searched, excluded map[uint64]bool
	// copies are the rubbish rows to make from each chosen row, and found what the run made of them.
	copies map[int64]int
	found  map[uint64]*schemas.Rubbish
	counts Counts
}

// checkOutput refuses a file that is an input, or someone else's, even with Overwrite.
func (a *augmenter) checkOutput(ctx context.Context) error {
	sources := filesOf(ctx, "the training set", a.Train)
	for _, input := range a.Exclude {
		sources = append(sources, filesOf(ctx, "an evaluation set", input)...)
	}
	exists, err := a.out.Check(ctx, sources...)
	if err == nil && exists && !a.Overwrite {
		return fault.Invalid("%s exists; choose another --output, or replace it with --overwrite", a.Output)
	}
	return err
}

// filesOf gives none for an input that cannot be found, which reading it reports.
func filesOf(ctx context.Context, what, input string) (sources []ownership.Source) {
	folder, files, _, _ := store.Find(ctx, input)
	for _, file := range files {
		sources = append(sources, ownership.Source{What: what, Location: store.Join(folder.Location(), file.Name)})
	}
	return sources
}

func keyOf(e schemas.Example) uint64 {
	return key(optional.Value(e.Context), optional.Value(e.Text))
}

func (a *augmenter) reduces() bool { return a.manifest.Setting("method") == "reduction" }

func (a *augmenter) readRun(ctx context.Context) (err error) {
	if a.manifest, err = rundir.Open(ctx, a.Run, "rubbish"); err != nil {
		return err
	}
	if labels.Index(a.manifest.RealLabels(), a.RubbishLabel) >= 0 {
		return fault.Flag("rubbish-label", "is %q, which is one of the model's own labels; give a new one", a.RubbishLabel)
	}
	for r, err := range table.Read[schemas.Rubbish](ctx, a.Run, "rubbish") {
		if err != nil {
			return err
		} else if r.OriginalPredicted != nil {
			a.searched[keyOf(r.Example)] = len(r.Edits) > 0
		}
	}
	if a.reduces() {
		if a.Substitutes != nil {
			return fault.Invalid("%s was made by reduction, which has no use for --substitutes", a.Run)
		}
		return nil
	}
	a.mixer = mixer{Substitutes: a.Substitutes, All: a.manifest.Setting("modify") == "all"}
	for c, err := range table.Read[schemas.Cue](ctx, a.Run, "cues") {
		if err != nil {
			return err
		}
		if a.mixer.Cues = append(a.mixer.Cues, c); a.Substitutes == nil && c.Label == a.manifest.Labels[0] {
			a.mixer.Substitutes = append(a.mixer.Substitutes, c.Substitute)
		}
	}
	a.mixer.Substitutes = slices.CompactFunc(slices.SortedFunc(slices.Values(a.mixer.Substitutes), func(x, y string) int {
		return strings.Compare(strings.ToLower(x), strings.ToLower(y))
	}), strings.EqualFold)
	if len(a.mixer.Substitutes) < 3 {
		return fault.Invalid("a mix needs at least three substitutes; list some with --substitutes")
	}
	return nil
}

func (a *augmenter) labels() (dataset.Labels, error) {
	return dataset.Labels{Names: a.manifest.RealLabels()}, nil
}

func (a *augmenter) openTraining(ctx context.Context) error {
	data, splits, err := dataset.OpenFor(ctx, a.Train, a.Data, a.labels)
	if err != nil {
		return err
	}
	if data.Options.LabelColumn == "" {
		return fault.Invalid("%s has no labels to train on; name their column with --label-column", a.Train)
	}
	a.train = data.All(ctx, splits)
	values := map[string]bool{}
	for row, err := range a.train {
		if err != nil {
			return err
		}
		values[row.LabelValue] = true
	}
	return data.CheckLabels(ctx, slices.Collect(maps.Keys(values)))
}

// usable yields the training rows that go into the output, and counts the rest.
func (a *augmenter) usable(yield func(schemas.Row, error) bool) {
	a.counts = Counts{}
	for row, err := range a.train {
		switch _, leaks := a.excluded[key(row.Context, row.Text)]; {
		case err == nil && (row.Fault != "" || row.Label == "" || strings.TrimSpace(row.Text) == ""):
			a.counts.Unusable++
		case err == nil && leaks:
			a.counts.Evaluation++
		default:
			if a.counts.Training++; !yield(row, err) {
				return
			}
		}
	}
}

// choose draws the rows to make rubbish from, those that the run searched first.
func (a *augmenter) choose(context.Context) error {
	type lot struct {
		draw, key uint64
		row       int64
	}
	var lots []lot
	trim := func() {
		slices.SortStableFunc(lots, func(x, y lot) int { return cmp.Compare(x.draw, y.draw) })
		lots = slices.CompactFunc(lots, func(x, y lot) bool { return x.key == y.key })
		lots = lots[:min(len(lots), a.Count)]
	}
	last := uint64(math.MaxUint64)
	for row, err := range a.usable {
		if err != nil {
			return err
		}
		l := lot{key: key(row.Context, row.Text), row: row.RowIndex}
		if l.draw = seed.Hash(a.Seed, "augment", fmt.Sprint(l.key)) >> 1; !a.searched[l.key] {
			l.draw |= 1 << 63
		}
		if l.draw < last && (a.searched[l.key] || !a.reduces() && len(a.mixer.slots(row.Text)) > 0) {
			if lots = append(lots, l); len(lots)/2 > a.Count {
				if trim(); len(lots) == a.Count {
					last = lots[a.Count-1].draw
				}
			}
		}
	}
	switch trim(); {
	case a.reduces() && len(lots) < a.Count:
		return fault.Flag("count", "is %d, but %s has only %d reduced training rows; run it on more", a.Count, a.Run, len(lots))
	case len(lots) == 0:
		return fault.Invalid("%s has no labelled row with a word to replace, once %d that are in the run's input or in --exclude are left out", a.Train, a.counts.Evaluation)
	}
	a.copies, a.found = map[int64]int{}, map[uint64]*schemas.Rubbish{}
	for i, l := range lots {
		a.copies[l.row], a.found[l.key] = (a.Count+len(lots)-1-i)/len(lots), new(schemas.Rubbish)
	}
	return nil
}

// recall fetches what the run made of the chosen rows.
func (a *augmenter) recall(ctx context.Context) error {
	for r, err := range table.Read[schemas.Rubbish](ctx, a.Run, "rubbish") {
		if err != nil {
			return err
		} else if kept := a.found[keyOf(r.Example)]; kept != nil && len(r.Edits) > 0 {
			*kept = r
		}
	}
	return nil
}

// rows puts each rubbish row after the row that it was made from.
func (a *augmenter) rows(ctx context.Context) iter.Seq2[schemas.TrainingRow, error] {
	return func(yield func(schemas.TrainingRow, error) bool) {
		for row, err := range a.usable {
			out := schemas.TrainingRow{Context: optional.OrNull(row.Context), Text: row.Text, Label: &row.Label, RowIndex: row.RowIndex}
			if !yield(out, cmp.Or(err, ctx.Err())) {
				return
			}
			out.Label, out.Rubbish = optional.OrNull(a.RubbishLabel), true
			for n := range a.copies[row.RowIndex] {
				if found := a.found[key(row.Context, row.Text)]; a.reduces() {
					out.Text = *found.RubbishText
				} else {
					out.Text = a.mixer.mix(seed.Rand(a.Seed, "mix", row.Text, fmt.Sprint(n)), row.Text, row.Label, a.mixer.slots(row.Text), found.Edits)
				}
				if a.counts.Rubbish++; !yield(out, nil) {
					return
				}
			}
		}
	}
}
