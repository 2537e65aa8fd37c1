package classify

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

func init() { beam.RegisterDoFn(&probesFn{}) }

type probesFn struct{ Params }

func (f *probesFn) ProcessElement(ctx context.Context, key string, probes []schemas.Probe) (string, []schemas.Probe, error) {
	probes = slices.Clone(probes)
	model, err := models.OpenClassifier(ctx, f.Model)
	if err == nil {
		err = classifyOriginals(ctx, model, probes)
	}
	if err == nil {
		err = f.classifyTrials(ctx, model, probes)
	}
	for _, p := range probes {
		element.CountQueries(ctx, p.Calls)
	}
	return key, probes, fault.Mark(err)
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
	for i := 0; err == nil && i < len(probes); i++ {
		if p := &probes[i]; !p.Original.Asked {
			p.Original = all[place[p.Row.RowIndex]]
		}
	}
	return err
}

// classifyTrials drops the trials that show nothing: those that the model
// refuses, and those whose word lies past its length limit, before or after.
func (f *probesFn) classifyTrials(ctx context.Context, model models.Classifier, probes []schemas.Probe) error {
	var inputs []models.Input
	var originals []string
	for i := range probes {
		p := &probes[i]
		if p.End > p.Original.Read {
			p.Trials, p.Spare = nil, nil
		}
		for _, t := range p.Trials {
			inputs = append(inputs, models.Input{Context: p.Row.Context, Text: p.With(t.Replacement)})
			originals = append(originals, p.Original.Label)
		}
	}
	all, err := f.screen(ctx, model, inputs, originals)
	for i := 0; err == nil && i < len(probes); i++ {
		p := &probes[i]
		asked := p.Trials
		p.Trials, p.Calls = nil, p.Calls+int64(len(asked))
		for _, t := range asked {
			if t.Verdict, all = all[0], all[1:]; p.Start+int64(len(t.Replacement)) <= t.Verdict.Read {
				p.Trials = append(p.Trials, t)
			}
		}
	}
	return err
}

// safeMargin is the lead, in logits, from which a scout is trusted that a label stays.
const safeMargin = 3

// screen has the model see every input that the scout does not find safely on its original's side.
func (f *probesFn) screen(ctx context.Context, model models.Classifier, inputs []models.Input, originals []string) ([]schemas.Verdict, error) {
	count := func(n int) { progress.Add(ctx, progress.Calls, n) }
	if f.Scout.URI == "" {
		return verdicts(ctx, model, inputs, count)
	}
	scout, err := models.OpenClassifier(ctx, f.Scout)
	if err != nil {
		return nil, err
	}
	outputs, err := score.Inputs(ctx, scout, inputs, count)
	if err != nil {
		return nil, err
	}
	all := make([]schemas.Verdict, len(inputs))
	var doubtful []models.Input
	for i, o := range outputs {
		if o.Err == nil && fmath.Margin(fmath.Handicap(o.Logits, o.Cutoff), slices.Index(model.Labels(), originals[i])) >= safeMargin {
			all[i] = schemas.Verdict{Asked: true, Label: originals[i], Read: int64(len(inputs[i].Text) - o.Unread)}
		} else {
			doubtful = append(doubtful, inputs[i])
		}
	}
	confirmed, err := verdicts(ctx, model, doubtful, func(int) {})
	for i := 0; err == nil && i < len(all); i++ {
		if !all[i].Asked {
			all[i], confirmed = confirmed[0], confirmed[1:]
		}
	}
	return all, err
}

func verdicts(ctx context.Context, model models.Classifier, inputs []models.Input, finished func(int)) ([]schemas.Verdict, error) {
	outputs, err := score.Inputs(ctx, model, inputs, finished)
	all := make([]schemas.Verdict, len(outputs))
	for i, o := range outputs {
		if all[i].Asked = true; o.Err == nil {
			top := o.Predicted()
			all[i].Label, all[i].Confidence, all[i].Read = model.Labels()[top], fmath.Softmax(o.Logits)[top], int64(len(inputs[i].Text)-o.Unread)
		}
	}
	return all, err
}
