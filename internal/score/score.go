// Package score puts rows to a classifier and accounts for those that it cannot answer.
package score

import (
	"context"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// A Result is a row's account and, if its status is ok, the model's answer.
type Result struct {
	schemas.Example
	models.Output
}

// Rows classifies rows, and tells finished of each few as they are done.
func Rows(ctx context.Context, model models.Classifier, rows []schemas.Row, finished func(rows int)) ([]Result, error) {
	results := make([]Result, len(rows))
	var asked []int
	for i, row := range rows {
		if results[i].Example = account(row); results[i].Status == schemas.StatusOK {
			asked = append(asked, i)
		}
	}
	finished(len(rows) - len(asked))
	// Two calls in flight keep the cores busy through the tail of each.
	calls := slices.Collect(slices.Chunk(asked, 32*pool.Size()))
	return results, pool.Spread(ctx, len(calls), 2, func(ctx context.Context, n int) error {
		inputs := make([]models.Input, len(calls[n]))
		for j, i := range calls[n] {
			inputs[j] = models.Input{Context: rows[i].Context, Text: rows[i].Text}
		}
		outputs, err := model.Classify(ctx, inputs)
		if err != nil {
			return err
		}
		for j, i := range calls[n] {
			if results[i].Output = outputs[j]; outputs[j].Err != nil {
				results[i].Status, results[i].Reason = schemas.StatusError, new(outputs[j].Err.Error())
			}
		}
		finished(len(inputs))
		return nil
	})
}

func account(row schemas.Row) schemas.Example {
	e := schemas.Example{
		Source: row.Source, Status: schemas.StatusOK,
		Text: &row.Text, Context: OrNull(row.Context), Label: OrNull(row.Label),
	}
	if row.Fault != "" {
		e.Status, e.Reason, e.Text = schemas.StatusError, &row.Fault, OrNull(row.Text)
	} else if strings.TrimSpace(row.Text) == "" {
		e.Status, e.Reason = schemas.StatusEmpty, new("the text is empty")
	}
	return e
}

// OrNull is nil for the empty string.
func OrNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
