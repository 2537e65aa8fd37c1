package models_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

// A variant is a tiny model with other settings or an adapter, and its logits for the usual texts.
type variant struct {
	Name, Base, File string
	Settings         settings
	Logits           [][]float32
}

type settings = map[string]any

func (v variant) match(t *testing.T, uri string) []models.Output {
	t.Helper()
	_, want := cases(t, "bert")
	for i := range want {
		want[i].Logits = v.Logits[i]
	}
	return matchLogits(t, uri, want)
}

func copyOf(t *testing.T, folders ...string) string {
	t.Helper()
	copied := t.TempDir()
	for _, folder := range folders {
		fixture.Must(t, os.CopyFS(copied, os.DirFS(folder)))
	}
	return copied
}

func change(t *testing.T, folder, file string, changes settings) string {
	t.Helper()
	all := settings{}
	if data, err := os.ReadFile(filepath.Join(folder, file)); err == nil {
		fixture.Must(t, json.Unmarshal(data, &all))
	}
	maps.Copy(all, changes)
	data, err := json.Marshal(all)
	fixture.Must(t, err)
	fixture.Must(t, os.WriteFile(filepath.Join(folder, file), data, 0o644))
	return folder
}

func modelWith(t *testing.T, base, file string, changes settings) string {
	t.Helper()
	return change(t, copyOf(t, fixture.Model(base)), file, changes)
}

func TestSettingsThatChangeTheAnswerAreHonoured(t *testing.T) {
	for _, v := range fixture.Lines[variant](t, fixture.Path("testdata/variants/settings.jsonl")) {
		t.Run(v.Name, func(t *testing.T) { v.match(t, modelWith(t, v.Base, v.File, v.Settings)) })
	}
}

func TestTransformers5SendsAlbertNoTokenTypes(t *testing.T) {
	pair := models.Input{Context: "A cat sleeps.", Text: "It rests."}
	logits := func(uri string) []float32 { return classify(t, open(t, uri), pair)[0].Logits }
	newer := logits(modelWith(t, "albert", "config.json", settings{"transformers_version": "5.1.0"}))
	untyped := logits(modelWith(t, "albert", "tokenizer_config.json", settings{"model_input_names": []string{"input_ids"}}))
	if !slices.Equal(newer, untyped) || slices.Equal(newer, logits(fixture.Model("albert"))) {
		t.Error("the version makes no difference, or another")
	}
}

func TestLabelsMayBeNumbers(t *testing.T) {
	c := open(t, modelWith(t, "distilbert", "config.json", settings{"id2label": settings{"0": 0, "1": 1}}))
	if !slices.Equal(c.Labels(), []string{"0", "1"}) {
		t.Errorf("the labels are %q", c.Labels())
	}
}

// withTensors is the tiny BERT, with further tensors of one value.
func withTensors(t *testing.T, names ...string) string {
	t.Helper()
	folder := copyOf(t, fixture.Model("bert"))
	path := filepath.Join(folder, "model.safetensors")
	data, err := os.ReadFile(path)
	fixture.Must(t, err)
	end := 8 + binary.LittleEndian.Uint64(data)
	var header settings
	fixture.Must(t, json.Unmarshal(data[8:end], &header))
	values := data[end:]
	for _, name := range names {
		header[name] = settings{"dtype": "F32", "shape": []int{1}, "data_offsets": []int{len(values), len(values) + 4}}
		values = append(values, 0, 0, 0, 0)
	}
	text, err := json.Marshal(header)
	fixture.Must(t, err)
	fixture.Must(t, os.WriteFile(path, slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, values), 0o644))
	return folder
}

