package models_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
)

// inPython is the model named model in some source.
func inPython(tb testing.TB, source string) models.Spec {
	tb.Helper()
	folder := fixture.Write(tb, map[string]string{"own.py": source})
	return models.Spec{URI: "py:" + filepath.Join(folder, "own.py") + ":model", Python: models.PythonOptions{Interpreter: fixture.Interpreter(tb, "json")}}
}

func openSpec(tb testing.TB, spec models.Spec) models.Classifier {
	tb.Helper()
	c, err := models.OpenClassifier(tb.Context(), spec)
	fixture.Must(tb, err)
	return c
}

func textsOf(texts ...string) (inputs []models.Input) {
	for _, text := range texts {
		inputs = append(inputs, models.Input{Text: text})
	}
	return inputs
}

// byLength gives a text of n characters a probability of n in 1,000. It first runs one more statement on it.
func byLength(statement string) string {
	return fmt.Sprintf(`
import os, signal, sys, time
print("loading")
def one(text):
    %s
    return {"short": 1 - len(text) / 1000, "long": len(text) / 1000}
def model(texts):
    return [one(text) for text in texts]
`, statement)
}

func wantLength(t *testing.T, o models.Output, text string) {
	t.Helper()
	if o.Err != nil || math.Abs(1000*o.Probabilities()[0]-float64(len([]rune(text)))) > 1e-3 {
		t.Errorf("%q gets %+v", text, o)
	}
}

func TestPythonGetsEachTextAsItIsWhateverItPrints(t *testing.T) {
	spec := inPython(t, byLength(`print(text); os.write(1, b"[1]\n"); print("x" * 5000, file=sys.stderr); assert not sys.stdin.read()`))
	spec.Python.Workers = 3
	texts := []string{"two\nlines\r\n", "中文 😀", "nul\x00", `"); import os; ("`, "\u2028"}
	for i := range 700 {
		texts = append(texts, strings.Repeat("a", i+1))
	}
	for i, o := range classify(t, openSpec(t, spec), textsOf(texts...)...) {
		wantLength(t, o, texts[i])
	}
}

func TestOneTextThatBreaksPythonIsOnlyItsOwnError(t *testing.T) {
	for reason, statement := range map[string]string{
		"ValueError: no":    `raise ValueError("no")`,
		"the score nan":     `return {"short": float("nan"), "long": 0}`,
		"its labels are":    `return {"other": 1}`,
		"do not sum to 1":   `return {"short": 0.9, "long": 0.8}`,
		"no probability":    `return {"short": 7, "long": -3}`,
		"only the label":    `return "long"`,
		"segmentation":      `os.kill(os.getpid(), signal.SIGSEGV)`,
		"exit status 3":     `sys.exit(3)`,
		"gave no answer in": `time.sleep(600)`,
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			spec := inPython(t, byLength(`if text == "bad": `+statement))
			spec.Python.Timeout = 2 * time.Second
			spec.Options = options{"head": "softmax"}
			texts := []string{"fine", "bad", "also fine"}
			got := classify(t, openSpec(t, spec), textsOf(texts...)...)
			wantLength(t, got[0], texts[0])
			wantLength(t, got[2], texts[2])
			if got[1].Err == nil || !strings.Contains(got[1].Err.Error(), reason) {
				t.Errorf("got %v", got[1].Err)
			}
		})
	}
}

func TestACrashThatPassesCostsNoRow(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "crashed")
	c := openSpec(t, inPython(t, byLength(fmt.Sprintf(`if text == "once" and not os.path.exists(%q): open(%[1]q, "w"); os._exit(1)`, marker))))
	wantLength(t, classify(t, c, textsOf("once")...)[0], "once")
	if _, err := os.Stat(marker); err != nil {
		t.Error("it never crashed")
	}
}

func TestAModelThatComesToCrashOnAnyTextStopsTheRun(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "broken")
	c := openSpec(t, inPython(t, byLength(fmt.Sprintf(`if os.path.exists(%q): print("out of memory"); os._exit(1)`, marker))))
	fixture.Must(t, os.WriteFile(marker, nil, 0o644))
	if _, err := c.Classify(t.Context(), textsOf("fine")); err == nil || !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("got %v", err)
	}
}

