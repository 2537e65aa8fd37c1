package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

func tableOf[T any](s shell, run, name string) (rows []T) {
	s.t.Helper()
	for row, err := range table.Read[T](s.t.Context(), s.path(run), name) {
		fixture.Must(s.t, err)
		rows = append(rows, row)
	}
	return rows
}

// auditsToItsReport also puts the audit through the commands that read one.
func (s shell) auditsToItsReport(model string, phrases ...string) {
	s.t.Helper()
	s.exits(0, "audit r.csv --no-labels --budget 3000 --output a"+tinyMLM+" --model "+model, append(phrases, "a/report.html")...)
	s.exits(0, "check a --baseline a --min-rows 1 --allow-mismatch")
	s.exits(0, "transfer a --output t --model "+strings.Replace(model, " --paths 1", "", 1))
	s.exits(0, "drift a --baseline a")
	s.exits(0, "report a t --output both.html")
}

func (s shell) withSklearn(strength string) (positive []float64) {
	s.t.Helper()
	fixture.Interpreter(s.t, "sklearn")
	fixture.Must(s.t, json.Unmarshal(fixture.Python(s.t, "train_sklearn.py", s.path("model.joblib"), strength), &positive))
	recipe, err := os.ReadFile(fixture.Path("examples/python/from_sklearn.py"))
	fixture.Must(s.t, err)
	s.write("own.py", string(recipe))
	return positive
}

func python(t *testing.T) string { return " --python " + fixture.Interpreter(t, "json") }

func (s shell) withRegressionHead() {
	s.copyModel("modernbert-logit", "scorer")
	s.write("scorer/config.json", strings.Replace(s.read("scorer/config.json"), "{", `{"problem_type": "regression",`, 1))
}

func TestEachKindOfModelIsAudited(t *testing.T) {
	for name, model := range map[string]string{
		"fastText":    fixture.Path("testdata/fasttext/hs.ftz"),
		"one-vs-all":  fixture.Path("testdata/fasttext/ova.bin") + " --target-label food",
		"adapter":     fixture.Path("testdata/variants/new-head"),
		"multi-label": "models/electra --target-label toxic",
	} {
		t.Run(name, func(t *testing.T) { withSamples(t).auditsToItsReport(model) })
	}
	t.Run("scikit-learn", func(t *testing.T) {
		s := withSamples(t)
		want := s.withSklearn("100")
		s.auditsToItsReport("py:own.py:model --model-file model.joblib"+python(t), "--model-file model.joblib")
		for i, p := range tableOf[schemas.Prediction](s, "a/predict", "predictions") {
			if math.Abs(p.Probabilities[1]-want[i]) > 1e-6 {
				t.Errorf("row %d has %v, want %v", i, p.Probabilities[1], want[i])
			}
		}
	})
}

func TestARegressionHeadGivesScoresAndNoConfidences(t *testing.T) {
	s := withSamples(t)
	s.withRegressionHead()
	s.refuses("predict r.csv --no-labels --model scorer --output p", "regression head", "--threshold")
	s.exits(0, "predict r.csv --no-labels --model scorer --threshold 0 --output p", "Mean score")
	var sum float64
	predictions := tableOf[schemas.Prediction](s, "p", "predictions")
	for _, p := range predictions {
		sum += *p.Score
		if p.Confidence != nil || p.Probabilities != nil || (*p.Predicted == "high") != (*p.Score > 0) {
			t.Errorf("got %+v", p)
		}
	}
	// This threshold has texts on both sides.
	threshold := math.Round(1000*sum/float64(len(predictions))) / 1000
	for _, format := range []string{"parquet", "arrow"} {
		fixture.Must(t, os.RemoveAll(s.path("a")))
		fixture.Must(t, os.RemoveAll(s.path("t")))
		s.auditsToItsReport(fmt.Sprint("scorer --paths 1 --output-format ", format, " --threshold=", threshold))
		s.exits(0, "report a --output a.html --json", "no smaller a margin")
		for _, r := range tableOf[schemas.Rubbish](s, "a/rubbish", "rubbish") {
			if r.Status == schemas.StatusOK && (math.Abs(*r.Margin-math.Abs(*r.Score-threshold)) > 1e-6 || r.RandomScore == nil) {
				t.Errorf("the score %v has the margin %v", *r.Score, *r.Margin)
			}
		}
		for table, columns := range map[string][]string{
			"a/rubbish/rubbish": {"confidence", "original_confidence", "random_confidence"}, "a/rubbish/paths": {"confidence"},
			"a/rubbish/cues": {"confidence", "probability"}, "a/sensitivity/perturbations": {"confidence", "original_confidence"}, "t/transfers": {"confidence"},
		} {
			got := fixture.Python(t, "count_values.py", append([]string{s.path(table), format}, columns...)...)
			if strings.TrimSpace(string(got)) != "0" {
				t.Errorf("pyarrow finds %s confidences in %s", got, table)
			}
		}
	}
	flips := 0
	for _, p := range tableOf[schemas.Perturbation](s, "a/sensitivity", "perturbations") {
		if p.Flipped {
			flips++
			if (*p.Score > threshold) == (*p.OriginalScore > threshold) {
				t.Errorf("%v to %v is no flip", *p.OriginalScore, *p.Score)
			}
		}
	}
	if page := s.read("a/report.html"); flips == 0 || strings.Contains(page, "%</b></span><p") || !strings.Contains(page, "</b></span><p") {
		t.Errorf("%d flips, or the report speaks of confidence", flips)
	}
}

