package run

import (
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/transforms/batch"
)

// ceiling is the most texts that a branch sends to its classifiers, or 0 if nothing bounds them.
func (p planned) ceiling() int64 {
	most := p.estimate.Queries
	if p.Ceiling != nil {
		most = p.Ceiling(p.Selected, int64(p.Chunks))
	}
	if most == 0 {
		return 0
	}
	// Each text that int8 screens may go to the model itself too.
	if p.MoreModels[ScoutRole].Spec.URI != "" {
		const forChoosingInt8 = 12
		most = 2*most + forChoosingInt8
	}

	most += p.OpeningCalls
	batches := int64(p.Chunks) + p.Batches
	if p.Index != nil {
		batches += int64(4 * p.estimate.CoreSeconds / batch.Defaults().Seconds)
	}
	// A model is asked about fixed texts as it is opened, twice as it is examined, on resuming, after each batch, and at the end.
	const otherLooks = 6
	return most + int64(len(p.witnesses))*((batches+otherLooks)*identity.FixedCalls+identity.OwnCalls)
}
