package runners

import (
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/proto"
)

// drainShuffles gives a reader to each Reshuffle that has none. Prism would drop such a shuffle,
// and it spins a core for as long as a stage with no output runs.
func drainShuffles(graph *pipepb.Pipeline) {
	parts := graph.GetComponents()
	isRead := map[string]bool{}
	for _, t := range parts.GetTransforms() {
		for _, input := range t.GetInputs() {
			isRead[input] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(parts.GetTransforms())) {
		t := parts.Transforms[id]
		for _, output := range t.GetOutputs() {
			if t.GetSpec().GetUrn() != graphx.URNReshuffle || isRead[output] {
				continue
			}
			drain := output + "-drain"
			parts.Pcollections[drain] = proto.CloneOf(parts.Pcollections[output])
			parts.Pcollections[drain].UniqueName = drain
			parts.Transforms[drain] = &pipepb.PTransform{
				UniqueName: drain, Spec: &pipepb.FunctionSpec{Urn: graphx.URNFlatten},
				Inputs: map[string]string{"i0": output}, Outputs: map[string]string{"i0": drain},
			}
			graph.RootTransformIds = append(graph.RootTransformIds, drain)
		}
	}
}
