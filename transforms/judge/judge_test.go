package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/judge"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

var params = judge.Params{Model: models.Spec{URI: "entailing://"}}

func init() { beam.RegisterFunction(describe) }

func describe(key string, batch []schemas.Probe) string {
	parts := []string{key}
	for _, r := range batch {
		if kept := r.Trials[0].MeaningKept; kept != nil {
			parts = append(parts, fmt.Sprint(*kept))
		} else {
			parts = append(parts, "unjudged")
		}
	}
	return strings.Join(parts, " | ")
}

func toMovie(text, label string) schemas.Probe {
	return schemas.Probe{
		Row: schemas.Row{Text: text}, Start: 2, End: int64(len(text)),
		Original: schemas.Verdict{Asked: true, Label: "positive"},
		Trials:   []schemas.Trial{{Replacement: "movie", Verdict: schemas.Verdict{Asked: true, Label: label}}},
	}
}

func TestOnlyFlipsAreJudgedAndBothWays(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		probes := beamtest.Batch(s, "k", toMovie("a sequel", "negative"), toMovie("a film", "positive"), toMovie("a film", "negative"))
		beamtest.Says(s, describe, beam.Must(judge.Apply(s, probes, params)), "k | false | unjudged | true")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return judge.Apply(s, in, params)
	})
}
