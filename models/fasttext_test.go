package models_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

func tinyFastText(name string) string { return fixture.Path("testdata/fasttext/" + name) }

func everyLabel(uri string) models.Spec {
	return models.Spec{URI: uri, Options: map[string]string{models.OptionEveryLabel: "true"}}
}

// matchFastText holds a model to its library's answers, which leave out the labels under 1e-5.
func matchFastText(t *testing.T, uri, answers string) (outputs []models.Output) {
	t.Helper()
	c, err := models.OpenClassifier(t.Context(), everyLabel(uri))
	fixture.Must(t, err)
	var worst float64
	for _, want := range fixture.Lines[struct {
		Text          string
		Probabilities map[string]float64
	}](t, answers) {
		o := classify(t, c, models.Input{Text: want.Text})[0]
		outputs = append(outputs, o)
		fixture.Must(t, o.Err)
		for i, got := range o.Probabilities() {
			off := math.Abs(got - want.Probabilities[c.Labels()[i]])
			worst = max(worst, off)
			if off > 1e-4 {
				t.Errorf("%q gets %v for %s, want %v", want.Text, got, c.Labels()[i], want.Probabilities[c.Labels()[i]])
			}
		}
	}
	t.Logf("%d texts, off by at most %.2g", len(outputs), worst)
	return outputs
}

func eachFastText(t *testing.T, folder string, want int, test func(t *testing.T, model, answers string)) {
	t.Helper()
	all, _ := filepath.Glob(filepath.Join(folder, "*.jsonl"))
	if len(all) != want {
		t.Fatalf("%d models, want %d", len(all), want)
	}
	for _, answers := range all {
		model := strings.TrimSuffix(answers, ".jsonl")
		t.Run(filepath.Base(model), func(t *testing.T) { test(t, model, answers) })
	}
}

func TestFastTextMatchesItsLibrary(t *testing.T) {
	var all []models.Output
	eachFastText(t, tinyFastText(""), 9, func(t *testing.T, model, answers string) { all = append(all, matchFastText(t, model, answers)...) })
	sameBits(t, tinyFastText("bits.txt"), all)
}

func sib200(t *testing.T) (files []string) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs fastText's library, and -short is set")
	}
	fixture.Interpreter(t, "fasttext")
	for _, language := range []string{"eng_Latn", "deu_Latn", "arb_Arab", "jpn_Jpan", "tha_Thai", "zho_Hans"} {
		files = append(files, fixture.Data(t, "sib200/"+language+".tsv"))
	}
	return files
}

func TestFastTextMatchesItsLibraryOnSixLanguages(t *testing.T) {
	folder := t.TempDir()
	fixture.Python(t, "fasttext_models.py", append([]string{folder, "train"}, sib200(t)...)...)
	eachFastText(t, folder, 8, func(t *testing.T, model, answers string) { matchFastText(t, model, answers) })
}

func TestFastTextMatchesItsLibraryOnItsLanguageIdentifier(t *testing.T) {
	model := os.Getenv("DRIVEL_LANGID")
	if model == "" {
		t.Skip("needs fastText's lid.176.ftz; make test-real fetches it")
	}
	folder := t.TempDir()
	fixture.Python(t, "fasttext_models.py", append([]string{folder, "ask", model}, sib200(t)...)...)
	matchFastText(t, model, filepath.Join(folder, "answers.jsonl"))
}

func TestFastTextSaysWhatItLeftUnread(t *testing.T) {
	c := open(t, tinyFastText("softmax.bin"))
	got := classify(t, c, models.Input{Text: "a warm </s> story"}, models.Input{Context: "a", Text: "warm"})
	if got[0].Unread != len(" story") || !got[0].Truncated || !slices.Equal(got[0].Logits, got[1].Logits) {
		t.Errorf("got %+v", got)
	}
}

func TestAFastTextModelIsFoundWhereverItLies(t *testing.T) {
	data, err := os.ReadFile(tinyFastText("hs.ftz"))
	fixture.Must(t, err)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served := strings.HasPrefix(r.URL.Path, "/org/usual/") && strings.HasSuffix(r.URL.Path, "/model.bin") || strings.HasSuffix(r.URL.Path, "/v2/quality.ftz")
		if !served {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("X-Repo-Commit", strings.Repeat("1", 40))
		w.Header().Set("Etag", fmt.Sprintf("%x", sha256.Sum256(data)))
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		_, _ = w.Write(data)
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "")
	folder := fixture.Write(t, map[string]string{"model.ftz": string(data), "no-suffix": string(data)})
	want, err := models.ResolveClassifier(t.Context(), models.Spec{URI: tinyFastText("hs.ftz")})
	fixture.Must(t, err)
	for _, uri := range []string{folder, filepath.Join(folder, "no-suffix"), "org/usual", "org/other/v2/quality.ftz", "org/other/v2/quality.ftz@main"} {
		pinned, err := models.ResolveClassifier(t.Context(), models.Spec{URI: uri})
		fixture.Must(t, err)
		if pinned.Digest != want.Digest {
			t.Errorf("%s has another digest", uri)
		}
		models.Release() // as on a worker
		_, err = models.OpenClassifier(t.Context(), pinned)
		fixture.Must(t, err)
	}
}

func TestFilesThatAreNoFastTextClassifier(t *testing.T) {
	folder := fixture.Write(t, map[string]string{"empty.bin": "", "text.ftz": "hello", "pointer.bin": "version https://git-lfs.github.com/spec/v1"})
	for uri, phrase := range map[string]string{
		tinyFastText("vectors.bin"):               "word vectors alone",
		tinyFastText("ova.bin"):                   "--target-label",
		folder + "/empty.bin":                     "empty",
		folder + "/text.ftz":                      "does not start as a fastText model",
		folder + "/pointer.bin":                   "git lfs pull",
		folder + "/absent.bin":                    "no such file",
		fixture.Model("albert/pytorch_model.bin"): "give the folder",
	} {
		_, err := models.OpenClassifier(t.Context(), models.Spec{URI: uri})
		fixture.Invalid(t, err, phrase)
	}
}

func TestFastTextLabelsThatAreNumbersAreInTheirOrder(t *testing.T) {
	c := open(t, tinyFastText("many-labels.ftz"))
	if !slices.Equal(c.Labels()[8:12], []string{"8", "9", "10", "11"}) || models.ProfileOf(c).Unnumbered {
		t.Errorf("the labels are %q", c.Labels())
	}
}
