package models_test

import (
	"context"
	"errors"
	"math"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

func TestInt8IsNearAndHasTheSameBitsInAnyBatch(t *testing.T) {
	for _, name := range tiny {
		c, err := models.OpenClassifier(t.Context(), models.Spec{URI: fixture.Model(name), Precision: "int8"})
		fixture.Must(t, err)
		inputs, want := cases(t, name)
		outputs := classify(t, c, inputs...)
		var mean float64
		for i, got := range outputs {
			mean += math.Abs(float64(got.Logits[0]-want[i].Logits[0])) / float64(len(want))
			if diff := cmp.Diff(got, classify(t, c, inputs[i])[0]); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
		// Narrow random layers magnify rounding; make bench has the error of real ones.
		if mean < 1e-4 || mean > 0.15 {
			t.Errorf("%s: the mean error in a logit is %v", name, mean)
		}
		sameBits(t, fixture.Model(name+"/bits-int8.txt"), outputs)
	}
}

func TestCallsThatShareASlabGetTheirOwnAnswers(t *testing.T) {
	c := open(t, fixture.Model("bert"))
	inputs, _ := cases(t, "bert")
	want := classify(t, c, inputs...)
	var calls sync.WaitGroup
	for n := range 400 {
		calls.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			if n%5 == 0 {
				go cancel()
			}
			defer cancel()
			from := n % (len(inputs) - 2)
			got, err := c.Classify(ctx, inputs[from:][:1+n%3])
			if !errors.Is(err, context.Canceled) && (err != nil || !cmp.Equal(got, want[from:][:1+n%3])) {
				t.Errorf("call %d: %v, %v", n, got, err)
			}
		})
	}
	calls.Wait()
}
