package augment

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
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
}

func (p Params) openTraining(ctx context.Context, run sourceRun) (trainingSet, error) {
	data, splits, err := dataset.OpenTraining(ctx, p.Train, p.Data, run.labels)
	if err != nil {
		return trainingSet{}, err
	}
	if data.Options.LabelColumn == "" {
		return trainingSet{}, fault.Invalid("%s has no labels to train on; name their column with --label-column", p.Train)
	}
	rows := data.All(ctx, splits)
	var count int64
	labelValues := map[string]bool{}
	unmet := maps.Clone(run.searched)
	for row, err := range rows {
		if err != nil {
			return trainingSet{}, err
		}
		count++
		labelValues[row.LabelValue] = true
		delete(unmet, words.RowKey(row.Context, row.Text))
	}
	if err := data.CheckLabels(slices.Collect(maps.Keys(labelValues))); err != nil {
		return trainingSet{}, err
	}
	if areIntegers(run.RealLabels()) {
		progress.Notef(ctx, "The labels are written as text, such as %q. Cast them before you train, if your model's classes are numbers.", run.RealLabels()[0])
	}
	wasSearched := count == run.InputRows && len(unmet) == 0
	evaluation, err := p.evaluationRows(ctx, run, wasSearched)
	return trainingSet{rows, wasSearched, evaluation}, err
}

func areIntegers(labels []string) bool {
	for _, label := range labels {
		if _, err := strconv.Atoi(label); err != nil {
			return false
		}
	}
	return true
}

// usable yields the rows that go into the output, and counts those and the rest.
func (t trainingSet) usable(counts *Counts) iter.Seq2[schemas.Row, error] {
	return func(yield func(schemas.Row, error) bool) {
		for row, err := range t.rows {
			switch {
			case err != nil:
				yield(row, err)
				return
			case row.Fault != "", row.Label == "", strings.TrimSpace(row.Text) == "":
				counts.Unusable++
			case t.evaluation[words.RowKey(row.Context, row.Text)]:
				counts.Evaluation++
			default:
				counts.Training++
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}
