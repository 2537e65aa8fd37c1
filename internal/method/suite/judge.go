package suite

import (
	"cmp"
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// Inputs are what the model is asked: the text, and then any edit of it.
func (c Case) Inputs() []models.Input {
	switch {
	case c.Check == "":
		return nil
	case c.Edited == "":
		return []models.Input{{Context: c.Context, Text: c.Text}}
	}
	return []models.Input{{Context: c.Context, Text: c.Text}, {Context: c.Context, Text: c.Edited}}
}

// Judge gives a row of the table for each row, and counts the model's calls.
func (l Layout) Judge(ctx context.Context, model models.Classifier, rows []schemas.Row) (judged []schemas.SuiteCase, calls int, _ error) {
	var cases []Case
	var inputs []models.Input
	for i, row := range rows {
		cases = append(cases, l.CaseOf(row))
		inputs = append(inputs, cases[i].Inputs()...)
	}
	outputs, err := score.Inputs(ctx, model, inputs, func(int) {})
	if err != nil {
		return nil, 0, err
	}
	for i, c := range cases {
		result, asked := l.unjudged(rows[i], c), len(c.Inputs())
		if asked == 0 {
			result.Status = schemas.StatusEmpty
			result.Reason = new("it expects nothing")
		} else {
			c.judge(&result, outputs[0], outputs[asked-1], model.Labels())
		}
		judged = append(judged, result)
		outputs = outputs[asked:]
	}
	return judged, len(inputs), nil
}

// judge takes the answers to the text and to its edit, which are the same if it has none.
func (c Case) judge(r *schemas.SuiteCase, before, after models.Output, labels []string) {
	if err := cmp.Or(before.Err, after.Err); err != nil {
		r.Status = schemas.StatusError
		r.Reason = new(err.Error())
		r.Passed = new(false)
		return
	}
	was, is := before.Predicted(), after.Predicted()
	r.Predicted, r.Confidence, r.Score = &labels[is], after.Confidence(is), after.Score
	if c.Edited != "" {
		r.OriginalPredicted, r.OriginalConfidence, r.OriginalScore = &labels[was], before.Confidence(was), before.Score
	}
	var shift float64
	if named := slices.Index(labels, c.Label); named >= 0 && c.Edited != "" {
		shift = after.Chances()[named] - before.Chances()[named]
		r.Shift = &shift
	}

	var expected string
	var passed bool
	switch c.Check {
	case schemas.CheckLabel:
		expected, passed = c.Label, labels[is] == c.Label
	case schemas.CheckNotLabel:
		expected, passed = "not "+c.Label, labels[is] != c.Label
	case schemas.CheckSameLabel:
		expected, passed = labels[was], is == was
	case schemas.CheckNotLessLikely:
		expected, passed = c.Label+" no less likely", shift >= -c.Tolerance
	case schemas.CheckNotMoreLikely:
		expected, passed = c.Label+" no more likely", shift <= c.Tolerance
	}
	r.Expected, r.Passed = &expected, &passed
}
