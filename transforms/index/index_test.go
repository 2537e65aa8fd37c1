package index_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/index"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func init() { beam.RegisterFunction(describe) }

func describe(_ string, arms []schemas.Arm) string {
	var parts []string
	for _, a := range arms {
		parts = append(parts, fmt.Sprintf("%s: %d of %d", a.Word, len(a.Sentences), a.Rows))
	}
	return strings.Join(parts, ", ")
}

func in(row int64, word string) schemas.Occurrence {
	return schemas.Occurrence{Word: word, Count: 1, Sentence: schemas.Sentence{RowIndex: row, Digest: row}}
}

func TestBatchesMergeIntoOneIndexWithinItsLimits(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		words := beam.Flatten(s,
			beamtest.Batch(s, "a", in(0, "film"), in(0, "good"), in(1, "film"), in(1, "rare")),
			beamtest.Batch(s, "b", in(2, "film"), in(2, "good")))
		says := func(p index.Params, want string) {
			beamtest.Says(s, describe, beam.Must(index.Build(s, words, p)), want)
		}
		says(index.Params{MinCount: 2, MaxWords: 9, MaxSentences: 9}, "film: 3 of 3, good: 2 of 2")
		says(index.Params{MinCount: 1, MaxWords: 1, MaxSentences: 2}, "film: 2 of 3")
		says(index.Params{MinCount: 4, MaxWords: 9, MaxSentences: 9}, "")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return index.Build(s, in, index.Defaults())
	})
}
