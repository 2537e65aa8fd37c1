package pipelines

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// The rows are enough to fill several buckets, and to spill each in several blocks.
func TestConflictsAndOverlapEqualAPlainCount(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(2, 8))
	var test, train strings.Builder
	labelsOf, inTraining := map[int][]string{}, map[int]bool{}
	train.WriteString("text,label\n")
	for range 300_000 {
		n := r.IntN(1_000_000)
		inTraining[n] = true
		fmt.Fprintf(&train, "A good film of the year %d!,positive\n", n)
	}
	test.WriteString("text,label\n")
	for range 3000 {
		n, label := r.IntN(4000), []string{"positive", "negative"}[r.IntN(2)]
		labelsOf[n] = append(labelsOf[n], label)
		fmt.Fprintf(&test, "a good film of the year %d,%s\n", n, label)
	}
	want := map[string]float64{}
	for n, labels := range labelsOf {
		if slices.Contains(labels, "positive") && slices.Contains(labels, "negative") {
			want["data:conflicting labels"] += float64(len(labels))
		}
		if inTraining[n] {
			want["data:shared with training"] += float64(len(labels))
		}
	}

	job := newJob(t, map[string]string{"a.csv": test.String()})
	p := AuditDefaults()
	p.Train = fixture.Write(t, map[string]string{"train.csv": train.String()})
	p.Skip = slices.DeleteFunc(catalog.Names(catalog.AuditParts()), func(name string) bool { return name == "predict" })
	fixture.Must(t, errorOf(Audit(t.Context(), job, p)))
	audit, err := review.ReadAudit(t.Context(), job.Output)
	fixture.Must(t, err)
	found, err := audit.ReadFindings(t.Context())
	fixture.Must(t, err)
	for key, rows := range want {
		f := found[slices.IndexFunc(found, func(f schemas.Finding) bool { return f.Key == key })]
		if math.Round(*f.Value*float64(f.N)) != rows || len(f.Examples) != 3 {
			t.Errorf("%s, with %d examples; want %v rows", f.Headline, len(f.Examples), rows)
		}
	}
}
