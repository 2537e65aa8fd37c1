package augment

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// A trainingSet can be read any number of times.
type trainingSet struct {
	rows iter.Seq2[schemas.Row, error]
	// wasSearched says that it is the run's own input.
	wasSearched bool
	// evaluation has the keys of the rows that must stay out of the output.
	evaluation keySet
	language   words.Census
	named      removals
}

func (p Params) openTraining(ctx context.Context, run sourceRun) (trainingSet, error) {
	data, splits, err := run.openAlike(ctx, dataset.OpenTraining, p.Train, p.Data)
	if err != nil {
		return trainingSet{}, err
	}
	if data.Options.LabelColumn == "" {
		return trainingSet{}, fault.Invalid("%s has no labels to train on; name their column with --label-column", p.Train)
	}
	rows := data.All(ctx, splits)
	var count int64
	var language words.Census
	labelValues := map[string]string{}
	unmet := maps.Clone(run.searched)
	for row, err := range rows {
		if err != nil {
			return trainingSet{}, err
		}
		count++
		language.Add(row.Text)
		labelValues[row.LabelValue] = row.Label
		delete(unmet, words.RowKey(row.Context, row.Text))
	}
	if err := data.CheckLabels(slices.Collect(maps.Keys(labelValues))); err != nil {
		return trainingSet{}, err
	}
	if len(p.Data.LabelMap) == 0 {
		if err := checkReadAlike(labelValues, run.LabelValues); err != nil {
			return trainingSet{}, err
		}
	}
	if len(run.RealLabels()) > 0 && !slices.ContainsFunc(run.RealLabels(), isWord) {
		progress.Notef(ctx, "The labels are written as text, such as %q. Cast them before you train, if your model's classes are numbers or booleans.", run.RealLabels()[0])
	}
	wasSearched := count == run.InputRows && len(unmet) == 0
	if !wasSearched && run.Kind == catalog.Inspect && run.Audit == nil {
		return trainingSet{}, fault.Invalid("%s has other rows than %s inspected; inspect that file as it is now", p.Train, p.Run)
	}
	evaluation, err := p.evaluationRows(ctx, run, wasSearched)
	if err != nil {
		return trainingSet{}, err
	}
	train := trainingSet{rows: rows, wasSearched: wasSearched, evaluation: evaluation, language: language}
	return train, p.checkMostStay(train)
}

// checkMostStay refuses to write a remnant, as it would for a run on the training set that has since been edited.
func (p Params) checkMostStay(train trainingSet) error {
	if len(train.evaluation) == 0 {
		return nil
	}
	var counts Counts
	for _, err := range train.usable(&counts) {
		if err != nil {
			return err
		}
	}
	if counts.Evaluation <= counts.Training {
		return nil
	}
	return fault.Invalid("%d of the %d rows of %s would be left out as evaluation rows, being in the input of %s or in --exclude; "+
		"give a run on held-out rows, or on the training set as it is now", counts.Evaluation, counts.Evaluation+counts.Training, p.Train, p.Run)
}

// checkReadAlike refuses to give a value another label than the run gave it, since the run knew more of the model.
func checkReadAlike(here, inRun map[string]string) error {
	for _, value := range slices.Sorted(maps.Keys(here)) {
		if was := inRun[value]; was != "" && was != here[value] {
			asInRun := maps.Clone(inRun)
			maps.DeleteFunc(asInRun, func(value, label string) bool { return label == "" || labels.IsSummary(value) })
			return fault.InFlag("label-map", fault.Invalid("the run read the label %q as %q, and here it would be %q; say which with --label-map, as in %s", value, was, here[value], labels.MapFlag(asInRun)))
		}
	}
	return nil
}

func isWord(label string) bool {
	_, err := strconv.ParseFloat(label, 64)
	return err != nil && label != "True" && label != "False"
}

// usable yields the rows that go into the output, and counts those and the rest.
func (t trainingSet) usable(counts *Counts) iter.Seq2[schemas.Row, error] {
	return func(yield func(schemas.Row, error) bool) {
		for row, err := range t.rows {
			removal, isNamed := t.named[rowID(row.RowIndex, row.Context, row.Text)]
			isNamed = isNamed && (removal.was == "" || removal.was == row.Label)
			switch {
			case err != nil:
				yield(row, err)
				return
			case row.Fault != "", row.Label == "", strings.TrimSpace(row.Text) == "":
				counts.Unusable++
			case t.evaluation[words.RowKey(row.Context, row.Text)]:
				counts.Evaluation++
			case isNamed && removal.label == "":
				if counts.LeftOut != nil {
					counts.LeftOut[removal.key]++
				}
			default:
				if isNamed {
					row.Label = removal.label
					counts.Relabelled++
				}
				counts.Training++
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}
