package models_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

type expected struct {
	models.Input
	Logits []float32
}

func open(tb testing.TB, uri string) models.Classifier {
	tb.Helper()
	c, err := models.OpenClassifier(tb.Context(), models.Spec{URI: uri})
	fixture.Must(tb, err)
	return c
}

func classify(tb interface{ Fatal(...any) }, c models.Classifier, inputs ...models.Input) []models.Output {
	outputs, err := c.Classify(context.Background(), inputs)
	if err != nil {
		tb.Fatal(err)
	}
	return outputs
}

func cases(t *testing.T, name string) (inputs []models.Input, all []expected) {
	t.Helper()
	all = fixture.Lines[expected](t, fixture.Model(name+"/expected.jsonl"))
	for _, c := range all {
		inputs = append(inputs, c.Input)
	}
	return inputs, all
}

var tiny = []string{"bert", "distilbert", "roberta", "albert", "deberta", "modernbert"}

func TestLogitsNeverDependOnTheBatch(t *testing.T) {
	for _, name := range tiny {
		inputs, _ := cases(t, name)
		c, alone := open(t, fixture.Model(name)), map[models.Input]models.Output{}
		for _, in := range inputs {
			alone[in] = classify(t, c, in)[0]
		}
		fixture.Property(t, func(t *rapid.T) {
			batch := rapid.SliceOfN(rapid.SampledFrom(inputs), 1, 20).Draw(t, "batch")
			for i, got := range classify(t, c, batch...) {
				if diff := cmp.Diff(alone[batch[i]], got); diff != "" {
					t.Fatalf("%s: %s", name, diff)
				}
			}
		})
	}
}

func TestUnreadIsWhatCannotMatter(t *testing.T) {
	c, text := open(t, fixture.Model("distilbert")), strings.Repeat("a ", 100)
	long := classify(t, c, models.Input{Text: text})[0]
	// 62 tokens fit between [CLS] and [SEP].
	if want := 38 * len("a "); long.Unread != want || !long.Truncated {
		t.Fatalf("got %+v, want %d bytes unread", long, want)
	}
	if cut := classify(t, c, models.Input{Text: text[:len(text)-long.Unread]})[0]; !cmp.Equal(cut, models.Output{Logits: long.Logits}) {
		t.Errorf("the part that was read gives %+v", cut)
	}
	if pair := classify(t, c, models.Input{Context: text, Text: "film"})[0]; pair.Unread != 0 || !pair.Truncated {
		t.Errorf("a long context gives %+v", pair)
	}
}

// altered copies a tiny model and changes one of its files; to nothing, if old is empty.
func altered(t *testing.T, name, file, old, replacement string) string {
	t.Helper()
	folder := t.TempDir()
	fixture.Must(t, os.CopyFS(folder, os.DirFS(fixture.Model(name))))
	path := filepath.Join(folder, file)
	data, err := os.ReadFile(path)
	fixture.Must(t, errors.Join(err, os.Remove(path)))
	if old != "" {
		if !strings.Contains(string(data), old) {
			t.Fatalf("%s has no %q", file, old)
		}
		fixture.Must(t, os.WriteFile(path, []byte(strings.Replace(string(data), old, replacement, 1)), 0o644))
	}
	return folder
}

