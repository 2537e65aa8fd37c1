package pipelines

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
)

// retrained is what the scheme retrained opens now.
var retrained atomic.Pointer[models.Classifier]

func init() {
	models.RegisterClassifier("retrained", func(context.Context, models.Spec) (models.Classifier, error) { return *retrained.Load(), nil })
}

// unrevised hides a classifier's Profile, and so its revision.
type unrevised struct{ models.Classifier }

// asFirstRelease takes from a run's records what that release did not write.
func asFirstRelease(t *testing.T, folder string) {
	t.Helper()
	for _, name := range []string{store.ClaimFile, store.ManifestFile} {
		var record map[string]any
		fixture.Must(t, store.ReadJSON(t.Context(), folder, name, &record))
		delete(record, "versions")
		delete(record, "answers")
		data, err := json.Marshal(record)
		fixture.Must(t, err)
		fixture.Must(t, os.WriteFile(filepath.Join(folder, name), data, 0o644))
	}
}

func TestARetrainedBackEndNeverReusesARun(t *testing.T) {
	for _, c := range []struct {
		wrap func(models.Classifier) models.Classifier
		want string
	}{
		{wrap: func(c models.Classifier) models.Classifier { return c }, want: "model revision was"},
		{wrap: func(c models.Classifier) models.Classifier { return unrevised{c} }, want: "now answers differently"},
	} {
		train := func(good float32) {
			retrained.Store(new(c.wrap(modeltest.Classifier{Weights: map[string]float32{"good": good, "parcel": good}})))
		}
		job := newJob(t, map[string]string{"a.csv": reviews(0, 4)})
		job.Model = models.Spec{URI: "retrained://model"}
		train(2)
		before := predict(t, job)[1]
		predict(t, job)

		train(-2)
		_, err := Predict(t.Context(), job)
		fixture.Invalid(t, err, c.want)
		job.Overwrite = true
		if after := predict(t, job)[1]; *after.Predicted == *before.Predicted || after.RunID == before.RunID {
			t.Errorf("before, %+v; after, %+v", before, after)
		}
	}
}

func TestAnotherReleasesUnfinishedRunIsNeitherResumedNorLost(t *testing.T) {
	job := newJob(t, map[string]string{"a.csv": reviews(0, 4)})
	predict(t, job)
	asFirstRelease(t, job.Output)
	fixture.Must(t, os.Remove(filepath.Join(job.Output, store.ManifestFile)))
	before := contents(t, job.Output)
	_, err := Predict(t.Context(), job)
	fixture.Invalid(t, err, "another release of drivel started it")
	sameFiles(t, before, contents(t, job.Output))
	job.Overwrite = true
	predict(t, job)
}
