package pipelines

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
)

// since puts the trials of the baseline's faults to the model, enters its answers on its sheet, and says what became of each fault.
func (a audit) since(ctx context.Context, set review.Set, now *findings.Sheet) ([]findings.Change, error) {
	names, err := set.Main().MatchLabels(a.baseline.Main(), nil)
	if err != nil {
		return nil, err
	}
	was, err := a.baseline.SheetBeside(ctx, set)
	if err != nil {
		return nil, err
	}
	was = was.Renamed(names)
	replays := findings.Replays(was, now)
	for i := 0; len(replays) > 0 && i < len(a.baseline); i++ {
		err := a.baseline[i].Retry(ctx, func(_ *catalog.Table, t *evidence.Trial) {
			for _, replay := range replays {
				replay.Offer(t)
			}
		})
		if err != nil {
			return nil, err
		}
	}

	// What was found in a study of the rows has no trials in any table.
	replays = slices.DeleteFunc(replays, func(r *findings.Replay) bool { return len(r.Trials()) == 0 })
	if len(replays) == 0 {
		return findings.Diff(was, now, findings.UsualTolerance), nil
	}

	exact := a.basis.Model.Spec
	exact.Precision = set.Main().Models["model"].Precision
	model, err := score.Open(ctx, exact)
	if err != nil {
		return nil, err
	}
	model = score.Remember(model)
	ctx, end := progress.Begin(ctx, "Replaying", progress.Calls, 0, 0)
	defer end()
	for _, replay := range replays {
		answered, err := retry(ctx, model, replay.Trials(), names)
		if err != nil {
			return nil, err
		}
		now.Replayed(replay, answered, names, a.baseline.Location())
	}
	now.Tested("The evidence of %s of %s that this audit lacks, put to this model.", say.Count(len(replays), "fault"), a.baseline.Location())
	return findings.Diff(was, now, findings.UsualTolerance), identity.CheckUnchanged(ctx, a.witnesses)
}

// retry gives the trials that the model answers, with its answers in the baseline's names for the labels.
func retry(ctx context.Context, model models.Classifier, trials []evidence.Trial, names map[string]string) (answered []evidence.Trial, _ error) {
	var inputs []models.Input
	for _, t := range trials {
		inputs = append(inputs, models.Input{Context: optional.Value(t.Context), Text: t.Text})
		if t.EditedText != nil {
			inputs = append(inputs, models.Input{Context: optional.Value(t.Context), Text: *t.EditedText})
		}
	}
	outputs, err := score.Inputs(ctx, model, inputs, func(n int) { progress.Add(ctx, progress.Calls, n) })
	if err != nil {
		return nil, err
	}
	labels := slices.Clone(model.Labels())
	for was, is := range names {
		if at := slices.Index(model.Labels(), is); at >= 0 {
			labels[at] = was
		}
	}
	for _, t := range trials {
		before, after := outputs[0], outputs[0]
		outputs = outputs[1:]
		if t.EditedText != nil {
			after = outputs[0]
			outputs = outputs[1:]
		}
		if before.Err != nil || after.Err != nil {
			continue
		}
		t.Predicted = labels[before.Predicted()]
		t.Confidence = before.Confidence(before.Predicted())
		t.Score = before.Score
		if t.EditedText != nil {
			label := after.Predicted()
			t.EditedPredicted = &labels[label]
			t.EditedConfidence = after.Confidence(label)
			t.EditedScore = after.Score
			t.Shift = after.Chances()[label] - before.Chances()[label]
		}
		answered = append(answered, t)
	}
	return answered, nil
}
