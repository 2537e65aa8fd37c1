package pipelines

import (
	stdcmp "cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

// counter embeds a text as its numbers of "the" and of other words.
type counter struct{}

func (counter) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		the := strings.Count(text, "the")
		vectors = append(vectors, []float32{float32(the), float32(len(strings.Fields(text)) - the)})
	}
	return vectors, nil
}

// cured is lexicon with a third label, which it gives to any text without the word film.
type cured struct{}

func (cured) Labels() []string { return []string{"negative", "positive", "Rubbish"} }

func (cured) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	outputs, err := lexicon.Classify(ctx, inputs)
	for i, in := range inputs {
		outputs[i].Logits = append(outputs[i].Logits, map[bool]float32{true: -99, false: 99}[strings.Contains(in.Text, "film")])
	}
	return outputs, err
}

func init() {
	models.RegisterEmbedder("counter", func(context.Context, models.Spec) (models.Embedder, error) { return counter{}, nil })
	models.RegisterClassifier("cured", func(context.Context, models.Spec) (models.Classifier, error) { return cured{}, nil })
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestReductionCountsOnlyModifiableWords(t *testing.T) {
	job, p := newJob(t, map[string]string{"a.txt": "the film is good"}), RubbishDefaults()
	p.Method, p.Similarity = "reduction", models.Spec{URI: "counter://"}
	r := searched(t, job, p)[0]
	if *r.RubbishText != "good" || len(r.Edits) != 3 || *r.Modified != 1 || *r.Modifiable != 2 || r.Edits[0].Original != "the " {
		t.Errorf("got %q, with %d of %d modified by %+v", *r.RubbishText, *r.Modified, *r.Modifiable, r.Edits)
	}
	// The cosine of (1, 3) and (0, 1).
	if m := metricsOf(t, job); !near(m["similarity"], 3/math.Sqrt(10)) || m["words_changed"] != 0.75 || m["modification_rate"] != 0.5 {
		t.Errorf("got %v", m)
	}
}

func TestCuesPathsAndTrace(t *testing.T) {
	for _, format := range []table.Format{table.Parquet, table.Arrow} {
		job, p := newJob(t, map[string]string{"a.csv": reviews(0, 12)}), RubbishDefaults()
		job.OutputFormat, p.Paths, p.Method, p.Trace, p.Population, p.Generations = format, 3, "agps", true, 4, 6
		rows := searched(t, job, p)
		for _, r := range rows {
			best := 10_000 * (float64(*r.Modified) + 2.5**r.Confidence) / float64(*r.WordCount)
			if f := r.GenerationFitness; len(f) != 7 || !slices.IsSorted(f) || f[0] >= f[6] || !near(f[6], best) {
				t.Fatalf("the fitness goes %v, and ends at %v", f, best)
			}
		}
		cues := rowsOf[schemas.Cue](t, job, "cues")
		above, uses := cues[37], 0
		for _, r := range rows {
			uses += strings.Count(*r.RubbishText, "above")
		}
		if len(cues) != 74 || cues[0].Substitute != "without" || above.Substitute != "above" || above.Label != "positive" ||
			above.Uses != int64(uses) || above.Rows != 6 || !near(*above.Probability, 1/(1+math.Exp(-18))) || cues[73].Confidence != nil {
			t.Errorf("the first cues are %+v and %+v, after %d uses", cues[0], above, uses)
		}
		steps, ends := rowsOf[schemas.Step](t, job, "paths"), map[int64]string{}
		for _, s := range steps {
			ends[s.RowIndex] = s.Text
		}
		if diff := cmp.Diff(map[int64]string{0: *rows[0].RubbishText, 4: *rows[4].RubbishText, 8: *rows[8].RubbishText}, ends); diff != "" {
			t.Error(diff)
		}
		t.Run("other readers", func(t *testing.T) {
			var read []map[string]any
			fixture.Must(t, json.Unmarshal(fixture.Python(t, "read_table.py", filepath.Join(job.Output, "paths")), &read))
			if len(read) != len(steps) || read[0]["edit"] != nil || !strings.Contains(fmt.Sprint(read[1]["edit"]), "replacement:without") {
				t.Errorf("pyarrow and DuckDB read %v", read[:2])
			}
		})
	}
}

func TestARubbishLabelCountsAsRefusing(t *testing.T) {
	job, p := newJob(t, map[string]string{"a.txt": "a good film\nthe bad film\nbad weather"}), RubbishDefaults()
	job.Model = models.Spec{URI: "cured://"}
	_, err := Rubbish(t.Context(), job, p)
	fixture.Invalid(t, err, "--rubbish-label=Rubbish", "--rubbish-label=-") // no gold labels settle it
	p.RubbishLabel = "rubbish"
	job.Overwrite = true
	rows := searched(t, job, p)
	if r := rows[0]; *r.RubbishText != "a above film" || *r.RandomPredicted != "Rubbish" || *r.RandomMargin >= 0 || *r.RandomConfidence > 1e-9 || rows[2].Status != "misclassified" {
		t.Errorf("got %+v and %+v", r, rows[2])
	}
	job.Input, job.Overwrite = fixture.Write(t, map[string]string{"a.csv": reviews(0, 10)}), true
	for label, want := range map[string]float64{"": 1, "-": 0} {
		p.RubbishLabel = label
		if searched(t, job, p); metricsOf(t, job)["rubbish_auroc"] != want {
			t.Errorf("--rubbish-label=%s gives %v", label, metricsOf(t, job))
		}
	}
	p.RubbishLabel = "junk"
	_, err = Rubbish(t.Context(), job, p)
	fixture.Invalid(t, err, `--rubbish-label is "junk"`)
}

func TestTransfer(t *testing.T) {
	made := newJob(t, map[string]string{"a.csv": "id,text,label\nwrong,a good film,0\n", "b.csv": reviews(0, 6)})
	made.Data.IDColumn = "id"
	searched(t, made, RubbishDefaults())
	half := modeltest.Classifier{Weights: map[string]float32{"above": 1, "without": 1}}.Spec()
	half.Options[models.OptionLabelNames] = "no,yes"
	job, p := Job{Input: made.Output, Output: t.TempDir()}, TransferParams{Targets: []Target{{"same", made.Model}, {"half", half}}}
	_, err := Transfer(t.Context(), job, p)
	fixture.Invalid(t, err, "model half", "--label-map")

	p.LabelMap = map[string]string{"Positive": "yes", "no": "negative"}
	_, err = Transfer(t.Context(), job, p)
	fixture.Must(t, err)
	rates := map[string]float64{}
	for _, m := range rowsOf[schemas.Metric](t, job, "summary") {
		if m.Metric == "transfer_rate" {
			rates[*m.Model+" "+*stdcmp.Or(m.Label, new("all"))] = *m.Value
		}
	}
	if diff := cmp.Diff(map[string]float64{"same all": 1, "same negative": 1, "same positive": 1, "half all": 0.5, "half negative": 0, "half positive": 1}, rates); diff != "" {
		t.Error(diff)
	}
	if rows := rowsOf[schemas.Transfer](t, job, "transfers"); len(rows) != 12 || rows[1].RowIndex != 1 || *rows[1].ID != "r0" || *rows[1].Predicted != "yes" {
		t.Errorf("got %d rows, of which the second is %+v", len(rows), rows[1])
	}

	fixture.Must(t, os.Remove(filepath.Join(made.Output, "manifest.json")))
	for input, phrase := range map[string]string{made.Output: "unfinished", made.Input: "not a run's folder", job.Output: "is a run of drivel transfer"} {
		_, err := Transfer(t.Context(), Job{Input: input, Output: t.TempDir()}, p)
		fixture.Invalid(t, err, phrase)
	}
}

func TestVerifyingOnHeldOutText(t *testing.T) {
	first, p := newJob(t, map[string]string{"a.txt": "good\ngreat\ndull film"}), fakeSensitivity()
	p.Bandit.Exhaustive, p.Bandit.Policy = true, "uniform"
	rank(t, first, p)
	// Replacing good still flips the label. Nothing outweighs the other greats, dull is absent, and the last row was tried before.
	job := newJob(t, map[string]string{"a.txt": "so good\ngreat great great\ngreat"})
	p.Verify = Verification{first.Output, 0.1}
	words, _ := rank(t, job, p)
	if m := metricsOf(t, job); len(words) != 2 || m["sasr"] != 0.5 {
		t.Errorf("got %v from %+v", m, words)
	}
	job.Input, job.Output = first.Input, t.TempDir()
	_, err := Sensitivity(t.Context(), job, p)
	fixture.Invalid(t, err, "held-out")
}

func TestASampleCoversRareLabels(t *testing.T) {
	var b strings.Builder
	for i := range 400 {
		fmt.Fprintf(&b, "film %d,%d\n", i, min(1, i%100))
	}
	job := newJob(t, map[string]string{"a.csv": "text,label\n" + b.String(), "b.csv": "text,label\nlong film of many words,0\n"})
	job.Sample, job.CoverLabels, job.MaxTextWords = 20, true, 2
	counts := map[string]int{}
	for _, r := range predict(t, job) {
		counts[*r.Label]++
	}
	if diff := cmp.Diff(map[string]int{"negative": 4, "positive": 16}, counts); diff != "" {
		t.Error(diff)
	}
}

func TestSwappedLabelsComeWithTheirCure(t *testing.T) {
	job := newJob(t, map[string]string{"a.csv": strings.NewReplacer(",0\n", ",1.0\n", ",1\n", ",0.0\n").Replace(reviews(0, 40))})
	result, err := Predict(t.Context(), job)
	if fixture.Must(t, err); result.Manifest.SuggestedLabelMap != "0.0=positive,1.0=negative" {
		t.Fatalf("it suggests %q", result.Manifest.SuggestedLabelMap)
	}
	job.Data.LabelMap, job.Overwrite = map[string]string{"0.0": "positive", "1.0": "negative"}, true
	if result, err = Predict(t.Context(), job); err != nil || result.Manifest.SuggestedLabelMap != "" || metricsOf(t, job)["accuracy"] != 1 {
		t.Errorf("got %v, %v", metricsOf(t, job), err)
	}
}
