package invariance

import (
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

var params = Params{Model: modeltest.Classifier{}.Spec()}

func TestOtherInputsAreRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) { return Apply(s, in, params) })
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) { return Compare(s, in, params) })
}