func TestPredictWritesEveryLabelOfAMultiLabelModel(t *testing.T) {
	s := withSamples(t)
	s.exits(0, "predict r.csv --model models/electra --output all", "no gold labels are read", "Given the label")
	all := tableOf[schemas.Prediction](s, "all", "predictions")
	for n, label := range []string{"spam", "toxic"} {
		s.exits(0, "predict r.csv --no-labels --model models/electra --output "+label+" --target-label "+label)
		applies := 0
		for i, one := range tableOf[schemas.Prediction](s, label, "predictions") {
			got := all[i].Labels[n]
			if got.Label != label || math.Abs(got.Probability-one.Probabilities[1]) > 1e-12 || got.Probability != all[i].Probabilities[n] || got.Applies != (*one.Predicted == label) {
				t.Errorf("row %d has %+v, and %v on its own", i, got, one.Probabilities)
			}
			if got.Applies {
				applies++
			}
		}
		if rate := s.open("all").Metric("label_rate", label); rate.N != 24 || *rate.Value != float64(applies)/24 {
			t.Errorf("%s applies to %d rows, but has the rate %v of %d", label, applies, *rate.Value, rate.N)
		}
	}
	s.exits(0, "predict r.csv --model models/electra --output all", "already holds")
	s.exits(0, "check all --baseline all --min-rows 5")
	s.exits(0, "report all", "audit MORE --model models/electra")
	s.refuses("predict r.csv --model models/electra --label-column label --output gold", "--target-label")
	s.refuses("rubbish r.csv --model models/electra --output r", "--target-label")
}

func TestASweepGoesThroughAModelsLabels(t *testing.T) {
	s := withSamples(t)
	s.write("d.csv", "text,spam,toxic\n"+numbered("Buy %d fine pills,1,0", 5)+numbered("You %d fools,0,1", 5))
	s.write("s.yaml", "flags: {command: predict, target-label: \"*\", label-column: \"*\"}\ndatasets: {d: d.csv}\nmodels: {m: models/electra}\n")
	s.exits(0, "sweep s.yaml --output sweep", "Cell 2 of 2")
	for _, label := range []string{"spam", "toxic"} {
		run := s.open("sweep/runs/d.m.target-label-" + label)
		if run.Setting("label_column") != label || run.Labels[1] != label || run.Tags["target-label"] != label {
			t.Errorf("the cell of %s has %v", label, run.Settings)
		}
	}
	s.exits(0, "report sweep")
	for _, title := range []string{"target-label spam", "target-label toxic"} {
		if !strings.Contains(s.read("report.html"), title) {
			t.Errorf("the report lacks %s", title)
		}
	}
}

