package classify

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

func init() { beam.RegisterDoFn(&probesFn{}) }

type probesFn struct{ Params }

func (f *probesFn) ProcessElement(ctx context.Context, key string, probes []schemas.Probe) (string, []schemas.Probe, error) {
	probes = slices.Clone(probes)
	return key, probes, fault.Mark(f.classify(ctx, probes))
}

func (f *probesFn) classify(ctx context.Context, probes []schemas.Probe) error {
	screen, err := score.OpenScreen(ctx, f.Model, f.Scout)
	if err != nil {
		return err
	}
	if err := classifyOriginals(ctx, screen.Model, probes); err != nil {
		return err
	}
	if err := classifyTrials(ctx, screen, probes); err != nil {
		return err
	}
	for _, p := range probes {
		element.CountQueries(ctx, p.Calls)
	}
	return nil
}

// classifyOriginals asks once about each row that has no verdict yet.
func classifyOriginals(ctx context.Context, model models.Classifier, probes []schemas.Probe) error {
	var inputs []models.Input
	place := map[int64]int{}
	for _, p := range probes {
		input := models.Input{Context: p.Row.Context, Text: p.Row.Text}
		at, listed := place[p.Row.RowIndex]
		if listed && inputs[at] != input {
			return element.SharedRowIndex("classify", p.Row.RowIndex)
		}
		if !listed && !p.Original.Asked {
			place[p.Row.RowIndex] = len(inputs)
			inputs = append(inputs, input)
		}
	}
	outputs, err := score.Inputs(ctx, model, inputs, counting(ctx))
	if err != nil {
		return err
	}
	for i, p := range probes {
		if !p.Original.Asked {
			at := place[p.Row.RowIndex]
			probes[i].Original = verdictOf(score.Screened{Output: outputs[at]}, inputs[at], model.Labels(), ownLabel)
		}
	}
	return nil
}

// classifyTrials drops the trials that show nothing: those that the model
// refuses, and those whose word lies past its length limit, before or after.
func classifyTrials(ctx context.Context, screen score.Screen, probes []schemas.Probe) error {
	var inputs []models.Input
	var originals []int
	labels := screen.Model.Labels()
	for i := range probes {
		p := &probes[i]
		if p.End > p.Original.Read {
			p.Trials = nil
			p.Spare = nil
		}
		for _, t := range p.Trials {
			inputs = append(inputs, models.Input{Context: p.Row.Context, Text: p.With(t.Replacement)})
			originals = append(originals, slices.Index(labels, p.Original.Label))
		}
	}
	all, err := screen.Classify(ctx, inputs, originals, counting(ctx))
	if err != nil {
		return err
	}
	next := 0
	for i := range probes {
		p := &probes[i]
		var kept []schemas.Trial
		for _, t := range p.Trials {
			t.Verdict = verdictOf(all[next], inputs[next], labels, originals[next])
			next++
			wasRead := p.Start+int64(len(t.Replacement)) <= t.Verdict.Read
			if wasRead {
				kept = append(kept, t)
			}
		}
		p.Calls += int64(len(p.Trials))
		p.Trials = kept
	}
	return nil
}

func counting(ctx context.Context) func(int) {
	return func(calls int) { progress.Add(ctx, progress.Calls, calls) }
}

const ownLabel = -1

// verdictOf takes the original's label, or ownLabel for an original. It has no Label for an input that the model refuses.
func verdictOf(answer score.Screened, in models.Input, labels []string, original int) schemas.Verdict {
	if answer.Err != nil {
		return schemas.Verdict{Asked: true}
	}
	top := answer.Predicted()
	if original == ownLabel {
		original = top
	}
	v := schemas.Verdict{Asked: true, Label: labels[top], Margin: answer.Margin(original), Read: int64(len(in.Text) - answer.Unread)}
	if !answer.Scouted {
		v.Confidence = optional.Value(answer.Confidence(top))
		v.Score = optional.Value(answer.Score)
		v.HasScore = answer.Score != nil
	}
	return v
}