func TestWhatDrivelLacksIsRefusedByName(t *testing.T) {
	const tokenizer, config = "tokenizer_config.json", "config.json"
	adapterWith := func(changes settings) string {
		return change(t, copyOf(t, tinyAdapter("plain")), "adapter_config.json", changes)
	}
	for name, uri := range map[string]string{
		"BertJapaneseTokenizer":              modelWith(t, "bert", tokenizer, settings{"tokenizer_class": "BertJapaneseTokenizer"}),
		"BertweetTokenizer":                  modelWith(t, "roberta", config, settings{"tokenizer_class": "BertweetTokenizer"}),
		"tokenizer_config.json has an auto":  modelWith(t, "bert", tokenizer, settings{"auto_map": settings{"AutoTokenizer": []any{"own.Own", nil}}}),
		"auto_map":                           modelWith(t, "bert", config, settings{"auto_map": settings{"AutoModelForSequenceClassification": "own.Own"}}),
		"quantization_config":                modelWith(t, "bert", config, settings{"quantization_config": settings{"load_in_8bit": true}}),
		"rope_parameters of the type yarn":   modelWith(t, "modernbert", config, settings{"rope_scaling": settings{"type": "yarn", "factor": 2}}),
		"layer_types":                        modelWith(t, "modernbert", config, settings{"layer_types": []string{"full_attention"}}),
		`"llama"`:                            modelWith(t, "bert", config, settings{"model_type": "llama"}),
		"SetFit":                             fixture.Write(t, map[string]string{"model_head.pkl": ""}),
		"projection.bias, projection.weight": withTensors(t, "projection.weight", "projection.bias"),
		"use_dora":                           adapterWith(settings{"use_dora": true}),
		"pissa":                              adapterWith(settings{"init_lora_weights": "pissa"}),
		"IA3":                                adapterWith(settings{"peft_type": "IA3"}),
	} {
		_, err := models.OpenClassifier(t.Context(), models.Spec{URI: uri})
		fixture.Invalid(t, err, name, "py:FILE.py:NAME")
	}
	_, err := models.OpenClassifier(t.Context(), models.Spec{URI: fixture.Model("onnx-xlnet")})
	fixture.Invalid(t, err, fixture.Model("onnx-xlnet/model.onnx"))
}

func TestWhatPretrainingLeftIsHarmless(t *testing.T) {
	_, want := cases(t, "bert")
	matchLogits(t, withTensors(t, "cls.predictions.bias", "cls.seq_relationship.weight", "bert.embeddings.position_ids"), want)
	matchLogits(t, modelWith(t, "bert", "config.json", settings{"auto_map": settings{"AutoModelForMaskedLM": "own.Own"}}), want)
}

func tinyAdapter(name string) string { return fixture.Path("testdata/variants/" + name) }

func TestAdaptersMatchPEFT(t *testing.T) {
	var all []models.Output
	for _, v := range fixture.Lines[variant](t, tinyAdapter("adapters.jsonl")) {
		t.Run(v.Name, func(t *testing.T) { all = append(all, v.match(t, tinyAdapter(v.Name))...) })
	}
	sameBits(t, tinyAdapter("bits.txt"), all)
}

func TestAnAdapterAndItsBase(t *testing.T) {
	plain := fixture.Lines[variant](t, tinyAdapter("adapters.jsonl"))[0]
	from := func(base string, beside ...string) string {
		return change(t, copyOf(t, append(beside, tinyAdapter("plain"))...), "adapter_config.json", settings{"base_model_name_or_path": base})
	}
	resolve := func(uri string) (models.Spec, error) {
		return models.ResolveClassifier(t.Context(), models.Spec{URI: uri})
	}
	plain.match(t, from(fixture.Model("bert"), fixture.Model("bert")))

	_, err := resolve(from("/moved/away", fixture.Model("bert")))
	fixture.Invalid(t, err, "may be that base or the merged model", "base_model_name_or_path")
	_, err = resolve(from("/moved/away"))
	fixture.Invalid(t, err, "adapter", "/moved/away")
	_, err = resolve(from(fixture.Model("distilbert")))
	fixture.Invalid(t, err, "fits no tensor of its base")
	_, err = resolve(from(fixture.Model("bert-mlm")))
	fixture.Invalid(t, err, "pooler.dense.weight", "modules_to_save")

	base := copyOf(t, fixture.Model("bert"))
	pinned, err := resolve(from(base))
	fixture.Must(t, err)
	change(t, base, "config.json", settings{"layer_norm_eps": 0.1})
	models.Release()
	_, err = models.OpenClassifier(t.Context(), pinned)
	fixture.Invalid(t, err, "digest")
}

