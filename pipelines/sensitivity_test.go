package pipelines

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

func fakeSensitivity() SensitivityParams {
	p := SensitivityDefaults()
	p.MLM = modeltest.MaskFiller{Words: []string{"good", "Good", "bad", "cafe", "long"}}.Spec()
	p.Index.MinCount, p.Bandit.Steps, p.Bandit.Budget = 1, 500, 300
	return p
}

func rank(t *testing.T, job Job, p SensitivityParams) ([]schemas.Word, []schemas.Perturbation) {
	t.Helper()
	_, err := Sensitivity(t.Context(), job, p)
	fixture.Must(t, err)
	return rowsOf[schemas.Word](t, job, "words"), rowsOf[schemas.Perturbation](t, job, "perturbations")
}

func metricsOf(t *testing.T, job Job) map[string]float64 {
	t.Helper()
	all := map[string]float64{}
	for _, m := range rowsOf[schemas.Metric](t, job, "summary") {
		if m.Label == nil && m.Value != nil {
			all[m.Metric] = *m.Value
		}
	}
	return all
}

// editsOf spells each perturbation, with a ! after a flip.
func editsOf(rows []schemas.Perturbation) (all []string) {
	for _, r := range rows {
		all = append(all, r.Text[:r.StartByte]+r.Replacement+r.Text[r.EndByte:]+map[bool]string{true: "!"}[r.Flipped])
	}
	return all
}

func TestExhaustiveSensitivity(t *testing.T) {
	job, p := newJob(t, map[string]string{"a.csv": `premise,hypothesis,label
,"[MASK] a GOOD, good",unknown
great,“Café” x 4k @you,
,,x
one,too,many,fields
,the the the the unread,
`}), fakeSensitivity()
	short := lexicon
	short.MaxWords = 4
	job.Model, p.Bandit.Exhaustive = short.Spec(), true
	words, rows := rank(t, job, p)
	want := []string{
		"[MASK] a BAD, good!", "[MASK] a CAFE, good", "[MASK] a LONG, good",
		"“Good” x 4k @you", "“Bad” x 4k @you", "“Long” x 4k @you",
	}
	if diff := cmp.Diff(want, editsOf(rows)); diff != "" {
		t.Fatal(diff)
	}
	if r := rows[0]; r.Word != "good" || r.Original != "GOOD" || r.MLMProbability != 0.125 || r.OriginalPredicted != "positive" || *rows[3].Context != "great" {
		t.Errorf("got %+v", rows)
	}
	if w := words[0]; w.Word != "good" || w.Occurrences != 2 || w.Sentences != 1 || *w.FlipRate != 1.0/3 || w.Calls != 5 {
		t.Errorf("the first word is %+v", w)
	}
	if w := words[2]; w.Word != "unread" || w.SentencesSkipped != 1 || w.FlipRate != nil || w.Sensitivity != nil {
		t.Errorf("the last word is %+v", w)
	}
	if m := metricsOf(t, job); m["rows"] != 5 || m["rows_empty"] != 1 || m["rows_error"] != 1 || m["pulls"] != 500 || math.Abs(m["flip_rate"]-1.0/6) > 1e-12 {
		t.Errorf("the summary is %v", m)
	}
}