func TestARetrainedPythonModelNeverReusesARun(t *testing.T) {
	s := withSamples(t)
	s.write("model.joblib", "0.7")
	s.write("own.py", "p = float(open('model.joblib').read())\ndef model(texts):\n    return [{'negative': 1 - p, 'positive': p} for _ in texts]\n")
	s.refuses("predict r.csv --model model.joblib --output p", `model = joblib.load("model.joblib")`, "py:model.py:model")
	line := "predict r.csv --model py:own.py:model" + python(t) + " --output "
	s.write("weights/notes.txt", "")
	s.refuses(line+"weights/out --model-file weights", "would hold the --output")
	s.exits(0, line+"unlisted")
	s.exits(0, line+"listed --model-file model.joblib")
	s.exits(0, line+"listed --model-file model.joblib --python-workers 2", "already holds")
	s.write("model.joblib", "0.701")
	s.refuses(line+"unlisted", "answers differently")
	s.refuses(line+"listed --model-file model.joblib", "different run")
}

func TestNoPythonOutlivesDrivel(t *testing.T) {
	// It has a child, and then computes without ever releasing the interpreter's lock.
	const source = `
import os, subprocess
def model(texts):
    if any("bakery" in text for text in texts):
        child = subprocess.Popen(["sleep", "600"])
        with open("pids.new", "w") as file:
            print(os.getpid(), child.pid, file=file)
        os.rename("pids.new", "pids")
        sum(range(10**15))
    return [{"negative": 0.5, "positive": 0.5} for _ in texts]`
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			s := withSamples(t)
			s.write("own.py", source)
			c := exec.CommandContext(t.Context(), "drivel", strings.Fields("predict r.csv --model py:own.py:model --output p"+python(t))...)
			c.Dir = s.folder
			fixture.Must(t, c.Start())
			eventually(t, "it is asked", func() bool {
				_, err := os.Stat(s.path("pids"))
				return err == nil
			})
			fixture.Must(t, c.Process.Signal(signal))
			_ = c.Wait()
			for pid := range strings.FieldsSeq(s.read("pids")) {
				_, err := strconv.Atoi(pid)
				fixture.Must(t, err)
				eventually(t, pid+" has ended", func() bool {
					state, _ := exec.CommandContext(t.Context(), "ps", "-o", "stat=", "-p", pid).Output()
					return len(state) == 0 || state[0] == 'Z'
				})
			}
		})
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("it never happens that %s", what)
		}
	}
}

func TestTheRecipesForTransformers(t *testing.T) {
	interpreter := os.Getenv("TORCH_PYTHON")
	if interpreter == "" {
		t.Skip("needs PyTorch; make test-peers runs it")
	}
	s := withSamples(t)
	s.online = true
	recipes := " --python " + interpreter + " --model py:" + fixture.Path("examples/python") + "/"
	s.exits(0, "predict r.csv --output own --model "+exampleModel)
	s.exits(0, "predict r.csv --output pipeline"+recipes+"from_transformers.py:model")
	own := tableOf[schemas.Prediction](s, "own", "predictions")
	for i, p := range tableOf[schemas.Prediction](s, "pipeline", "predictions") {
		if math.Abs(p.Probabilities[1]-own[i].Probabilities[1]) > 1e-4 {
			t.Errorf("row %d has %v, and %v on the engine", i, p.Probabilities, own[i].Probabilities)
		}
	}
	s.exits(0, "predict r.csv --output zero"+recipes+"zero_shot.py:classify")
	s.exits(0, "check zero --min accuracy=0.75 --min-rows 24")
}

func TestLabelsNamedByNumbersAreNotTakenForIndexes(t *testing.T) {
	s := withSamples(t)
	s.write("own.py", `def model(texts): return [{"0": 0.9 if "pills" in t else 0.1, "1": 0.8 if "fools" in t else 0.1} for t in texts]`)
	s.write("d.csv", "text,0,1\n"+numbered("Buy %d fine pills,1,0", 5)+numbered("You %d fools,0,1", 5))
	s.write("s.yaml", fmt.Sprintf("flags: {target-label: \"*\", label-column: \"*\", transfer: true, python: %q}\ndatasets: {d: d.csv}\nmodels: {m: \"py:own.py:model\"}\n", fixture.Interpreter(t, "json")))
	s.exits(0, "sweep s.yaml --output sweep", "Cell 4 of 4")
	for _, label := range []string{"0", "1"} {
		if accuracy := *s.open("sweep/runs/d.m.target-label-"+label).Metric("accuracy", "").Value; accuracy != 1 {
			t.Errorf("the label %s has the accuracy %v", label, accuracy)
		}
	}
}
