package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

func (b Bound) judge(run *review.Run, value *float64) Result {
	sign := map[bool]string{true: "≤", false: "≥"}[b.Most]
	return Result{
		Run: run.Location, Check: fmt.Sprintf("%s %s %v", b.Key, sign, b.Limit), Value: value,
		Passed: value != nil && (b.Most && *value <= b.Limit || !b.Most && *value >= b.Limit),
	}
}

// bound gives a result for each model of a transfer, one for another run, and none for a run that lacks the metric.
func (r Rules) bound(run *review.Run, b Bound, among int) (results []Result) {
	// An audit counts rows in both runs, but by label only in one.
	if run.Metric(b.Metric, "").Metric == "" || b.Label != "" && run.Command == "sensitivity" && strings.HasPrefix(b.Metric, "rows") && among > 1 {
		return nil
	}
	b.Key = own(run, b.Key)
	found := slices.DeleteFunc(slices.Clone(run.Summary), func(m schemas.Metric) bool {
		return m.Metric != b.Metric || *cmp.Or(m.Label, new("")) != b.Label
	})
	if len(found) == 0 {
		found = []schemas.Metric{{}}
	}
	for _, m := range found {
		result := b.judge(run, m.Value)
		result.Low, result.High, result.Detail = m.Low, m.High, terminal.Figure(m.Metric, m.Value)
		switch {
		case m.Value == nil:
			result.Detail = "it is null: no row gives it"
		case !metrics.IsCount(b.Metric) && m.N < r.MinRows:
			result.Passed, result.Detail = false, fmt.Sprintf("%s, but from only %d rows; --min-rows is %d", result.Detail, m.N, r.MinRows)
		case m.Low != nil:
			result.Detail += fmt.Sprintf(" (%s) in %d rows", terminal.Interval(m), m.N)
		}
		if m.Model != nil {
			result.Check += " on " + *m.Model
		}
		results = append(results, result)
	}
	return results
}
