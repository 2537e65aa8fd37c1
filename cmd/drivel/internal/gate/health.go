package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
)

// leastWorkRate is the least share of its sentences or insertions that a run must have judged. It is low, since a long text has many that no model reads.
const leastWorkRate = 0.1

// holdSample checks that a run over a sample is not broken. The baseline may be nil.
func (r Rules) holdSample(ctx context.Context, run *review.Run, baseline review.Set, o *Outcome) error {
	useless, err := oneLabel(ctx, run, baseline)
	o.Results = slices.Concat(o.Results, r.against(run, baseline.Of(run.Kind)).health(run), useless)
	return err
}

// health holds a run to the rules that apply whatever else is asked. Those that few runs come near are listed only if they miss.
func (r Rules) health(run *review.Run) []Result {
	done := workDone(run)
	errorRate, errorCount := run.Errors()
	results := []Result{
		{Run: run.Location, Check: fmt.Sprintf("%s ≥ %d", run.Kind.Work.Title, r.MinRows), Passed: done >= r.MinRows, Detail: fmt.Sprint(done), Value: new(float64(done))},
		{Run: run.Location, Check: fmt.Sprintf("errors ≤ %v", r.MaxErrorRate), Passed: errorRate <= r.MaxErrorRate, Detail: errorCount, Value: &errorRate},
	}
	if rate, count := run.Judged(); rate < r.MinJudgedRate {
		results = append(results, Result{Run: run.Location, Check: fmt.Sprintf("rows judged ≥ %v", r.MinJudgedRate), Value: &rate, Detail: count})
	}
	work := run.Kind.Work
	skipped, least := run.Count(work.Skipped), min(leastWorkRate, r.MinJudgedRate)
	if rate := float64(done) / float64(done+skipped); skipped > 0 && rate < least {
		detail := fmt.Sprintf("%d of %d; the rest %s", done, done+skipped, work.Why)
		results = append(results, Result{Run: run.Location, Check: fmt.Sprintf("%s judged ≥ %v", work.Units, least), Value: &rate, Detail: detail})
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
		if failed := *m.Value; failed >= catalog.TellingOthers && failed > float64(m.N)/2 {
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

// oneLabel is a miss if the model gave one label to all rows, against their gold labels. It is none if that very model did so in the baseline, which may be nil.
func oneLabel(ctx context.Context, run *review.Run, baseline review.Set) ([]Result, error) {
	one, err := refutedLabel(ctx, run)
	if one == nil {
		return nil, err
	}
	// An audit may have a job that its baseline lacks.
	if baseline != nil && unchanged(run, cmp.Or(baseline.Of(run.Kind), baseline.Main())) {
		if before, err := refutedLabel(ctx, cmp.Or(baseline.Of(run.Kind), baseline.Main())); before != nil || err != nil {
			return nil, err
		}
	}
	detail := fmt.Sprintf("it gave %q to all %d rows, of which %d have another gold label", one.Label, one.Rows, one.Others)
	return []Result{{Run: run.Location, Check: "the model tells labels apart", Detail: detail}}, nil
}

func refutedLabel(ctx context.Context, run *review.Run) (*catalog.OneLabel, error) {
	counted, err := run.Evidence(ctx)
	if err != nil {
		return nil, err
	}
	if one := catalog.OneLabelIn(counted); one != nil && one.Others > 0 {
		return one, nil
	}
	return nil, nil
}
