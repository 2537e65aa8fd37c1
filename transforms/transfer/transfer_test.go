package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/transfer"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

var params = transfer.Params{Targets: []transfer.Target{{
	Name:   "other",
	Model:  modeltest.Classifier{Weights: map[string]float32{"good": 2, "dull": -1, "above": 3}}.Spec(),
	Labels: map[string]string{"bad": "negative", "fine": "positive"},
}}}

func init() { beam.RegisterFunction(describe) }

func describe(key string, batch []schemas.Transfer) string {
	parts := []string{key}
	for _, r := range batch {
		parts = append(parts, fmt.Sprintf("%s %v", *r.Label, *r.Transferred))
	}
	return strings.Join(parts, " | ")
}

func TestLabelsAreComparedByTheTargetsNames(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		rows := beamtest.Batch(s, "k", schemas.Row{Text: "above", Label: "fine"}, schemas.Row{Text: "above", Label: "bad"})
		beamtest.Says(s, describe, beam.Must(transfer.Apply(s, rows, params)), "k | fine true | bad false")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return transfer.Apply(s, in, params)
	})
}
