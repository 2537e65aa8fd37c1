package models_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/models"
)

type options = map[string]string

func TestAThresholdMovesTheLabelAndNotTheProbability(t *testing.T) {
	softmax := func(i int) func([]float32) float64 { return func(z []float32) float64 { return fmath.Softmax(z)[i] } }
	sigmoid := func(z []float32) float64 { return 1 / (1 + math.Exp(-float64(z[0]))) }
	for _, c := range []struct {
		model, target string
		labels        []string
		probability   func(logits []float32) float64
	}{
		{"modernbert-logit", "spam", []string{"not spam", "spam"}, sigmoid},
		{"electra", "spam", []string{"not spam", "spam"}, sigmoid},
		{"bert", "entailment", []string{"not entailment", "entailment"}, softmax(1)},
		{"distilbert", "NEGATIVE", []string{"NEGATIVE", "POSITIVE"}, softmax(0)},
		{"distilbert", "POSITIVE", []string{"NEGATIVE", "POSITIVE"}, softmax(1)},
	} {
		inputs, want := cases(t, c.model)
		p, target := c.probability(want[0].Logits), slices.Index(c.labels, c.target)
		for threshold, predicted := range map[float64]bool{0.99 * p: true, p + 0.01*(1-p): false} {
			spec := models.Spec{URI: fixture.Model(c.model), Options: options{"target_label": c.target, "threshold": fmt.Sprint(threshold)}}
			model, err := models.OpenClassifier(t.Context(), spec)
			fixture.Must(t, err)
			got := classify(t, model, inputs[0])[0]
			if !slices.Equal(model.Labels(), c.labels) || (got.Predicted() == target) != predicted || math.Abs(fmath.Softmax(got.Logits)[target]-p) > 1e-5 {
				t.Errorf("%s at %v: %q, %+v; want the probability %v", c.model, threshold, model.Labels(), got, p)
			}
		}
	}
}

func TestHeadsThatNeedTelling(t *testing.T) {
	for want, spec := range map[string]models.Spec{
		`each of ["spam" "toxic"] on its own`: {URI: fixture.Model("electra")},
		`--target-label is "rude"`:            {URI: fixture.Model("electra"), Options: options{"target_label": "rude"}},
		"--threshold is 2":                    {URI: fixture.Model("modernbert-logit"), Options: options{"threshold": "2"}},
		"--threshold needs --target-label":    {URI: fixture.Model("bert"), Options: options{"threshold": "0.9"}},
		"gives 1 names":                       {URI: fixture.Model("roberta"), Options: options{"label_names": "a"}},
		"regression head":                     {URI: altered(t, "electra", "config.json", "multi_label_classification", "regression")},
		"export the model to ONNX":            {URI: fixture.Model("bert"), Options: options{"device": "cuda"}},
	} {
		_, err := models.ResolveClassifier(t.Context(), spec)
		fixture.Invalid(t, err, want)
	}
	named, err := models.OpenClassifier(t.Context(), models.Spec{URI: fixture.Model("roberta"), Options: options{"label_names": "bad, good"}})
	if fixture.Must(t, err); !slices.Equal(named.Labels(), []string{"bad", "good"}) || open(t, fixture.Model("roberta")).Labels()[1] != "LABEL_1" {
		t.Errorf("the labels are %q", named.Labels())
	}
}

// wrapper is a user's multi-label back end, built on another model.
type wrapper struct{ models.Classifier }

func (wrapper) Profile() models.Profile { return models.Profile{Sigmoid: true} }

func init() {
	models.RegisterClassifier("wrapper", func(ctx context.Context, _ models.Spec) (models.Classifier, error) {
		inner, err := models.OpenClassifier(ctx, models.Spec{URI: fixture.Model("bert")})
		return wrapper{inner}, err
	})
}

func TestABackEndMayWrapAModelAndHaveSigmoids(t *testing.T) {
	model, err := models.OpenClassifier(t.Context(), models.Spec{URI: "wrapper://", Options: options{"target_label": "neutral"}})
	fixture.Must(t, err)
	inputs, want := cases(t, "bert")
	if got := classify(t, model, inputs[0])[0].Logits; !cmp.Equal(got, []float32{0, want[0].Logits[2]}, near) {
		t.Errorf("got %v", got)
	}
}

func TestAModelsOwnNamesOnlyReorder(t *testing.T) {
	spec := models.Spec{URI: fixture.Model("bert"), Options: options{"label_names": "Neutral,contradiction,entailment"}}
	model, err := models.OpenClassifier(t.Context(), spec)
	fixture.Must(t, err)
	inputs, want := cases(t, "bert")
	if z := want[0].Logits; !cmp.Equal(classify(t, model, inputs[0])[0].Logits, []float32{z[2], z[0], z[1]}, near) {
		t.Error("the logits did not follow their names")
	}
	spec.Options["label_names"] = "neutral,b,c"
	_, err = models.OpenClassifier(t.Context(), spec)
	fixture.Invalid(t, err, "the name of another")
}

// wary has a threshold of its own, so it says ham though spam is likelier.
type wary struct{}

func (wary) Labels() []string { return []string{"ham", "spam"} }

func (wary) Classify(context.Context, []models.Input) ([]models.Output, error) {
	return []models.Output{{Logits: []float32{0, 1}, Cutoff: 2}}, nil
}

func init() {
	models.RegisterClassifier("wary", func(context.Context, models.Spec) (models.Classifier, error) { return wary{}, nil })
}

func TestABackEndsOwnThresholdSurvivesReordering(t *testing.T) {
	for _, c := range []struct {
		options options
		want    string
	}{
		{nil, "ham"}, {options{"label_names": "spam,ham"}, "ham"}, {options{"target_label": "spam"}, "ham"},
		{options{"label_names": "spam,ham", "target_label": "spam", "threshold": "0.7"}, "spam"}, // its probability is 0.73
		{options{"label_names": "spam,ham", "target_label": "spam", "threshold": "0.8"}, "ham"},
	} {
		model, err := models.OpenClassifier(t.Context(), models.Spec{URI: "wary://", Options: c.options})
		fixture.Must(t, err)
		if got := model.Labels()[classify(t, model, models.Input{Text: "a"})[0].Predicted()]; got != c.want {
			t.Errorf("with %v it says %s", c.options, got)
		}
	}
}
