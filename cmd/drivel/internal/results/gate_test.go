package results_test

import (
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/cmd/drivel/internal/gate"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/overview"
	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines"
)

func wantMisses(t *testing.T, rules gate.Rules, runs, baselines []*review.Run, want ...string) []gate.Result {
	t.Helper()
	outcome, err := rules.Check(t.Context(), runs, baselines)
	fixture.Must(t, err)
	results := outcome.Results
	var missed []string
	for _, r := range results {
		if !r.Passed {
			missed = append(missed, strings.Fields(r.Check)[0])
		}
	}
	if diff := cmp.Diff(want, missed); diff != "" {
		t.Errorf("%s%+v", diff, results)
	}
	return results
}

func TestACurePassesAndItsUndoingFails(t *testing.T) {
	input := reviews(t, 0, 200, "")
	before, after := rubbish(t, pipelines.Job{Input: input, Model: naive}), rubbish(t, pipelines.Job{Input: input, Model: cured})
	rules := gate.Defaults()
	wantMisses(t, rules, after, before)
	wantMisses(t, rules, before, after, "rubbish_auroc", "confident_rubbish_rate")
	rules.Compare = []review.Key{{Metric: "accuracy"}, {Metric: "confidence", Label: "POSITIVE"}}
	wantMisses(t, rules, before, after, "confidence:positive")
	rules.Tolerance = 0.9
	wantMisses(t, rules, before, after)
}

// Less confidence is better on rubbish, and worse on real text.
func TestAMetricHasTheDirectionOfItsOwnJob(t *testing.T) {
	input := reviews(t, 0, 200, "")
	sure := predictions(t, pipelines.Job{Input: input, Model: plain(nil), Output: t.TempDir()})
	unsure := predictions(t, pipelines.Job{Input: input, Model: plain(map[string]float32{"great": 1, "awful": -1}), Output: t.TempDir()})
	rules := gate.Defaults()
	rules.Compare = []review.Key{{Metric: "confidence"}}
	wantMisses(t, rules, sure, unsure)
	wantMisses(t, rules, unsure, sure, "confidence")
}

func TestF1IsHeldAgainstABaseline(t *testing.T) {
	input := reviews(t, 0, 200, "")
	labelled := func(model models.Spec) []*review.Run {
		job := pipelines.Job{Input: input, Model: model, Output: t.TempDir()}
		_, err := pipelines.Predict(t.Context(), job)
		fixture.Must(t, err)
		runs, _, err := results.Find(t.Context(), job.Output)
		fixture.Must(t, err)
		return runs
	}
	sound, oneSided := labelled(plain(nil)), labelled(plain(map[string]float32{"great": -9}))
	rules := gate.Defaults()
	rules.Compare = []review.Key{{Metric: "macro_f1"}, {Metric: "f1", Label: "positive"}}
	wantMisses(t, rules, sound, sound)
	wantMisses(t, rules, oneSided, sound, "macro_f1", "f1:positive")
}

