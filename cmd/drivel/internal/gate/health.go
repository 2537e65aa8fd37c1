package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/review"
)

// health holds a run to the rules that apply whatever else is asked. Those that few runs come near are listed only if they miss.
func (r Rules) health(run *review.Run) []Result {
	done := workDone(run)
	errors := mostRows(run, "rows_error")
	rate := float64(errors) / float64(run.SelectedRows)
	detail := fmt.Sprintf("%d of %d rows", errors, run.SelectedRows)
	// A search for shortcuts puts only some rows to the model.
	if refused := run.Count("rows_refused"); refused > 0 {
		rate += (1 - rate) * float64(refused) / float64(run.Count("rows_read"))
		detail += fmt.Sprintf(", and %d of the %d that the model was asked about", refused, run.Count("rows_read"))
	}
	results := []Result{
		{Run: run.Location, Check: fmt.Sprintf("%s ≥ %d", run.Kind.Work.Title, r.MinRows), Passed: done >= r.MinRows, Detail: fmt.Sprint(done), Value: new(float64(done))},
		{
			Run: run.Location, Check: fmt.Sprintf("errors ≤ %v", r.MaxErrorRate), Passed: rate <= r.MaxErrorRate,
			Detail: detail, Value: &rate,
		},
	}
	for _, c := range coverages(run) {
		if share := float64(c.judged) / float64(c.all); share < r.MinJudgedRate {
			results = append(results, Result{
				Run: run.Location, Check: fmt.Sprintf("%s judged ≥ %v", c.what, r.MinJudgedRate), Value: &share,
				Detail: fmt.Sprintf("%d of %d; the rest %s", c.judged, c.all, c.otherwise),
			})
		}
	}
	results = append(results, failingLabels(run)...)
	if run.SuggestedLabelMap != "" {
		results = append(results, Result{Run: run.Location, Check: "the gold labels are in order", Detail: "they seem to need --label-map=" + run.SuggestedLabelMap})
	}
	return results
}

// failingLabels are those whose rows mostly ended in errors, which the overall rate may hide and no accuracy counts.
func failingLabels(run *review.Run) (misses []Result) {
	for _, m := range run.Summary {
		if m.Metric != "rows_error" || m.Label == nil {
			continue
		}
		if failed := *m.Value; failed >= tellingOthers && failed > float64(m.N)/2 {
			misses = append(misses, Result{Run: run.Location, Check: "errors spare most of " + *m.Label, Detail: fmt.Sprintf("%.0f of its %d rows failed", *m.Value, m.N)})
		}
	}
	return misses
}

// workDone is, for a run of several models, the least that any one did.
func workDone(run *review.Run) int64 {
	metric := run.Kind.Metric(run.Kind.Work.Metric)
	var done []int64
	for _, m := range run.Overall(metric.Name) {
		if metric.Estimator.IsCount() {
			done = append(done, int64(*m.Value))
		} else {
			done = append(done, m.N)
		}
	}
	if len(done) == 0 {
		return 0
	}
	return slices.Min(done)
}

// mostRows is the value of a count or, for a run of several models, the most that any one had.
func mostRows(run *review.Run, metric string) (n int64) {
	for _, m := range run.Overall(metric) {
		n = max(n, int64(*m.Value))
	}
	return n
}

// A coverage is how much of what a run set out to judge it did judge.
type coverage struct {
	what, otherwise string
	judged, all     int64
}

func coverages(run *review.Run) []coverage {
	judged := run.SelectedRows
	var fates []string
	for _, m := range run.Kind.Metrics {
		if m.Unjudged && mostRows(run, m.Name) > 0 {
			judged -= mostRows(run, m.Name)
			fates = append(fates, m.Title)
		}
	}
	all := []coverage{{"rows", "were " + strings.Join(fates, ", or "), judged, run.SelectedRows}}
	work := run.Kind.Work
	if skipped := run.Count(work.Skipped); skipped > 0 {
		done := workDone(run)
		all = append(all, coverage{work.Units, work.Why, done, done + skipped})
	}
	return all
}

// A run shows that its model gives one label to everything if it has so many rows, and so many of other gold labels.
const (
	tellingRows   = 30
	tellingOthers = 5
)

// oneLabel is a miss if the model gave one label to all rows, against their gold labels. It is nil otherwise.
func oneLabel(ctx context.Context, run *review.Run) (*Result, error) {
	given := map[string]int{}
	var label string
	var wrong int
	for p, err := range run.Predictions(ctx, false) {
		if err != nil {
			return nil, err
		}
		label = p.Predicted
		given[label]++
		if p.Gold != "" && p.Gold != p.Predicted {
			wrong++
		}
	}
	if len(given) != 1 || given[label] < tellingRows || wrong < tellingOthers {
		return nil, nil
	}
	detail := fmt.Sprintf("it gave %q to all %d rows, of which %d have another gold label", label, given[label], wrong)
	return &Result{Run: run.Location, Check: "the model tells labels apart", Detail: detail}, nil
}
