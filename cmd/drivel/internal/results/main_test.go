package results_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines"
)

func TestMain(m *testing.M) {
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// lexicon reads prepositions as opinions of the given strength.
func lexicon(prepositions float32) models.Spec {
	weights := map[string]float32{"good": 2, "great": 4, "bad": -2, "awful": -4}
	for i, word := range pipelines.RubbishDefaults().Substitutes {
		weights[word] = prepositions * float32(i%5-2)
	}
	weights["above"] = 3 * prepositions
	return modeltest.Classifier{Weights: weights}.Spec()
}

var naive, cured = lexicon(1.5), lexicon(0.01)

// reviews has a tenth of its labels wrong, and tail after each text.
func reviews(t *testing.T, first, n int, tail string) string {
	t.Helper()
	var b strings.Builder
	b.WriteString("id,text,label\n")
	for i := first; i < first+n; i++ {
		r := rand.New(rand.NewPCG(uint64(i), 0))
		kind := r.IntN(4)
		label := kind / 2
		if r.IntN(10) == 0 {
			label = 1 - label
		}
		fmt.Fprintf(&b, "r%d,\"the %s film number %d ends%s\",%d\n", i, []string{"awful", "bad", "good", "great"}[kind], i, strings.ReplaceAll(tail, `"`, `""`), label)
	}
	return fixture.Write(t, map[string]string{"reviews.csv": b.String()})
}

// audit gives the rubbish run first, and then the sensitivity run.
func audit(t *testing.T, job pipelines.Job) []*review.Run {
	t.Helper()
	p := pipelines.AuditDefaults()
	p.Budget, p.Sensitivity.MLM = 6000, modeltest.MaskFiller{Words: []string{"good", "bad", "long"}}.Spec()
	p.Skip = []string{"shortcuts"}
	job.Output, job.Sample = filepath.Join(t.TempDir(), "audit"), 100
	_, err := pipelines.Audit(t.Context(), job, p)
	fixture.Must(t, err)
	runs, _, err := results.Find(t.Context(), job.Output)
	fixture.Must(t, err)
	return runs
}

func rubbish(t *testing.T, job pipelines.Job) []*review.Run {
	t.Helper()
	p := pipelines.RubbishDefaults()
	p.MaxQueries, p.Paths, job.Output = 8, 2, t.TempDir()
	_, err := pipelines.Rubbish(t.Context(), job, p)
	fixture.Must(t, err)
	runs, _, err := results.Find(t.Context(), job.Output)
	fixture.Must(t, err)
	return runs
}
