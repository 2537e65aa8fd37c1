package inspect

import (
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func TestMistakesAreNamedTogether(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	_, err := Learn(s, Defaults(), beam.Create(s, "a text"))
	fixture.Invalid(t, err, "Folder is empty", "Rows is 0", "Row")
}
