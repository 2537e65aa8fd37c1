package similarity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/similarity"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

var params = similarity.Params{Model: models.Spec{URI: "letters://"}}

func init() { beam.RegisterFunction(describe) }

func describe(key string, batch []schemas.Rubbish) string {
	parts := []string{key}
	for _, r := range batch {
		if r.Similarity == nil {
			parts = append(parts, "null")
		} else {
			parts = append(parts, fmt.Sprint(*r.Similarity))
		}
	}
	return strings.Join(parts, " | ")
}

func TestOnlyTwoDirectionsHaveASimilarity(t *testing.T) {
	fromA := func(rubbish *string) schemas.Rubbish {
		return schemas.Rubbish{Example: schemas.Example{Text: new("a")}, RubbishText: rubbish}
	}
	beamtest.Pass(t, func(s beam.Scope) {
		found := beamtest.Batch(s, "k", fromA(new("aa")), fromA(nil), fromA(new("b")), fromA(new("z")))
		beamtest.Says(s, describe, beam.Must(similarity.Apply(s, found, params)), "k | 1 | null | 0 | null")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return similarity.Apply(s, in, params)
	})
}