func TestWhatCannotBeLoadedInPython(t *testing.T) {
	for source, phrases := range map[string][]string{
		"import not_installed":           {"Traceback", "own.py\", line 1", "No module named 'not_installed'"},
		"def (":                          {"SyntaxError"},
		"import sys; sys.exit(4)":        {"SystemExit"},
		"import os; os._exit(4)":         {"being imported", "exit status 4"},
		"other = 1":                      {"has no model; it has other"},
		"model = 3":                      {"it is a int", "predict_proba"},
		"def model(texts): return 1 / 0": {"ZeroDivisionError", "in model"},
		"def model(texts): return [{'label': '1', 'score': 0.5} for t in texts]": {"only its top label"},
		"def model(texts): return []":                                            {"0 answers to 1 texts"},
		"def model(texts): return [{t: 1} for t in texts]":                       {"every label each time"},
		"def model(texts): return [len(t) for t in texts]":                       {"--threshold"},
		"def model(texts): return [{'a': 1} for t in texts]":                     {"scores only"},
	} {
		_, err := models.OpenClassifier(t.Context(), inPython(t, source))
		fixture.Invalid(t, err, phrases...)
	}
}

func TestMistakesInNamingAModelInPython(t *testing.T) {
	ran := filepath.Join(t.TempDir(), "ran")
	folder := fixture.Write(t, map[string]string{"model.pkl": "cos\nmkdir\n(V" + ran + "\ntR.", "own.py": ""})
	for phrase, spec := range map[string]models.Spec{
		"model = joblib.load(": {URI: folder + "/model.pkl"},
		"only if you ask":      {URI: "py:" + folder + "/model.pkl:model"},
		"as py:FILE.py:NAME":   {URI: folder + "/own.py:model"},
		"give py:FILE.py:NAME": {URI: "py:" + folder + "/own.py"},
		"no file":              {URI: "py:absent.py:model"},
		"--python is":          {URI: "py:" + folder + "/own.py:model", Python: models.PythonOptions{Interpreter: "/no/python"}},
		"only for a model":     {URI: fixture.Model("bert"), Python: models.PythonOptions{Workers: 2}},
	} {
		_, err := models.OpenClassifier(t.Context(), spec)
		fixture.Invalid(t, err, phrase)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the pickle was loaded")
	}
}

func TestEachKindOfPythonModel(t *testing.T) {
	const pipeline = `
from types import SimpleNamespace as Some
class Pipeline:
    task, tokenizer = "text-classification", Some(pad_token=None)
    model = Some(config=Some(id2label={0: "spam", 1: "ham"}, problem_type=None, pad_token_id=None))
    def __call__(self, items, **settings):
        assert all(isinstance(item, str) or item == {"text": "first", "text_pair": "second"} for item in items)
        return [[{"label": "ham", "score": 0.75}, {"label": "spam", "score": 0.25}] for _ in items]
model = Pipeline()`
	const estimator = `
class Estimator:
    classes_ = ["spam", "ham"]
    def predict_proba(self, texts):
        return [[0.25, 0.75] for _ in texts]
model = Estimator()`
	const onlyPairs = `
def model(pairs):
    return [{"ham": 0.75, "spam": 0.25} for first, second in pairs]`
	for source, labels := range map[string][]string{pipeline: {"spam", "ham"}, estimator: {"spam", "ham"}, onlyPairs: {"ham", "spam"}} {
		c := openSpec(t, inPython(t, source))
		o := classify(t, c, models.Input{Context: "first", Text: "second"})[0]
		if o.Err != nil || !slices.Equal(c.Labels(), labels) || math.Abs(o.Probabilities()[slices.Index(labels, "ham")]-0.75) > 1e-6 {
			t.Errorf("%s\ngives %q and %+v", source, c.Labels(), o)
		}
		if hasOrder := source != onlyPairs; models.ProfileOf(c).Unnumbered == hasOrder {
			t.Errorf("%s\nis wrong about its order", source)
		}
	}

	// A training script's own functions are pickled as those of __main__.
	openSpec(t, inPython(t, `
import pickle
def encode(texts):
    return [{"ham": 0.75, "spam": 0.25} for _ in texts]
model = pickle.loads(b"c__main__\nencode\n.")`))

	scorer := inPython(t, "def model(texts): return [len(text) for text in texts]")
	scorer.Options = map[string]string{models.OptionThreshold: "3"}
	got := classify(t, openSpec(t, scorer), textsOf("ab", "abcd")...)
	if *got[1].Score != 4 || got[0].Predicted() != 0 || got[1].Predicted() != 1 {
		t.Errorf("a score gives %+v", got)
	}
}