func TestUnusableModels(t *testing.T) {
	config := func(old, replacement string) string { return altered(t, "bert", "config.json", old, replacement) }
	cut := altered(t, "bert", "expected.jsonl", "", "")
	fixture.Must(t, os.Truncate(filepath.Join(cut, "model.safetensors"), 30_000))
	for uri, want := range map[string]string{
		"./nowhere":                          "no such folder",
		"ftp://host/model":                   "no back end reads ftp://",
		fixture.Model("bert/config.json"):    "give the folder",
		fixture.Model("distilbert-mlm"):      "DistilBertForMaskedLM, with no trained sequence-classification head",
		cut:                                  "model.safetensors is cut short",
		config("", ""):                       "no config.json",
		config(`"bert"`, `"gpt2"`):           `its architecture is "gpt2"; the engine runs`,
		config("ForSequence", "ForToken"):    "no trained sequence-classification head",
		config(`"entailment"`, `"neutral"`):  "all different",
		config(`"2": "neutral"`, `"1": "x"`): "names 2 labels, but its head has 3",

		config(`"intermediate_size": 40`, `"intermediate_size": 4000000000`): "model.safetensors: tensor bert.encoder.layer.0.intermediate.dense.weight has the shape [40 24]",
		config(`"num_hidden_layers": 2`, `"num_hidden_layers": 200`):         "model.safetensors lacks the tensor bert.encoder.layer.2.",
		config(`"num_hidden_layers": 2`, `"num_hidden_layers": 2000000000`):  "the limits are",
		config(`"num_hidden_layers": 2`, `"num_hidden_layers": 1`):           "has the tensor bert.encoder.layer.1.",
		config(`"vocab_size": 600`, `"vocab_size": 900`):                     "or a file is cut short",
		config(`"vocab_size": 600`, `"vocab_size": 100`):                     "from different models",

		altered(t, "bert", "model.safetensors", "", ""):                                   "no model.safetensors",
		altered(t, "distilbert-mlm", "config.json", "MaskedLM", "SequenceClassification"): "no trained sequence-classification head",
	} {
		_, err := models.ResolveClassifier(t.Context(), models.Spec{URI: uri})
		fixture.Invalid(t, err, want)
	}
}

func TestATrainersFolder(t *testing.T) {
	folder := t.TempDir()
	step := filepath.Join(folder, "checkpoint-500")
	fixture.Must(t, os.CopyFS(step, os.DirFS(fixture.Model("bert"))))
	for _, name := range []string{"tokenizer.json", "tokenizer_config.json"} {
		fixture.Must(t, os.Rename(filepath.Join(step, name), filepath.Join(folder, name)))
	}
	_, err := models.ResolveClassifier(t.Context(), models.Spec{URI: folder})
	fixture.Invalid(t, err, "give one of them: checkpoint-500")
	_, want := cases(t, "bert")
	matchLogits(t, step, want)
}

func TestResolvePinsTheFiles(t *testing.T) {
	resolve := func(uri string) models.Spec {
		spec, err := models.ResolveClassifier(t.Context(), models.Spec{URI: uri})
		fixture.Must(t, err)
		return spec
	}
	original := resolve(fixture.Model("bert"))
	if moved := resolve(altered(t, "bert", "expected.jsonl", "", "")); moved.Digest != original.Digest {
		t.Error("a file that the model does not use changed its digest")
	}
	original.URI = altered(t, "bert", "config.json", `"neutral"`, `"other"`)
	_, err := models.OpenClassifier(t.Context(), original)
	fixture.Invalid(t, err, "but the run was started with")
}

// scripted answers with whatever logits its text spells.
type scripted struct{}

func (scripted) Labels() []string { return []string{"no", "yes"} }

func (scripted) Classify(_ context.Context, inputs []models.Input) (outputs []models.Output, _ error) {
	for _, in := range inputs {
		logits, ok := map[string][]float32{"fine": {0, 1}, "nan": {0, float32(math.NaN())}, "short": {1}}[in.Text]
		if ok {
			outputs = append(outputs, models.Output{Logits: logits})
		}
	}
	return outputs, nil
}

func init() {
	models.RegisterClassifier("scripted", func(context.Context, models.Spec) (models.Classifier, error) { return scripted{}, nil })
}

func TestABackEndIsHeldToTheContract(t *testing.T) {
	c := open(t, "scripted://")
	if got := classify(t, c, models.Input{Text: "nan"}, models.Input{Text: "fine"}); got[0].Err == nil || got[1].Err != nil {
		t.Errorf("got %v", got)
	}
	for _, text := range []string{"short", "missing"} {
		if _, err := c.Classify(t.Context(), []models.Input{{Text: text}}); err == nil {
			t.Errorf("a %s answer passed", text)
		}
	}
}
