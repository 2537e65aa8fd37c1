// Package gate decides whether runs are good enough to release.
package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/suggest"
)

// A Bound is a threshold on a metric.
type Bound struct {
	review.Key
	Limit float64
	// Most makes Limit the largest value that passes, and not the smallest.
	Most bool
}

// Rules are what runs must meet. Start from Defaults.
type Rules struct {
	Bounds []Bound
	// FailOn is the least severity of a finding that misses. Against a baseline, only one that is new or clearly worse does.
	FailOn string
	// Accept has the keys of the findings that are intended.
	Accept []string
	// MinRows is the fewest rows that a metric may rest on.
	MinRows      int64
	MaxErrorRate float64
	// MinJudgedRate is the least share of its rows that a run must have judged.
	MinJudgedRate float64

	// Compare are the metrics to hold against a baseline, in place of the usual ones.
	Compare []review.Key
	// A metric is a miss if it is worse than the baseline's by more than Tolerance, with
	// this Confidence over all the metrics together.
	Tolerance, Confidence float64
	// LabelTolerance is the same for any figure of one label, or of one slice.
	LabelTolerance float64
	LabelMap       map[string]string
	// DefaultLabels are those that the user gave the gate.
	DefaultLabels []string
	// AllowMismatch compares runs of different data or settings, on the rows that they share.
	AllowMismatch bool
}

// Defaults only keep a broken run from passing.
func Defaults() Rules {
	return Rules{
		MinRows: 30, MaxErrorRate: review.MostErrorRate, MinJudgedRate: review.LeastJudgedRate,
		Tolerance: findings.UsualTolerance.Any, LabelTolerance: findings.UsualTolerance.Label, Confidence: 0.99,
	}
}

// Validate reports every bad field, by the name of its flag.
func (r Rules) Validate() error {
	var c fault.Checks
	c.RequireFlag("min-rows", r.MinRows >= 1, "is %d; it must be at least 1", r.MinRows)
	c.RequireFlag("max-error-rate", r.MaxErrorRate >= 0 && r.MaxErrorRate <= 1, "is %v; it must be from 0 to 1", r.MaxErrorRate)
	c.RequireFlag("tolerance", r.Tolerance >= 0 && r.Tolerance < 1, "is %v; it must be from 0 to under 1, where 0.01 is one point", r.Tolerance)
	c.RequireFlag("min-judged-rate", r.MinJudgedRate >= 0 && r.MinJudgedRate <= 1, "is %v; it must be from 0 to 1", r.MinJudgedRate)
	c.RequireFlag("label-tolerance", r.LabelTolerance >= 0 && r.LabelTolerance <= 1, "is %v; it must be from 0 to 1", r.LabelTolerance)
	c.RequireFlag("confidence", r.Confidence > 0 && r.Confidence < 1, "is %v; it must be between 0 and 1", r.Confidence)
	c.RequireFlag("fail-on", slices.Contains([]string{"", findings.High, findings.Medium, findings.Low}, r.FailOn), "is %q; it must be high, medium or low", r.FailOn)
	for _, b := range r.Bounds {
		if catalog.EstimatorOf(b.Metric).IsShare() {
			c.Require(b.Limit >= 0 && b.Limit <= 1, "%s lies from 0 to 1, so %v is no limit for it; write %[2]v%% for a percentage", b.Metric, b.Limit)
		}
	}
	return c.Err()
}

// A Result is one check.
type Result struct {
	Run    string `json:"run"`
	Check  string `json:"check"`
	Passed bool   `json:"passed"`
	// Key is that of the finding which it is about, if any.
	Key string `json:"key,omitempty"`
	// Detail gives the figures in words.
	Detail string `json:"detail"`
	// Cases tell of those of a test that miss, and MoreCases counts any that they leave out.
	Cases     []string `json:"cases,omitempty"`
	MoreCases int64    `json:"more_cases,omitempty"`
	// Low and High bound Value or, where there is a Baseline, Value less that.
	Value    *float64 `json:"value"`
	Baseline *float64 `json:"baseline,omitempty"`
	Low      *float64 `json:"low,omitempty"`
	High     *float64 `json:"high,omitempty"`
}

