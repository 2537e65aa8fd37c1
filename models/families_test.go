package models_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

var (
	update   = flag.Bool("update", false, "record the digests of the tiny models' outputs")
	withReal = flag.Bool("real", false, "check every family on real weights, which are 5 GB")
)

// sameBits holds outputs to a digest taken on one CPU. CI checks it on the other kernels too.
func sameBits(t *testing.T, path string, outputs any) {
	t.Helper()
	got := fmt.Sprintf("%x\n", sha256.Sum256(fmt.Append(nil, bitsOf(outputs))))
	if *update {
		fixture.Must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	if want, err := os.ReadFile(path); got != string(want) {
		t.Errorf("the outputs' bits have changed (%v)", err)
	}
}

// bitsOf leaves out the fields of an Output that came after the digests were recorded.
func bitsOf(outputs any) any {
	all, areOutputs := outputs.([]models.Output)
	if !areOutputs {
		return outputs
	}
	type recorded struct {
		logits    []float32
		cutoff    float32
		unread    int
		truncated bool
		err       error
	}
	kept := make([]recorded, len(all))
	for i, o := range all {
		kept[i] = recorded{o.Logits, o.Cutoff, o.Unread, o.Truncated, o.Err}
	}
	return kept
}

// eachRecord runs a test on every model for which transformers wrote the file.
func eachRecord[T any](t *testing.T, file string, test func(t *testing.T, uri, folder string, want []T)) {
	t.Helper()
	tiny, _ := filepath.Glob(fixture.Model("*/" + file))
	large, _ := filepath.Glob(fixture.Path("testdata/real/*/*/" + file))
	if len(tiny) == 0 || len(large) == 0 {
		t.Fatal("no fixtures")
	}
	for i, path := range append(tiny, large...) {
		folder := filepath.Dir(path)
		if strings.HasPrefix(filepath.Base(folder), "onnx") {
			continue
		}
		t.Run(filepath.Base(folder), func(t *testing.T) {
			uri := folder
			if i >= len(tiny) {
				if !*withReal {
					t.Skip("needs large models; make test-real runs it")
				}
				uri = filepath.Base(filepath.Dir(folder)) + "/" + filepath.Base(folder)
				fixture.Hub(t, uri)
			}
			test(t, uri, folder, fixture.Lines[T](t, path))
		})
	}
}

var near = cmpopts.EquateApprox(0, 1e-4)

// matchLogits checks a classifier. Of a head with sigmoids, it checks the last label.
func matchLogits(t *testing.T, uri string, want []expected) []models.Output {
	t.Helper()
	spec := models.Spec{URI: uri}
	target := map[string]string{"electra": "toxic", "toxic-bert": "identity_hate", "modernbert-logit": "spam"}[filepath.Base(uri)]
	if target != "" {
		spec.Options = map[string]string{models.OptionTargetLabel: target}
	}
	c, err := models.OpenClassifier(t.Context(), spec)
	fixture.Must(t, err)
	var inputs []models.Input
	for _, w := range want {
		inputs = append(inputs, w.Input)
	}
	outputs := classify(t, c, inputs...)
	for i, got := range outputs {
		logits := want[i].Logits
		if target != "" {
			logits = []float32{0, logits[len(logits)-1]}
		}
		if !cmp.Equal(got.Logits, logits, near) {
			t.Errorf("%q: got %v, want %v", inputs[i], got.Logits, logits)
		}
	}
	return outputs
}

func TestClassifiersMatchTransformers(t *testing.T) {
	eachRecord(t, "expected.jsonl", func(t *testing.T, uri, folder string, want []expected) {
		sameBits(t, filepath.Join(folder, "bits.txt"), matchLogits(t, uri, want))
	})
}

type filled struct {
	models.Blank
	Fills []models.Fill
}

func TestMaskedLMsMatchTransformers(t *testing.T) {
	eachRecord(t, "fills.jsonl", func(t *testing.T, uri, folder string, want []filled) {
		m, err := models.OpenMaskFiller(t.Context(), models.Spec{URI: uri})
		fixture.Must(t, err)
		var blanks []models.Blank
		for _, w := range want {
			blanks = append(blanks, w.Blank)
		}
		got, err := m.FillMask(t.Context(), blanks, len(want[0].Fills))
		fixture.Must(t, err)
		for i, w := range want {
			if diff := cmp.Diff(w.Fills, got[i], near); diff != "" {
				t.Errorf("%q: %s", w.Text, diff)
			}
		}
		sameBits(t, filepath.Join(folder, "bits.txt"), got)
	})
}

func TestAMaskedLMReadsAWindowAroundTheWord(t *testing.T) {
	m, err := models.OpenMaskFiller(t.Context(), models.Spec{URI: fixture.Model("distilbert-mlm")})
	fixture.Must(t, err)
	blank := func(before, after string) models.Blank {
		return models.Blank{Text: before + "film" + after, Start: len(before), End: len(before) + 4}
	}
	near, far := strings.Repeat("a ", 31), strings.Repeat("the plot ", 2000)
	got, err := m.FillMask(t.Context(), []models.Blank{blank(near, " "+near), blank(far+near, " "+near+far), blank(far, " "+far)}, 3)
	if fixture.Must(t, err); !cmp.Equal(got[0], got[1]) || cmp.Equal(got[0], got[2]) {
		t.Errorf("got %v", got)
	}
}

type embedded struct {
	Text string
	Mean []float32
}

func TestEmbeddingsMatchTransformers(t *testing.T) {
	eachRecord(t, "means.jsonl", func(t *testing.T, uri, _ string, want []embedded) {
		m, err := models.OpenEmbedder(t.Context(), models.Spec{URI: uri})
		fixture.Must(t, err)
		got, err := m.Embed(t.Context(), []string{want[0].Text, want[1].Text, want[2].Text})
		fixture.Must(t, err)
		for i, w := range want {
			if diff := cmp.Diff(w.Mean, got[i][:len(w.Mean)], near); diff != "" {
				t.Error(diff)
			}
		}
	})
}