func TestTheDecisionAgreesWithTheGate(t *testing.T) {
	input := reviews(t, 0, 200, tail)
	audits := map[string][]*review.Run{}
	for name, model := range map[string]models.Spec{"greeted": greeted, "misled": misled, "naive": naive, "cured": cured} {
		audits[name] = named(t, name, input, model)
	}
	outcomes := map[bool]int{}
	for before, was := range audits {
		for after, now := range audits {
			if before == after {
				continue
			}
			checked, err := gate.Defaults().Check(t.Context(), now, was)
			fixture.Must(t, err)
			isMissed := slices.ContainsFunc(checked.Results, func(r gate.Result) bool { return !r.Passed })
			outcomes[isMissed]++
			want := map[bool]string{true: "Do not replace " + before, false: "It is no worse than " + before}[isMissed]
			if got := overview.Decide(t.Context(), slices.Concat(was, now), nil, "You can ship it."); !strings.HasPrefix(got, want) {
				t.Errorf("from %s to %s: %s", before, after, got)
			}
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the gate always says the same: %v", outcomes)
	}
}

func TestNoiseDoesNotFailAModel(t *testing.T) {
	job := pipelines.Job{Input: reviews(t, 0, 300, ""), Model: lexicon(0.5), Sample: 80}
	baseline, moved := rubbish(t, job), 0.0
	for job.Seed = 1; job.Seed <= 20; job.Seed++ {
		for _, r := range wantMisses(t, gate.Defaults(), rubbish(t, job), baseline)[2:] {
			moved = max(moved, optional.Value(r.Baseline)-optional.Value(r.Value))
		}
	}
	if moved < 0.03 {
		t.Errorf("no seed was worse by over %v, so there was no noise to withstand", moved)
	}
}

func TestUnlikeRunsAreNotComparedSilently(t *testing.T) {
	byID := dataset.Options{IDColumn: "id"}
	job, rules := pipelines.Job{Input: reviews(t, 0, 100, ""), Data: byID, Model: naive}, gate.Defaults()
	baseline, grown := rubbish(t, job), rubbish(t, pipelines.Job{Input: reviews(t, 40, 100, "!"), Data: byID, Model: naive})
	_, err := rules.Check(t.Context(), grown, baseline)
	fixture.Invalid(t, err, "different data")
	_, err = rules.Check(t.Context(), audit(t, job)[:1], baseline)
	fixture.Invalid(t, err, "--max-queries-per-row")

	job.Input, job.Model = reviews(t, 0, 100, ""), lexicon(1.5) // a copy, and other names for the labels
	job.Model.Options[models.OptionLabelNames] = "no,yes"
	renamed := rubbish(t, job)
	_, err = rules.Check(t.Context(), renamed, baseline)
	fixture.Invalid(t, err, "--label-map")
	rules.LabelMap, rules.Compare = map[string]string{"no": "negative", "yes": "positive"}, []review.Key{{Metric: "accuracy", Label: "yes"}}
	if r := wantMisses(t, rules, renamed, baseline)[2]; *r.Value != *r.Baseline {
		t.Errorf("got %+v", r)
	}

	rules.AllowMismatch, rules.Compare = true, nil
	if r := wantMisses(t, rules, grown, baseline)[2]; *r.Value != *r.Baseline || !strings.Contains(r.Detail, "60 rows paired") {
		t.Errorf("got %+v", r)
	}
	wantMisses(t, rules, rubbish(t, pipelines.Job{Input: reviews(t, 500, 100, ""), Data: byID, Model: naive}), baseline, "accuracy", "rubbish_auroc", "confident_rubbish_rate")
}

func TestABrokenRunNeverPasses(t *testing.T) {
	input := reviews(t, 0, 60, "")
	fixture.Must(t, os.WriteFile(filepath.Join(input, "torn.csv"), []byte("id,text,label\na,b,0,extra\n"), 0o644))
	runs, rules := rubbish(t, pipelines.Job{Input: input, Model: naive}), gate.Defaults()
	rules.Bounds = []gate.Bound{{Key: review.Key{Metric: "similarity"}, Limit: 1, Most: true}, {Key: review.Key{Metric: "confidence", Label: "negative"}}}
	rules.MinRows = 45
	wantMisses(t, rules, runs, nil, "errors", "similarity", "confidence:negative")

	swapped := pipelines.Job{Input: reviews(t, 0, 60, ""), Model: naive, Data: dataset.Options{LabelMap: map[string]string{"0": "1", "1": "0"}}}
	rules.Bounds, rules.MinRows = nil, 1
	wantMisses(t, rules, rubbish(t, swapped), nil, "the")

	part := filepath.Join(runs[0].Location, "rubbish", "part-00000.parquet")
	fixture.Must(t, os.Truncate(part, 0))
	_, err := rules.Check(t.Context(), runs, nil)
	fixture.Invalid(t, err, "table rubbish")
	fixture.Must(t, os.Remove(part))
	_, _, err = results.Find(t.Context(), runs[0].Location)
	fixture.Invalid(t, err, "damaged")
}

func TestADefaultLabelIsLeftOut(t *testing.T) {
	// All nonsense is surely negative, and none of it positive.
	weights := map[string]float32{"good": 2, "great": 4, "bad": -2, "awful": -4}
	for _, word := range pipelines.RubbishDefaults().Substitutes {
		weights[word] = -3
	}
	runs, rules := rubbish(t, pipelines.Job{Input: reviews(t, 0, 120, ""), Model: modeltest.Classifier{Weights: weights}.Spec()}), gate.Defaults()
	rules.Bounds = []gate.Bound{{Key: review.Key{Metric: "rubbish_auroc"}, Limit: 1}, {Key: review.Key{Metric: "confident_rubbish_rate"}, Most: true}}
	wantMisses(t, rules, runs, nil, "rubbish_auroc", "confident_rubbish_rate")
	accuracy := *runs[0].Metric("accuracy", "").Value
	fixture.Must(t, review.SetDefaults(t.Context(), runs, []string{"Negative"}, nil))
	wantMisses(t, rules, runs, nil)
	if *runs[0].Metric("accuracy", "").Value != accuracy || *runs[0].Metric("confident_rubbish_rate", "negative").Value != 1 {
		t.Error("accuracy, or the default label's own figures, have changed")
	}
}

func TestDrift(t *testing.T) {
	input := reviews(t, 0, 200, "")
	// Without film, the second model's label is always negative.
	hangs := modeltest.Classifier{Weights: map[string]float32{"film": 20, "the": -10}}.Spec()
	before, after := audit(t, pipelines.Job{Input: input, Model: naive})[1], audit(t, pipelines.Job{Input: input, Model: hangs})[1]
	d, err := review.DriftOf(t.Context(), after, before)
	fixture.Must(t, err)
	var want float64
	for bin, n := range d.Words {
		p, q := (float64(n)+0.5)/12, (float64(d.BaselineWords[bin])+0.5)/12 // seven words, and half a word in each of ten bins
		want += p * math.Log(p/q)
	}
	if math.Abs(d.KL-want) > 1e-12 || want == 0 || d.Words[0] != 6 || d.Words[9] != 1 || len(d.Risen) != 1 || d.Risen[0].Word != "film" {
		t.Errorf("got %+v, want a divergence of %v", d, want)
	}
}

func TestLabelsStayTextInMarkdownAndJUnit(t *testing.T) {
	const label = "a|b `c` <i>&\n[x](y)"
	results := []gate.Result{{Run: "run", Check: label, Detail: label}}
	var markdown, junit strings.Builder
	fixture.Must(t, gate.Outcome{Results: results}.WriteMarkdown(&markdown))
	if want := "| a\\|b \\`c\\` \\<i\\>\\& \\[x\\](y) |"; strings.Count(markdown.String(), "\n") != 5 || !strings.Contains(markdown.String(), want) {
		t.Errorf("got %s", &markdown)
	}
	var read struct {
		Case struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	fixture.Must(t, gate.Outcome{Results: results}.WriteJUnit(&junit))
	if fixture.Must(t, xml.Unmarshal([]byte(junit.String()), &read)); read.Case.Name != label || read.Case.Failure == nil {
		t.Errorf("got %s", &junit)
	}
}
