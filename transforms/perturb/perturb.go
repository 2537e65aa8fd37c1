// Package perturb is the Beam transform that asks a masked language model for
// words that would fit in another's place.
package perturb

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure Apply.
type Params struct {
	// Model should come from models.ResolveMaskFiller.
	Model models.Spec
	// Seed and a probe's word and text seed the order of its replacements.
	Seed uint64
	// Replacements is how many to find for a probe, as in bandit.Params. The masked LM's cost does not grow with it.
	Replacements int64
	// Turkish is as in invariance.Params.
	Turkish bool
}

// Apply gives each probe that asks for them the likeliest whole words other
// than its own, in its capitalisation. They are shuffled, so that the first few,
// which become its Trials, are a fair sample.
//
//	KV<string, []schemas.Probe> → KV<string, []schemas.Probe>
func Apply(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(p.Model.URI != "", "perturb: Model is empty")
	c.Require(p.Replacements >= 1, "perturb: Replacements is %d; it must be at least 1", p.Replacements)
	c.Add(element.Require[schemas.Probe]("perturb", in))
	if err := c.Err(); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("perturb"), &fillFn{p}, in), nil
}

func init() { beam.RegisterDoFn(&fillFn{}) }

type fillFn struct{ Params }

func (f *fillFn) ProcessElement(ctx context.Context, key string, probes []schemas.Probe) (string, []schemas.Probe, error) {
	probes = slices.Clone(probes)
	return key, probes, fault.Mark(f.fill(ctx, probes))
}

func (p Params) fill(ctx context.Context, probes []schemas.Probe) error {
	model, err := models.OpenMaskFiller(ctx, p.Model)
	if err != nil {
		return err
	}
	var asking []*schemas.Probe
	var blanks []models.Blank
	for i := range probes {
		if probe := &probes[i]; probe.Take > 0 {
			asking = append(asking, probe)
			blanks = append(blanks, models.Blank{Text: probe.Row.Text, Start: int(probe.Start), End: int(probe.End)})
		}
	}
	fills, err := score.InParts(ctx, model, blanks, func(ctx context.Context, part []models.Blank) ([][]models.Fill, error) {
		defer progress.Add(ctx, progress.Calls, len(part))
		// Some will be the original, or another of them in a different case.
		return model.FillMask(ctx, part, 4*int(p.Replacements)+4)
	})
	if err != nil {
		return err
	}
	for i, probe := range asking {
		p.offer(probe, fills[i])
	}
	return nil
}

func (p Params) offer(probe *schemas.Probe, fills []models.Fill) {
	original := probe.Row.Text[probe.Start:probe.End]
	casing := words.CasingOf(probe.Row.Text, p.Turkish)
	var trials []schemas.Trial
	for _, f := range fills {
		word := casing.Recase(f.Word, original)
		repeated := slices.ContainsFunc(trials, func(t schemas.Trial) bool { return t.Replacement == word })
		if len(trials) < int(p.Replacements) && !repeated && words.Bare(word) != words.Bare(original) {
			trials = append(trials, schemas.Trial{Replacement: word, Probability: f.Probability})
		}
	}
	random := seed.Rand(p.Seed, "replacements", probe.Word, probe.Row.Text)
	random.Shuffle(len(trials), func(i, j int) { trials[i], trials[j] = trials[j], trials[i] })
	n := min(int(probe.Take), len(trials))
	probe.Trials = trials[:n:n]
	probe.Spare = trials[n:]
	probe.Take = 0
	probe.Calls++
}
