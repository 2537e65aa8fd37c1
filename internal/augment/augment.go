// Package augment writes a training set with rubbish among its rows.
package augment

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/score"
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
	a := &augmenter{Params: p, searched: map[uint64]bool{}, excluded: map[uint64]bool{}}
	out, err := openTrainingFile(ctx, p.Output, p.Overwrite)
	var c fault.Checks
	c.Require(p.Count > 0, "--count is %d; give the number of rubbish rows to add", p.Count)
	c.Require(p.Train != "", "--train is empty; give the training set")
	c.Add(err)
	if err := c.Err(); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{a.readRun, a.openTraining, a.exclude, a.choose, a.recall} {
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
	train    iter.Seq2[schemas.Row, error]
	// searched has the key of each row of the run, and whether it became rubbish.
	searched, excluded map[uint64]bool
	// copies are the rubbish rows to make from each chosen row, and found what the run made of them.
	copies map[int64]int
	found  map[uint64]*schemas.Rubbish
	counts Counts
}

func keyOf(e schemas.Example) uint64 {
	return key(*cmp.Or(e.Context, new("")), *cmp.Or(e.Text, new("")))
}

func (a *augmenter) reduces() bool { return a.manifest.Setting("method") == "reduction" }

func (a *augmenter) readRun(ctx context.Context) (err error) {
	if a.manifest, err = rundir.Open(ctx, a.Run, "rubbish"); err != nil {
		return err
	}
	if labels.Index(a.manifest.RealLabels(), a.RubbishLabel) >= 0 {
		return fault.Invalid("--rubbish-label is %q, which is one of the model's own labels; give a new one", a.RubbishLabel)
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

func (a *augmenter) openTraining(ctx context.Context) error {
	data, splits, err := dataset.Open(ctx, a.Train, a.Data)
	if err != nil {
		return err
	}
	if data.Options.LabelColumn == "" {
		return fault.Invalid("%s has no labels to train on; name their column with --label-column", a.Train)
	}
	if folder, files, _, _ := store.Find(ctx, a.Output); len(files) == 1 && slices.ContainsFunc(splits, func(s dataset.Split) bool {
		return store.Join(data.Folder, s.File) == store.Join(folder.Location(), files[0].Name)
	}) {
		return fault.Invalid("--output is the training set itself; choose another file")
	}
	a.train = everyRow(ctx, data, splits)
	return data.SetLabels(dataset.Labels{Names: a.manifest.RealLabels()})
}

// everyRow numbers rows as a run does.
func everyRow(ctx context.Context, data *dataset.Dataset, splits []dataset.Split) iter.Seq2[schemas.Row, error] {
	return func(yield func(schemas.Row, error) bool) {
		var n int64
		for _, split := range splits {
			for row, err := range data.Rows(ctx, split) {
				if row.RowIndex, n = n, n+1; !yield(row, err) {
					return
				}
			}
		}
	}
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
		return fault.Invalid("--count is %d, but %s has only %d reduced training rows; run it on more", a.Count, a.Run, len(lots))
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
			out := schemas.TrainingRow{Context: score.OrNull(row.Context), Text: row.Text, Label: &row.Label, RowIndex: row.RowIndex}
			if !yield(out, cmp.Or(err, ctx.Err())) {
				return
			}
			out.Label, out.Rubbish = score.OrNull(a.RubbishLabel), true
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
