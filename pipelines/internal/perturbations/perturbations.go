package pipelines

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/schemas"
)

// perturbationTable gives each part a range of rows, and the batches of every round that reach into it.
func (r *run) perturbationTable(ctx context.Context, words []schemas.Word, settings method.Settings) (publication, error) {
	t := publication{name: "perturbations", fn: &perturbationsFn{r.publisher(), settings}}
	for _, w := range words {
		t.rows += w.Perturbations
	}
	keys, err := r.committedProbes(ctx)
	starts := []int64{0}
	var size int64
	for _, k := range keys {
		if size >= partBytes && k.FirstRow > starts[len(starts)-1] {
			starts, size = append(starts, k.FirstRow), 0
		}
		size += settings.BatchBytes + rowOverhead*k.Calls
	}
	for i, from := range starts {
		p := part{File: r.partName(t.name, i), From: from, To: append(starts, math.MaxInt64)[i+1]}
		for _, k := range keys {
			if k.LastRow >= p.From && k.FirstRow < p.To {
				p.Keys = append(p.Keys, k.String())
			}
		}
		t.parts = append(t.parts, p)
	}
	return t, err
}

func init() {
	beam.RegisterDoFn(&publishFn[schemas.Word]{})
	beam.RegisterDoFn(&perturbationsFn{})
}

type perturbationsFn struct {
	To     publisher
	Survey method.Settings
}

// ProcessElement merges the rounds. It holds a row's probes only until no later batch can have more of them.
func (f *perturbationsFn) ProcessElement(ctx context.Context, p part) (string, error) {
	var words []schemas.Word
	var arms []schemas.Arm
	if err := cmp.Or(f.To.Dir.Load(ctx, wordsKey, &words), f.To.Dir.Load(ctx, indexKey, &arms)); err != nil {
		return "", fault.Mark(err)
	}
	weights := f.Survey.Weigh(arms, words)
	return publishPart(ctx, f.To, p.File, func(yield func([]schemas.Perturbation, error) bool) {
		var held []schemas.Probe
		for i, key := range p.Keys {
			var batch []schemas.Probe
			err := f.To.Dir.Load(ctx, results+key, &batch)
			complete := p.To
			if i+1 < len(p.Keys) {
				next, _ := method.ParseKey(p.Keys[i+1]) // it was made from a Key
				complete = next.FirstRow
			}
			held = slices.DeleteFunc(append(held, batch...), func(probe schemas.Probe) bool { return probe.Row.RowIndex < p.From })
			slices.SortStableFunc(held, func(a, b schemas.Probe) int {
				return cmp.Or(cmp.Compare(a.Row.RowIndex, b.Row.RowIndex), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Word, b.Word))
			})
			n, _ := slices.BinarySearchFunc(held, complete, func(probe schemas.Probe, row int64) int { return cmp.Compare(probe.Row.RowIndex, row) })
			if !yield(perturbations(held[:n], weights), err) {
				return
			}
			held = held[n:]
		}
	})
}

// perturbations spreads out sorted probes. A sentence's trials share its weight.
func perturbations(probes []schemas.Probe, weights method.Weights) (rows []schemas.Perturbation) {
	for len(probes) > 0 {
		p := probes[0]
		var trials []schemas.Trial
		for ; len(probes) > 0 && probes[0].Row.RowIndex == p.Row.RowIndex && probes[0].Word == p.Word; probes = probes[1:] {
			trials = append(trials, probes[0].Trials...)
		}
		slices.SortFunc(trials, func(a, b schemas.Trial) int {
			return cmp.Or(cmp.Compare(b.Probability, a.Probability), cmp.Compare(a.Replacement, b.Replacement))
		})
		for _, t := range trials {
			rows = append(rows, schemas.Perturbation{
				Word: p.Word, Source: p.Row.Source, Text: p.Row.Text, Context: score.OrNull(p.Row.Context),
				Edit:           schemas.Edit{StartByte: p.Start, EndByte: p.End, Original: p.Row.Text[p.Start:p.End], Replacement: t.Replacement},
				MLMProbability: t.Probability, Weight: weights.Of(p.Word, p.Row.RowIndex) / float64(len(trials)),

				OriginalPredicted: p.Original.Label, OriginalConfidence: p.Original.Confidence,
				Predicted: t.Verdict.Label, Confidence: score.OrNull(t.Verdict.Confidence),
				Flipped: t.Verdict.Label != p.Original.Label, MeaningKept: t.MeaningKept,
			})
		}
	}
	return rows
}
