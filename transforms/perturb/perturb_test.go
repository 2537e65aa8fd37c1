package perturb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/perturb"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

var params = perturb.Params{Model: modeltest.MaskFiller{Words: []string{"good", "long", "Long", "short", "dull", "new"}}.Spec(), Replacements: 3}

func init() { beam.RegisterFunction(describe) }

func describe(key string, batch []schemas.Probe) string {
	parts := []string{key}
	for _, r := range batch {
		var offered []string
		for _, trial := range slices.Concat(r.Trials, r.Spare) {
			offered = append(offered, trial.Replacement)
		}
		slices.Sort(offered)
		parts = append(parts, fmt.Sprintf("%d of %v, %d calls", len(r.Trials), offered, r.Calls))
	}
	return strings.Join(parts, " | ")
}

func TestOnlyProbesThatAskGetTheLikeliestOtherWords(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		row := schemas.Row{Text: "a good film"}
		probes := beamtest.Batch(s, "k", schemas.Probe{Row: row, Start: 2, End: 6, Take: 2}, schemas.Probe{Row: row, Start: 2, End: 6})
		beamtest.Says(s, describe, beam.Must(perturb.Apply(s, probes, params)), "k | 2 of [dull long short], 1 calls | 0 of [], 0 calls")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return perturb.Apply(s, in, params)
	})
}
