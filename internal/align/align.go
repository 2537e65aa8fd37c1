// Package align lines a classifier up with a dataset where their names cannot, by asking it about some of the first rows.
package align

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// An Aligner changes its Model and its Data until they agree.
type Aligner struct {
	Model  models.Spec
	Data   *dataset.Dataset
	Splits []dataset.Split
	// Rows stand in for Data, if that is nil. Their labels have the model's names.
	Rows []schemas.Row
	// Calls counts the texts that it has asked about.
	Calls int64
}

// firstRows reads some that have a text. A failure ends them, and is left for the whole reading to report.
func (a *Aligner) firstRows(ctx context.Context, data *dataset.Dataset) (rows []schemas.Row) {
	const mostRows, mostBytes = 20_000, 32 << 20
	var read, size int
	for row, err := range data.All(progress.Watch(progress.CollectWarnings(ctx), nil), a.Splits) {
		read++
		size += len(row.Text) + len(row.Context)
		if err != nil || read > mostRows || size > mostBytes {
			break
		}
		if row.Fault == "" && strings.TrimSpace(row.Text) != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// An answered row has the model's output.
type answered struct {
	schemas.Row
	models.Output
}

// ask puts at most so many rows to the model, as evenly as it can from each label, and gives those that it answers.
func (a *Aligner) ask(ctx context.Context, model models.Classifier, rows []schemas.Row, most int) (all []answered, _ error) {
	byLabel := map[string][]schemas.Row{}
	for _, row := range rows {
		byLabel[row.Label] = append(byLabel[row.Label], row)
	}
	// So many values are no labels.
	if len(byLabel) > most {
		byLabel = map[string][]schemas.Row{"": rows}
	}
	var drawn []schemas.Row
	var inputs []models.Input
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		some := byLabel[label]
		count := min(len(some), most/len(byLabel))
		for i := range count {
			row := some[i*len(some)/count]
			drawn = append(drawn, row)
			inputs = append(inputs, models.Input{Context: row.Context, Text: row.Text})
		}
	}
	a.Calls += int64(len(inputs))
	outputs, err := score.Inputs(ctx, model, inputs, func(int) {})
	for i, o := range outputs {
		if o.Err == nil {
			all = append(all, answered{drawn[i], o})
		}
	}
	return all, err
}