func TestWhichWordsAreArms(t *testing.T) {
	const text = "Not the New  York of Acme's C++ fans, 好 #metoo acmes"
	for want, change := range map[string]func(*SensitivityParams){
		"acme's acmes fans metoo new not york 好":   func(*SensitivityParams) {},
		"acme's acmes metoo new not of the york 好": func(p *SensitivityParams) { p.Words.StopWords = []string{"FANS"} },
		"#metoo acme c++ new york the": func(p *SensitivityParams) {
			p.Words.Only = []string{"ACME", "acme", "new york", "the", "C++", "#MeToo", "fan", "new yo"}
		},
		"acme's acmes": func(p *SensitivityParams) { p.Index.MaxWords = 2 },
		"":             func(p *SensitivityParams) { p.Index.MinCount = 2 },
	} {
		p := fakeSensitivity()
		p.Bandit.Budget = 20
		change(&p)
		words, _ := rank(t, newJob(t, map[string]string{"a.txt": text}), p)
		var got []string
		for _, w := range words {
			got = append(got, w.Word)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASampleIsOfDistinctTextsWhereverTheyLie(t *testing.T) {
	sample := func(seed uint64, files map[string]string) (texts []string) {
		job, p := newJob(t, files), fakeSensitivity()
		job.Seed, p.Words.Only, p.Index.MaxSentences, p.Bandit.Exhaustive = seed, []string{"film"}, 5, true
		_, rows := rank(t, job, p)
		for _, r := range rows {
			texts = append(texts, r.Text)
		}
		return slices.Compact(slices.Sorted(slices.Values(texts)))
	}
	whole := map[string]string{"a.csv": reviews(0, 40)}
	want := sample(1, whole)
	if got := sample(1, map[string]string{"a.csv": reviews(20, 20), "b.csv": reviews(0, 30)}); len(got) != 5 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if slices.Equal(sample(2, whole), want) {
		t.Error("another seed drew the same sample")
	}
}

func TestABudgetedRunResumesAndPaysOnce(t *testing.T) {
	model, spec := newSpy(t)
	calm, p := newJob(t, map[string]string{"a.csv": reviews(0, 30)}), fakeSensitivity()
	calm.Model = spec
	words, rows := rank(t, calm, p)
	m, asked := metricsOf(t, calm), len(model.asked)
	// The classifier's calls, and the masked LM's one for each sentence.
	if calls := float64(asked) + m["sentences_tried"]; calls != m["model_calls"] || calls > 300 || calls < 290 || words[0].Word != "good" {
		t.Errorf("%v calls; the summary is %v, and the first word %+v", calls, m, words[0])
	}
	if !slices.IsSortedFunc(rows, func(a, b schemas.Perturbation) int { return int(a.RowIndex - b.RowIndex) }) {
		t.Error("perturbations are out of order")
	}

	job := calm
	job.Output, model.asked = t.TempDir(), nil
	model.hook = func(string) (_, fatal error) {
		if len(model.asked) > asked*3/4 {
			return nil, errors.New("the model is down")
		}
		return nil, nil
	}
	if _, err := Sensitivity(t.Context(), job, p); fmt.Sprint(err) != "the model is down" {
		t.Fatalf("got %v", err)
	}
	model.asked, model.hook = nil, func(string) (_, _ error) { return nil, nil }
	rank(t, job, p)
	sameFiles(t, contents(t, calm.Output), contents(t, job.Output))
	if len(model.asked) > asked/2 {
		t.Errorf("the last quarter of %d calls took %d", asked, len(model.asked))
	}
}

func TestSensitivityInAnotherProcess(t *testing.T) {
	here, there, p := tinyJob(t), tinyJob(t), fakeSensitivity()
	p.MLM, there.Runner.Environment = models.Spec{URI: fixture.Model("distilbert-mlm")}, workerProcess(t)
	words, _ := rank(t, here, p)
	rank(t, there, p)
	sameFiles(t, contents(t, here.Output), contents(t, there.Output))
	if last := words[len(words)-1]; last.Pulls != 0 || last.FlipRate != nil {
		t.Errorf("a word out of the budget's reach is %+v", last)
	}
}

func TestBadSensitivityJobs(t *testing.T) {
	for want, change := range map[string]func(*SensitivityParams){
		"one round needs at least 4":     func(p *SensitivityParams) { p.Bandit.Budget = 3 },
		"with no trained masked-LM head": func(p *SensitivityParams) { p.MLM = models.Spec{URI: fixture.Model("distilbert")} },
		"holds no word":                  func(p *SensitivityParams) { p.Words.Only = []string{"@acme"} },
		"--policy":                       func(p *SensitivityParams) { p.Bandit.Policy = "greedy" },
	} {
		p := fakeSensitivity()
		change(&p)
		_, err := Sensitivity(t.Context(), tinyJob(t), p)
		fixture.Invalid(t, err, want)
	}
}

// likeness finds that a text entails another unless only the second has "bad", or only the first "long".
type likeness struct{}

func (likeness) Labels() []string { return []string{"other", "ENTAILMENT"} }

func (likeness) Classify(_ context.Context, inputs []models.Input) (outputs []models.Output, _ error) {
	for _, in := range inputs {
		z := float32(1)
		if strings.Contains(in.Text, "bad") || strings.Contains(in.Context, "long") {
			z = -1
		}
		outputs = append(outputs, models.Output{Logits: []float32{0, z}})
	}
	return outputs, nil
}

func init() {
	models.RegisterClassifier("likeness", func(context.Context, models.Spec) (models.Classifier, error) { return likeness{}, nil })
}

func TestAJudgeNeedsEntailmentBothWays(t *testing.T) {
	job, p := newJob(t, map[string]string{"a.txt": "so great"}), fakeSensitivity()
	p.Judge, p.Bandit.Exhaustive = models.Spec{URI: "likeness://"}, true
	_, rows := rank(t, job, p)
	got := map[string]*bool{}
	for _, r := range rows {
		got[r.Replacement] = r.MeaningKept
	}
	if diff := cmp.Diff(map[string]*bool{"good": nil, "bad": new(false), "long": new(false), "cafe": new(true)}, got); diff != "" {
		t.Error(diff)
	}
	if rate := metricsOf(t, job)["meaning_kept_rate"]; rate != 1.0/3 {
		t.Errorf("the rate is %v", rate)
	}
	p.Judge = lexicon.Spec()
	_, err := Sensitivity(t.Context(), job, p)
	fixture.Invalid(t, err, "give an NLI model")
}

func TestInt8ReportsOnlyWhatFP32Says(t *testing.T) {
	var screened, flips int
	// Texts cross the first threshold, and lie on both sides of the margin from the second.
	for _, threshold := range []string{"0.12", "0.75"} {
		exact, rough, p := tinyJob(t), tinyJob(t), fakeSensitivity()
		options := map[string]string{models.OptionTargetLabel: "neutral", models.OptionThreshold: threshold}
		exact.Model = models.Spec{URI: fixture.Model("deberta"), Precision: "fp32", Options: options}
		rough.Model, p.Bandit.Exhaustive = models.Spec{URI: exact.Model.URI, Precision: "int8", Options: options}, true
		_, want := rank(t, exact, p)
		_, got := rank(t, rough, p)
		for i := range got {
			if want[i].Run = got[i].Run; got[i].Flipped {
				flips++
			} else if got[i].Confidence == nil {
				want[i].Confidence, screened = nil, screened+1
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	if screened == 0 || flips == 0 {
		t.Errorf("%d were screened and %d flipped", screened, flips)
	}
}
