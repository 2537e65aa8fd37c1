//go:build onnx

package onnx

import (
	"math"
	"slices"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/inference/engine"
)

// The CPU stands in for an accelerator here.
func TestONNXPadsOnlyWhereThatChangesNoAnswer(t *testing.T) {
	var texts []engine.Sequence
	for length := 5; length < 40; length++ {
		text := engine.Sequence{Types: make([]int32, length)}
		for at := range length {
			text.IDs = append(text.IDs, int32(10+at*length%30))
		}
		texts = append(texts, text)
	}
	for name, pads := range map[string]bool{"onnx-words": false, "onnx-xlnet": false, "onnx-bert": true} {
		s, err := Open(fixture.Model(name+"/model.onnx"), "cpu")
		fixture.Must(t, err)
		want := make([][]float32, len(texts))
		fixture.Must(t, s.Run(t.Context(), texts, func(i int, logits []float32) { want[i] = logits }))

		s.device = Devices["cuda"]
		if s.TryPadding(texts[5]); s.pads != pads {
			t.Errorf("%s: pads is %v", name, s.pads)
		}
		fixture.Must(t, s.Run(t.Context(), texts, func(i int, logits []float32) {
			if !slices.EqualFunc(logits, want[i], func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
				t.Errorf("%s, text %d: got %v, want %v", name, i, logits, want[i])
			}
		}))
	}
}
