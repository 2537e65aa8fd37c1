package ridge

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

func TestTheProbeWithoutSomeRowsIsScikitLearns(t *testing.T) {
	fixture.Interpreter(t, "sklearn")
	const rows, width = 60, 8
	random := rand.New(rand.NewPCG(1, 1))
	problem := struct {
		Vectors [][]float32
		Target  []float64
		Penalty float64
		Without []int
	}{Penalty: 0.4, Without: []int{0, 1, 2, 3, 5, 8, 13, 21, 34, 55}}
	for i := range rows {
		v := make([]float32, width)
		for j := range v {
			v[j] = random.Float32()
		}
		problem.Vectors = append(problem.Vectors, v)
		problem.Target = append(problem.Target, float64(i%2))
	}
	encoded, err := json.Marshal(problem)
	fixture.Must(t, err)
	var want struct{ Refitted, HeldOut []float64 }
	fixture.Must(t, json.Unmarshal(fixture.Python(t, "ridge.py", string(encoded)), &want))

	r := New(problem.Vectors, nil, problem.Penalty)
	weights := r.Fit(problem.Target)
	refitted := r.Refit(weights, problem.Target, problem.Without)
	for i := range rows {
		if got := Dot(refitted, r.Rows[i]); math.Abs(got-want.Refitted[i]) > 1e-4 {
			t.Errorf("row %d gets %v, want %v", i, got, want.Refitted[i])
		}
		if got := HeldOut(Dot(append(problem.Vectors[i], 1), r.Coefficients(weights)), problem.Target[i], r.Leverage(i)); math.Abs(got-want.HeldOut[i]) > 1e-4 {
			t.Errorf("held out, row %d gets %v, want %v", i, got, want.HeldOut[i])
		}
	}
}