// Check holds runs to the rules and, if there are baselines, each to its counterpart among those.
func (r Rules) Check(ctx context.Context, runs, baselines []*review.Run) (Outcome, error) {
	o := Outcome{Changes: []review.Changes{}}
	if len(runs) == 0 {
		return o, nil
	}
	for _, b := range r.Bounds {
		if err := checkKnown(runs, b.Key, len(baselines) > 0); err != nil {
			return o, err
		}
	}
	for _, run := range runs {
		// A summary is of no worth beside a table that is damaged.
		if err := run.CheckWhole(ctx); err != nil {
			return o, err
		}
		hold := r.holdSample
		if run.Kind.HasCases() {
			hold = r.holdCases
		}
		if err := hold(ctx, run, baselineOf(review.SetOf(run, runs), baselines), &o); err != nil {
			return o, err
		}
		for _, b := range r.Bounds {
			results, err := r.bound(ctx, run, b, runs)
			if err != nil {
				return o, err
			}
			o.Results = append(o.Results, results...)
		}
	}
	if len(baselines) > 0 {
		if err := r.againstBaselines(ctx, runs, baselines, &o); err != nil {
			return o, err
		}
	}
	return o, r.checkSets(ctx, runs, baselines, &o)
}

// driftMetric is in no summary, since it takes two runs.
const driftMetric = "drift"

// checkKnown is an error unless some run has the metric and the label.
func checkKnown(runs []*review.Run, key review.Key, baseline bool) error {
	var names, all []string
	for _, run := range runs {
		for _, m := range run.Summary {
			if !slices.Contains(names, m.Metric) {
				names = append(names, m.Metric)
			}
		}
		all = append(all, run.Labels...)
		hasDrift := baseline && run.CanDrift()
		if hasDrift && !slices.Contains(names, driftMetric) {
			names = append(names, driftMetric)
		}
	}
	switch {
	case !slices.Contains(names, key.Metric) && key.Metric == driftMetric:
		return fault.Invalid("drift needs a sensitivity run and a --baseline")
	case !slices.Contains(names, key.Metric):
		return fault.Invalid("there is no metric %q here; the metrics are %s%s", key.Metric, strings.Join(names, ", "), suggest.Ending(key.Metric, names))
	case key.Label != "" && key.Metric == driftMetric:
		return fault.Invalid("drift is over all labels")
	case key.Label != "" && labels.Index(all, key.Label) < 0:
		return fault.Invalid("there is no label %q; the model's labels are %q%s", key.Label, runs[0].Labels, suggest.Ending(key.Label, all))
	}
	return nil
}

func focusOf(ctx context.Context, run *review.Run) ([]string, error) {
	facts, err := run.Facts(ctx)
	if err != nil {
		return nil, err
	}
	return facts.Focus(), nil
}

// complete spells a key's label as the run does. A metric that needs one and was given none is of the one in focus.
func complete(run *review.Run, key review.Key, focus []string) (review.Key, error) {
	if i := labels.Index(run.Labels, key.Label); i >= 0 {
		key.Label = run.Labels[i]
	}
	metric := run.Kind.Metric(key.Metric)
	switch hasOverall := run.Metric(key.Metric, "").Metric != ""; {
	case key.Label != "" && metric.IsDerived && !metric.IsOfALabel:
		return key, fault.Invalid("%s is over all labels", key.Metric)
	case key.Label != "" || hasOverall || !metric.IsOfALabel:
	case len(focus) == 1:
		key.Label = focus[0]
	default:
		return key, fault.Invalid("%s is of one label; name it, as in %[1]s:%s", key.Metric, run.Labels[0])
	}
	return key, nil
}
