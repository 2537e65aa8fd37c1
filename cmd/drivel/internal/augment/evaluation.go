package augment

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// A keySet is some rows, by their keys.
type keySet map[uint64]bool

func startKey(context, text string) uint64 {
	const enough = 200
	return words.RowKey(words.Cut(context, enough), words.Cut(text, enough))
}

// An evaluationSet is rows that must stay out of training.
type evaluationSet struct {
	keys keySet
	rows int64
	// unmet are the starts of a run's rows that it lacks.
	unmet keySet
}

func newEvaluationSet(run sourceRun) *evaluationSet {
	return &evaluationSet{keys: keySet{}, unmet: maps.Clone(run.starts)}
}

// canBeInputOf reports whether it has as many rows as a run's input had, and all of its sample.
func (s *evaluationSet) canBeInputOf(run sourceRun) bool {
	return len(s.unmet) == 0 && s.rows >= run.InputRows
}

func (s *evaluationSet) add(rows iter.Seq2[schemas.Row, error]) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		if row.Fault != "" && row.Text != "" { // the same text, well encoded, would not match it
			return fault.Invalid("evaluation row %d cannot be kept out of training: %s", row.RowIndex, row.Fault)
		}
		s.keys[words.RowKey(row.Context, row.Text)] = true
		s.rows++
		delete(s.unmet, startKey(row.Context, row.Text))
	}
	return nil
}

// evaluationRows are those of Exclude, and all of the run's input unless that was the training set itself.
func (p Params) evaluationRows(ctx context.Context, run sourceRun, ranOnTraining bool) (keySet, error) {
	if !ranOnTraining && run.byReduction {
		return nil, fault.Invalid("%s was made by reduction on other data, and its texts would leak into training; run drivel rubbish on %s", p.Run, p.Train)
	}
	excluded, err := p.excluded(ctx, run)
	if err != nil || ranOnTraining {
		return excluded.keys, err
	}

	progress.Notef(ctx, "%s is not a run on the training set. So its rows count as evaluation data, and are kept out of the new file.", p.Run)
	maps.Copy(excluded.keys, run.known)
	hasEveryRow := (run.Kind == catalog.Predict || run.Kind == catalog.Rubbish) && run.SelectedRows == run.InputRows
	if hasEveryRow {
		return excluded.keys, nil
	}
	input, err := readInput(ctx, run)
	switch {
	case err == nil:
		maps.Copy(excluded.keys, input.keys)
	case !excluded.canBeInputOf(run):
		return nil, fault.Invalid("%s may not hold all of its input, which cannot be read as it was (%w); give --exclude a file that has all its %d rows", p.Run, err, run.InputRows)
	}
	return excluded.keys, nil
}

func (p Params) excluded(ctx context.Context, run sourceRun) (*evaluationSet, error) {
	excluded := newEvaluationSet(run)
	options := p.Data
	options.LabelColumn = ""
	options.LabelMap = nil
	options.NoLabels = true
	options.Split = "all"
	for _, input := range p.Exclude {
		data, splits, err := run.openAlike(ctx, dataset.OpenFor, input, options)
		if err == nil {
			err = excluded.add(data.All(ctx, splits))
		}
		if err != nil {
			return excluded, err
		}
	}
	return excluded, nil
}

// readInput reads a run's again, as the run did. Its files may have been touched or copied since, but must still hold its rows.
func readInput(ctx context.Context, run sourceRun) (*evaluationSet, error) {
	data := &dataset.Dataset{Folder: run.InputFolder}
	settings, _ := json.Marshal(run.Settings) // they came from JSON
	if err := json.Unmarshal(settings, &data.Options); err != nil {
		return nil, err
	}
	var splits []dataset.Split
	for _, in := range run.Inputs {
		splits = append(splits, dataset.Split{File: in.Name, Size: in.Size})
	}
	input := newEvaluationSet(run)
	if err := input.add(data.All(ctx, splits)); err != nil {
		return nil, err
	}
	if !input.canBeInputOf(run) {
		return nil, errors.New("it has other rows")
	}
	return input, nil
}
