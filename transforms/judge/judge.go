// Package judge is the Beam transform that asks an inference (NLI) model
// whether a replacement that flipped a label kept the text's meaning.
package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure Apply.
type Params struct {
	// Model should come from models.ResolveClassifier, and have a label named entailment.
	Model models.Spec
}

// Check opens the model, and checks that it is a judge.
func (p Params) Check(ctx context.Context) error {
	_, _, err := p.open(ctx)
	return err
}

func (p Params) open(ctx context.Context) (model models.Classifier, entailment int, err error) {
	if model, err = score.Open(ctx, p.Model); err != nil {
		return nil, 0, err
	}
	entailment = slices.IndexFunc(model.Labels(), func(label string) bool { return strings.HasPrefix(strings.ToLower(label), "entail") })
	if entailment < 0 {
		return nil, 0, fault.Flag("judge", "has the labels %q; give an NLI model, which has one named entailment", model.Labels())
	}
	return model, entailment, nil
}

// Apply sets MeaningKept on each flip: true if the two texts entail each other.
// That is up to two calls for each flip.
//
//	KV<string, []schemas.Probe> → KV<string, []schemas.Probe>
func Apply(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(p.Model.URI != "", "judge: Model is empty")
	c.Add(element.Require[schemas.Probe]("judge", in))
	if err := c.Err(); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("judge"), &judgeFn{p}, in), nil
}

func init() { beam.RegisterDoFn(&judgeFn{}) }

type judgeFn struct{ Params }

func (f *judgeFn) ProcessElement(ctx context.Context, key string, probes []schemas.Probe) (string, []schemas.Probe, error) {
	probes = slices.Clone(probes)
	return key, probes, fault.Mark(f.judge(ctx, probes))
}

// reach is how many words on either side the judge reads. Two long texts would
// not fit it, and would look alike whatever one word says.
const reach = 40

// A flip is a trial that changed the label, and its text before and after, as a premise and a hypothesis.
type flip struct {
	trial *schemas.Trial
	pair  models.Input
}

func (p Params) judge(ctx context.Context, probes []schemas.Probe) error {
	entailed, err := p.entailed(ctx, flipsOf(probes))
	if err != nil {
		return err
	}
	for i, f := range entailed {
		entailed[i].pair = models.Input{Context: f.pair.Text, Text: f.pair.Context}
	}
	_, err = p.entailed(ctx, entailed)
	return err
}

// flipsOf gives each probe its own copy of its trials, for the flips to point into.
func flipsOf(probes []schemas.Probe) (flips []flip) {
	for i := range probes {
		probe := &probes[i]
		probe.Trials = slices.Clone(probe.Trials)
		text := probe.Row.Text
		for j, t := range probe.Trials {
			if t.Verdict.Label == probe.Original.Label {
				continue
			}
			before, after := around(text[:probe.Start], text[probe.End:])
			pair := models.Input{Context: before + text[probe.Start:probe.End] + after, Text: before + t.Replacement + after}
			flips = append(flips, flip{&probe.Trials[j], pair})
		}
	}
	return flips
}

// entailed sets each flip's MeaningKept by one direction, and gives those that pass. It is null where the judge refuses the pair.
func (p Params) entailed(ctx context.Context, flips []flip) (passed []flip, _ error) {
	model, entailment, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	var pairs []models.Input
	for _, f := range flips {
		pairs = append(pairs, f.pair)
	}
	outputs, err := score.Inputs(ctx, model, pairs, func(int) {})
	if err != nil {
		return nil, err
	}
	for i, f := range flips {
		if outputs[i].Err != nil {
			f.trial.MeaningKept = nil
			continue
		}
		kept := outputs[i].Predicted() == entailment
		f.trial.MeaningKept = &kept
		if kept {
			passed = append(passed, f)
		}
	}
	return passed, nil
}

func around(before, after string) (_, _ string) {
	if all := words.Split(before); len(all) > reach {
		before = before[all[len(all)-reach].Start:]
	}
	if all := words.Split(after); len(all) > reach {
		after = after[:all[reach-1].End]
	}
	return before, after
}
