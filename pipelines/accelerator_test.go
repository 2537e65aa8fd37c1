package pipelines

import (
	"context"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

// An accelerator takes as long over any call.
type accelerator struct {
	modeltest.Classifier
	batch        int
	calls, texts atomic.Int64
}

func (a *accelerator) Profile() models.Profile {
	p := a.Classifier.Profile()
	p.Batch = a.batch
	return p
}

func (a *accelerator) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	a.calls.Add(1)
	a.texts.Add(int64(len(inputs)))
	time.Sleep(5 * time.Millisecond)
	return a.Classifier.Classify(ctx, inputs)
}

func TestABackEndGetsTheBatchesThatItAsksFor(t *testing.T) {
	var tables [][]schemas.Rubbish
	var calls []int64
	for _, batch := range []int{0, 512} {
		model := &accelerator{Classifier: modeltest.Classifier{Weights: map[string]float32{"good": 3, "bad": -3, "under": -1, "above": 1}, SecondsPerToken: 1e-5}, batch: batch}
		retrained.Store(new(models.Classifier(model)))
		job := newJob(t, map[string]string{"a.csv": reviews(0, 1000)})
		job.Model = models.Spec{URI: "retrained://accelerator"}
		predict(t, job)
		if batch > 0 && model.calls.Load() > 4 {
			t.Errorf("%d texts took %d calls", model.texts.Load(), model.calls.Load())
		}

		job.Overwrite = true
		job.Sample = 300
		model.calls.Store(0)
		_, err := Rubbish(t.Context(), job, RubbishDefaults())
		fixture.Must(t, err)
		tables = append(tables, rowsOf[schemas.Rubbish](t, job, "rubbish"))
		calls = append(calls, model.calls.Load())
	}
	if 4*calls[1] > calls[0] || len(tables[0]) != 300 || !reflect.DeepEqual(tables[0], tables[1]) {
		t.Errorf("the searches took %d calls, for %d and %d rows", calls, len(tables[0]), len(tables[1]))
	}
}
