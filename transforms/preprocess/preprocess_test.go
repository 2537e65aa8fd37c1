package preprocess_test

import (
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/preprocess"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func init() { beam.RegisterFunction(eachWord) }

func eachWord(_ string, occurrences []schemas.Occurrence, emit func(string)) {
	for _, o := range occurrences {
		emit(o.Word)
	}
}

func TestTheParamsChooseTheWords(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		rows := beamtest.Batch(s, "k", schemas.Row{Context: "earlier", Text: "The film is not 2nd rate"})
		says := func(p preprocess.Params, want ...string) {
			beamtest.Says(s, eachWord, beam.Must(preprocess.Words(s, rows, p)), want...)
		}
		says(preprocess.Params{}, "film", "not", "rate")
		says(preprocess.Params{StopWords: []string{"film"}}, "the", "is", "not", "rate")
		says(preprocess.Params{Only: []string{"is not", "absent"}}, "is not")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return preprocess.Words(s, in, preprocess.Params{})
	})
}
