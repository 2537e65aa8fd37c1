package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

func (b Bound) judge(run *review.Run, value *float64) Result {
	sign := "≥"
	passed := value != nil && *value >= b.Limit
	if b.Most {
		sign = "≤"
		passed = value != nil && *value <= b.Limit
	}
	return Result{Run: run.Location, Check: fmt.Sprintf("%s %s %v", b.Key, sign, b.Limit), Value: value, Passed: passed}
}

// bound gives a result for each model of a transfer, one for another run, and none for a run that does not give the metric.
func (r Rules) bound(ctx context.Context, run *review.Run, b Bound, among []*review.Run) (results []Result, _ error) {
	if review.SetOf(run, among).Giving(b.Metric) != run {
		return nil, nil
	}
	focus, err := focusOf(ctx, run)
	if err != nil {
		return nil, err
	}
	if b.Key, err = complete(run, b.Key, focus); err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(run.Summary), func(m schemas.Metric) bool {
		return m.Metric != b.Metric || optional.Value(m.Label) != b.Label
	})
	if len(found) == 0 {
		found = []schemas.Metric{{}}
	}
	for _, m := range found {
		result := b.judge(run, m.Value)
		result.Low = m.Low
		result.High = m.High
		result.Detail = terminal.Figure(m.Metric, m.Value)
		switch {
		case m.Value == nil:
			result.Detail = "it is null: no row gives it"
		case run.Kind.HasCases():
		case !run.Kind.Metric(b.Metric).Estimator.IsCount() && m.N < r.MinRows:
			result.Passed = false
			result.Detail = fmt.Sprintf("%s, but from only %d rows; --min-rows is %d", result.Detail, m.N, r.MinRows)
		case m.Low != nil:
			result.Detail += fmt.Sprintf(" (%s) in %d rows", terminal.Interval(m), m.N)
		}
		if m.Model != nil {
			result.Check += " on " + *m.Model
		}
		results = append(results, result)
	}
	return results, nil
}
