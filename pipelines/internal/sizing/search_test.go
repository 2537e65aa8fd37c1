package sizing

import (
	"math"
	"testing"

	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/rubbish"
)

func TestTheEstimateIsNearWhatSearchesOfManyLabelsTook(t *testing.T) {
	// These are the mean queries of a row, for a MiniLM on Banking77, by the cap on them.
	for limit, took := range map[int]float64{66: 59, 0: 442} {
		p := rubbish.Defaults()
		p.MaxQueries = limit
		if got, _ := Search(batch.Cost{}, p, 77, false).Of(schemas.Row{Text: "where is my card"}); math.Abs(got/took-1) > 0.25 {
			t.Errorf("with a cap of %d it foretells %v queries, and they were %v", limit, got, took)
		}
	}
}
