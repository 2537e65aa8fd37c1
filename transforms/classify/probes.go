package classify

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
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
	model, err := score.Open(ctx, f.Model)
	if err != nil {
		return err
	}
	if err := classifyOriginals(ctx, model, probes); err != nil {
		return err
	}
	if err := f.classifyTrials(ctx, model, probes); err != nil {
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
	all, err := verdicts(ctx, model, inputs, func(n int) { progress.Add(ctx, progress.Calls, n) })
	if err != nil {
		return err
	}
	for i, p := range probes {
		if !p.Original.Asked {
			probes[i].Original = all[place[p.Row.RowIndex]]
		}
	}
	return nil
}

// classifyTrials drops the trials that show nothing: those that the model
// refuses, and those whose word lies past its length limit, before or after.
func (f *probesFn) classifyTrials(ctx context.Context, model models.Classifier, probes []schemas.Probe) error {
	var inputs []models.Input
	var originals []string
	for i := range probes {
		p := &probes[i]
		if p.End > p.Original.Read {
			p.Trials = nil
			p.Spare = nil
		}
		for _, t := range p.Trials {
			inputs = append(inputs, models.Input{Context: p.Row.Context, Text: p.With(t.Replacement)})
			originals = append(originals, p.Original.Label)
		}
	}
	all, err := f.screen(ctx, model, inputs, originals)
	if err != nil {
		return err
	}
	next := 0
	for i := range probes {
		p := &probes[i]
		var kept []schemas.Trial
		for _, t := range p.Trials {
			t.Verdict = all[next]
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

// safeMargin is the lead, in logits, from which a scout is trusted that a label stays.
const safeMargin = 3

// screen has the model see every input that the scout does not find safely on its original's side.
func (f *probesFn) screen(ctx context.Context, model models.Classifier, inputs []models.Input, originals []string) ([]schemas.Verdict, error) {
	count := func(n int) { progress.Add(ctx, progress.Calls, n) }
	if f.Scout.URI == "" {
		return verdicts(ctx, model, inputs, count)
	}
	scout, err := score.Open(ctx, f.Scout)
	if err != nil {
		return nil, err
	}
	outputs, err := score.Inputs(ctx, scout, inputs, count)
	if err != nil {
		return nil, err
	}
	all := make([]schemas.Verdict, len(inputs))
	var doubtful []models.Input
	var places []int
	for i, o := range outputs {
		if safelyKeeps(o, slices.Index(model.Labels(), originals[i])) {
			all[i] = schemas.Verdict{Asked: true, Label: originals[i], Read: int64(len(inputs[i].Text) - o.Unread)}
		} else {
			doubtful = append(doubtful, inputs[i])
			places = append(places, i)
		}
	}
	confirmed, err := verdicts(ctx, model, doubtful, func(int) {})
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		all[place] = confirmed[i]
	}
	return all, nil
}

func safelyKeeps(o models.Output, label int) bool {
	return o.Err == nil && fmath.Margin(fmath.Handicap(o.Logits, o.Cutoff), label) >= safeMargin
}

// verdicts gives one with no Label for an input that the model refuses.
func verdicts(ctx context.Context, model models.Classifier, inputs []models.Input, finished func(int)) ([]schemas.Verdict, error) {
	outputs, err := score.Inputs(ctx, model, inputs, finished)
	if err != nil {
		return nil, err
	}
	all := make([]schemas.Verdict, len(outputs))
	for i, o := range outputs {
		all[i].Asked = true
		if o.Err != nil {
			continue
		}
		top := o.Predicted()
		all[i].Label = model.Labels()[top]
		all[i].Confidence = optional.Value(o.Confidence(top))
		all[i].Score = optional.Value(o.Score)
		all[i].HasScore = o.Score != nil
		all[i].Read = int64(len(inputs[i].Text) - o.Unread)
	}
	return all, nil
}
