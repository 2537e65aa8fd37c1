// Package perturbations makes the table of that name from a bandit's committed probes, which lie in batches by round.
package perturbations

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
)

// WordsKey is where the bandit's ranked words are committed.
const WordsKey = "words"

// Table is in the order of the rows.
func Table(settings bandit.Settings) run.Table {
	return run.Table{
		Of: catalog.Perturbations,
		Cut: func(ctx context.Context, saved run.Saved) (run.Layout, error) {
			return cut(ctx, saved, settings.BatchBytes)
		},
		Read: func(saved run.Saved) any { return &mergeFn{saved, settings} },
	}
}

// cut gives each part a range of rows, and the batches of every round that reach into it.
func cut(ctx context.Context, saved run.Saved, batchBytes int64) (layout run.Layout, _ error) {
	var words []schemas.Word
	if err := saved.Load(ctx, WordsKey, &words); err != nil {
		return layout, err
	}
	for _, w := range words {
		layout.Rows += w.Perturbations
	}
	batches, err := saved.Dir.Probes(ctx)
	if err != nil {
		return layout, err
	}
	bounds := []int64{0}
	var size int64
	for _, b := range batches {
		if size >= run.PartBytes && b.FirstRow > bounds[len(bounds)-1] {
			bounds = append(bounds, b.FirstRow)
			size = 0
		}
		size += batchBytes + run.RowOverhead*b.Calls
	}
	bounds = append(bounds, math.MaxInt64)
	for i := range len(bounds) - 1 {
		part := run.Part{From: bounds[i], To: bounds[i+1]}
		for _, b := range batches {
			if b.LastRow >= part.From && b.FirstRow < part.To {
				part.Keys = append(part.Keys, b.String())
			}
		}
		layout.Parts = append(layout.Parts, part)
	}
	return layout, nil
}

func init() { beam.RegisterDoFn(&mergeFn{}) }

type mergeFn struct {
	Saved    run.Saved
	Settings bandit.Settings
}

func (f *mergeFn) ProcessElement(ctx context.Context, file string, part run.Part, emit func(string, []schemas.Perturbation)) error {
	emit(file, nil) // a table with no rows still has its file
	return fault.Mark(f.merge(ctx, part, func(rows []schemas.Perturbation) {
		emit(file, rows)
		progress.Add(ctx, progress.Rows, len(rows))
	}))
}

// merge holds a row's probes only until no later batch can have more of them.
func (f *mergeFn) merge(ctx context.Context, part run.Part, emit func([]schemas.Perturbation)) error {
	weights, err := f.weigh(ctx)
	if err != nil {
		return err
	}
	var held []schemas.Probe
	for i, key := range part.Keys {
		batch, err := f.Saved.LoadProbes(ctx, key)
		if err != nil {
			return err
		}
		held = append(held, slices.DeleteFunc(batch, func(p schemas.Probe) bool { return p.Row.RowIndex < part.From })...)
		slices.SortStableFunc(held, func(a, b schemas.Probe) int {
			return cmp.Or(cmp.Compare(a.Row.RowIndex, b.Row.RowIndex), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Word, b.Word))
		})
		completeBefore := part.To
		if i+1 < len(part.Keys) {
			next, _ := bandit.ParseKey(part.Keys[i+1]) // it was made from a Key
			completeBefore = next.FirstRow
		}
		complete, _ := slices.BinarySearchFunc(held, completeBefore, func(p schemas.Probe, row int64) int { return cmp.Compare(p.Row.RowIndex, row) })
		emit(f.rowsOf(held[:complete], weights))
		held = held[complete:]
	}
	return nil
}

func (f *mergeFn) weigh(ctx context.Context) (bandit.Weights, error) {
	var words []schemas.Word
	if err := f.Saved.Load(ctx, WordsKey, &words); err != nil {
		return nil, err
	}
	var arms []schemas.Arm
	if err := f.Saved.LoadIndex(ctx, &arms); err != nil {
		return nil, err
	}
	return f.Settings.Weigh(arms, words), nil
}

// The trials that count share their sentence's weight.
type weighed struct {
	schemas.Trial
	counts bool
}

// trialsOf takes the pulls of one sentence.
func (f *mergeFn) trialsOf(pulls []schemas.Probe) (all []weighed, counting float64) {
	for _, p := range pulls {
		counts := f.Settings.Counts(p, len(pulls))
		for _, t := range p.Trials {
			all = append(all, weighed{t, counts})
			if counts {
				counting++
			}
		}
	}
	slices.SortFunc(all, func(a, b weighed) int {
		return cmp.Or(cmp.Compare(b.Probability, a.Probability), cmp.Compare(a.Replacement, b.Replacement))
	})
	return all, counting
}

// rowsOf spreads out sorted probes.
func (f *mergeFn) rowsOf(probes []schemas.Probe, weights bandit.Weights) (rows []schemas.Perturbation) {
	for len(probes) > 0 {
		p := probes[0]
		pulls := 1
		for pulls < len(probes) && probes[pulls].Row.RowIndex == p.Row.RowIndex && probes[pulls].Word == p.Word {
			pulls++
		}
		trials, counting := f.trialsOf(probes[:pulls])
		probes = probes[pulls:]
		for _, t := range trials {
			var weight float64
			if t.counts {
				weight = weights.Of(p.Word, p.Row.RowIndex) / counting
			}
			rows = append(rows, schemas.Perturbation{
				Word: p.Word, Source: p.Row.Source, Text: p.Row.Text, Context: optional.OrNull(p.Row.Context),
				Edit:           schemas.Edit{StartByte: p.Start, EndByte: p.End, Original: p.Row.Text[p.Start:p.End], Replacement: t.Replacement},
				MLMProbability: t.Probability, Weight: weight,

				OriginalPredicted: p.Original.Label, OriginalConfidence: p.Original.Confidence,
				Predicted: t.Verdict.Label, Confidence: optional.OrNull(t.Verdict.Confidence),
				Flipped: t.Verdict.Label != p.Original.Label, MeaningKept: t.MeaningKept,
				OriginalScore: scoreOf(p.Original), Score: scoreOf(t.Verdict),
			})
		}
	}
	return rows
}

func scoreOf(v schemas.Verdict) *float64 {
	if !v.HasScore {
		return nil
	}
	return &v.Score
}
