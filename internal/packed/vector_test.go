package packed

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestVectorsComeBackThroughJSON(t *testing.T) {
	type both struct {
		One  Vector[float64]
		Many Vectors
	}
	sent, got := both{Vector[float64]{0.1, math.Inf(-1), 1e-300}, Vectors{{1, 2.5}, {}, {-0.3}}}, both{}
	data, err := json.Marshal(sent)
	if err == nil {
		err = json.Unmarshal(data, &got)
	}
	if diff := cmp.Diff(sent, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if whole, _ := sent.Many.MarshalBinary(); got.Many.UnmarshalBinary(whole[:len(whole)-1]) == nil {
		t.Error("vectors that were cut short are read")
	}
}
