package augment

import (
	"context"
	"encoding/json"
	"iter"
	"maps"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// exclude collects the evaluation rows. They include all of the run's input, unless that was the training set itself.
func (a *augmenter) exclude(ctx context.Context) error {
	own, err := a.ranOnTraining()
	switch {
	case err != nil:
		return err
	case !own && a.reduces():
		return fault.Invalid("%s was made by reduction on other data, and its texts would leak into training; run drivel rubbish on %s", a.Run, a.Train)
	case !own:
		progress.Notef(ctx, "%s is not a run on the training set, so its input counts as evaluation data, and it lends only its cues.", a.Run)
		a.excluded, a.searched = a.searched, nil
		if err := a.excludeUnsampled(ctx); err != nil && len(a.Exclude) == 0 {
			return fault.Invalid("%s holds only a sample of its input, which cannot be read now (%w); give the evaluation set with --exclude", a.Run, err)
		}
	}
	options := a.Data
	options.LabelColumn, options.LabelMap, options.NoLabels = "", nil, true
	for _, input := range a.Exclude {
		data, splits, err := dataset.OpenFor(ctx, input, options, a.labels)
		if err == nil {
			err = a.excludeAll(data.All(ctx, splits))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *augmenter) ranOnTraining() (bool, error) {
	var rows int64
	missing := maps.Clone(a.searched)
	for row, err := range a.train {
		if err != nil {
			return false, err
		}
		rows++
		delete(missing, key(row.Context, row.Text))
	}
	return rows == a.manifest.InputRows && len(missing) == 0, nil
}

// excludeUnsampled reads the run's input again, as the run did.
func (a *augmenter) excludeUnsampled(ctx context.Context) error {
	m := a.manifest
	if m.SelectedRows == m.InputRows {
		return nil
	}
	data := &dataset.Dataset{Folder: m.InputFolder}
	settings, _ := json.Marshal(m.Settings) // they came from JSON
	if err := json.Unmarshal(settings, &data.Options); err != nil {
		return err
	}
	var splits []dataset.Split
	for _, in := range m.Inputs {
		splits = append(splits, dataset.Split{File: in.Name, Size: in.Size})
	}
	return a.excludeAll(data.All(ctx, splits))
}

func (a *augmenter) excludeAll(rows iter.Seq2[schemas.Row, error]) error {
	for row, err := range rows {
		if err != nil {
			return err
		} else if row.Fault != "" && row.Text != "" { // the same text, well encoded, would not match it
			return fault.Invalid("evaluation row %d cannot be kept out of training: %s", row.RowIndex, row.Fault)
		}
		a.excluded[key(row.Context, row.Text)] = true
	}
	return nil
}