func TestARegressionHeadIsCutAtItsThreshold(t *testing.T) {
	inputs, want := cases(t, "modernbert-logit")
	folder := modelWith(t, "modernbert-logit", "config.json", settings{"problem_type": "regression"})
	_, err := models.OpenClassifier(t.Context(), models.Spec{URI: folder})
	fixture.Invalid(t, err, "regression head", "--threshold")

	const threshold = -0.25
	for _, spec := range []models.Spec{
		{URI: folder, Options: map[string]string{models.OptionThreshold: "-0.25"}},
		{URI: fixture.Model("modernbert-logit"), Options: map[string]string{models.OptionThreshold: "-0.25", models.OptionHead: "regression"}},
	} {
		c, err := models.OpenClassifier(t.Context(), spec)
		fixture.Must(t, err)
		for i, got := range classify(t, c, inputs...) {
			score := float64(want[i].Logits[0])
			label := "low"
			if score > threshold {
				label = "high"
			}
			if !cmp.Equal(*got.Score, score, near) || !cmp.Equal(float64(got.Logits[1]), score-threshold, near) || c.Labels()[got.Predicted()] != label {
				t.Errorf("%v gives %v, %v", score, *got.Score, got.Logits)
			}
			if got.Probabilities() != nil || got.Confidence(0) != nil {
				t.Error("it has probabilities")
			}
		}
	}
}

func TestAnAdaptersLabelsAreNamedByPosition(t *testing.T) {
	in := models.Input{Text: "A warm story."}
	named := openSpec(t, models.Spec{URI: tinyAdapter("plain"), Options: map[string]string{models.OptionLabelNames: "entailment,neutral,contradiction"}})
	if !slices.Equal(classify(t, named, in)[0].Logits, classify(t, open(t, tinyAdapter("plain")), in)[0].Logits) {
		t.Error("its outputs were put in the order of its base's names")
	}
}

func TestAnAdapterWithOneOutputMustBeToldItsHead(t *testing.T) {
	spec := models.Spec{URI: tinyAdapter("one-output"), Options: map[string]string{models.OptionThreshold: "0.5"}}
	_, err := models.OpenClassifier(t.Context(), spec)
	fixture.Invalid(t, err, "--head regression")
	spec.Options[models.OptionHead] = "regression"
	if classify(t, openSpec(t, spec), models.Input{Text: "A warm story."})[0].Score == nil {
		t.Error("it gives no score")
	}
}

func TestAHubThatFailsHidesNoAdapter(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := filepath.Base(r.URL.Path)
		data, err := os.ReadFile(filepath.Join(fixture.Model("bert"), name))
		w.Header().Set("X-Repo-Commit", strings.Repeat("1", 40))
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		switch {
		case name == "adapter_config.json":
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
		case err != nil:
			w.Header().Set("X-Error-Code", "EntryNotFound")
			w.WriteHeader(http.StatusNotFound)
		default:
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
		}
	}))
	defer server.Close()
	for name, value := range map[string]string{"HF_ENDPOINT": server.URL, "HF_HUB_CACHE": t.TempDir(), "HF_HUB_OFFLINE": ""} {
		t.Setenv(name, value)
	}
	if _, err := models.ResolveClassifier(t.Context(), models.Spec{URI: "org/adapted"}); err == nil || !strings.Contains(err.Error(), "adapter_config.json") {
		t.Errorf("got %v", err)
	}
}