func TestAPythonModelIsPinnedByItsFiles(t *testing.T) {
	spec := inPython(t, byLength("pass"))
	weights := fixture.Write(t, map[string]string{"deep/weights": "1"})
	spec.Python.Files = []string{weights}
	var digests []string
	for _, path := range []string{filepath.Join(weights, "deep/weights"), spec.PythonFile(), ""} {
		pinned, err := models.ResolveClassifier(t.Context(), spec)
		fixture.Must(t, err)
		if slices.Contains(digests, pinned.Digest) {
			t.Errorf("change %d made no difference", len(digests))
		}
		digests = append(digests, pinned.Digest)
		if path != "" {
			fixture.Must(t, os.WriteFile(path, []byte(byLength("1")), 0o644))
		}
	}
}

func TestARestartNeverLoadsOtherFiles(t *testing.T) {
	weights := filepath.Join(fixture.Write(t, map[string]string{"weights": "old"}), "weights")
	spec := inPython(t, byLength(fmt.Sprintf(`if text == "retrain": open(%q, "w").close(); os._exit(1)`, weights)))
	spec.Python.Files = []string{weights}
	_, err := openSpec(t, spec).Classify(t.Context(), textsOf("retrain"))
	fixture.Invalid(t, err, "digest")
}

func TestAModelThatRunsOutOfMemoryIsRestarted(t *testing.T) {
	c := openSpec(t, inPython(t, "asked = []"+byLength(`asked.append(text); assert len(asked) <= 300 or len(text) < 100, "no memory"`)))
	for range 5 {
		texts := slices.Repeat([]string{"fine", strings.Repeat("long", 50)}, 50)
		for i, o := range classify(t, c, textsOf(texts...)...) {
			wantLength(t, o, texts[i])
		}
	}
}

func TestEachHangIsToldAndManyStopTheRun(t *testing.T) {
	t.Parallel()
	spec := inPython(t, byLength(`if text.isupper(): time.sleep(600)`))
	spec.Python.Timeout = 500 * time.Millisecond
	var notes notebook
	_, err := openSpec(t, spec).Classify(progress.Watch(t.Context(), &notes), textsOf("A", "B", "C", "D", "E", "F", "G", "H"))
	fixture.Invalid(t, err, "hung on 5 texts", "--python-timeout")
	if told := strings.Count(notes.String(), "The model hangs on"); told != 5 {
		t.Errorf("it told of %d:\n%s", told, &notes)
	}
}

// A notebook watches a model that has one worker.
type notebook struct {
	progress.Watcher
	strings.Builder
}

func (n *notebook) Note(line string) { n.WriteString(line + "\n") }

func TestThreeTextsDoNotMakeAModelSingleLabel(t *testing.T) {
	spec := inPython(t, `def model(texts): return [{"a": 0.9, "b": 0.8 if text == "both" else 0.1} for text in texts]`)
	spec.Options = options{"target_label": "b"}
	_, err := openSpec(t, spec).Classify(t.Context(), textsOf("both"))
	fixture.Invalid(t, err, "--head sigmoid")
	spec.Options["head"] = "sigmoid"
	model := openSpec(t, spec)
	if o := classify(t, model, textsOf("both")...)[0]; model.Labels()[o.Predicted()] != "b" || o.Probabilities()[1] != 0.8 {
		t.Errorf("got %+v", o)
	}
}

// A forest's or a neighbours' probabilities are often the very threshold.
func TestTheTargetMustBeStrictlyAboveAnyThreshold(t *testing.T) {
	for _, classes := range []string{`["a", "b"]`, `["b", "a"]`, `["a", "b", "c"]`} {
		spec := inPython(t, `
class Model:
    classes_ = `+classes+`
    def predict(self, texts):
        return ["b" for _ in texts]
    def predict_proba(self, texts):
        shares = [float(text) if text[0].isdigit() else 0.5 for text in texts]
        return [[{"a": p, "b": 1 - p, "c": 0.0}[name] for name in self.classes_] for p in shares]
model = Model()`)
		for _, threshold := range []float64{0, 0.1, 0.3, 0.5, 0.7, 1} {
			spec.Options = options{"target_label": "a", "threshold": fmt.Sprint(threshold)}
			model := openSpec(t, spec)
			for _, p := range []float64{threshold, math.Nextafter(threshold, 1), math.Nextafter(threshold, 0)} {
				o := classify(t, model, textsOf(fmt.Sprint(p))...)[0]
				if isTarget := model.Labels()[o.Predicted()] == "a"; isTarget != (p > threshold) || o.Margin(o.Predicted()) < 0 {
					t.Errorf("%s at %v: %v gives %+v", classes, threshold, p, o)
				}
			}
			models.Release()
		}
	}
}
