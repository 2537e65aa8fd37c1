package run

import (
	"context"

	"github.com/drivel-go/drivel/internal/progress"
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
	if p.MoreModels[identity.ScoutRole].Spec.URI != "" {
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

func (t Task) costIsUnknown() bool {
	for _, m := range t.models() {
		if m.Profile.CostUnknown {
			return true
		}
	}
	return false
}

// priceRequests sets the ceiling, notes a model that runs elsewhere, and counts what goes to chat models.
// A task's own classifier is taken to get all its queries, and any other one for each row.
func (p *planned) priceRequests() {
	const bytesPerToken = 4
	e := &p.estimate
	textTokens := p.Selected.TextBytes / e.SelectedRows / bytesPerToken
	e.CostUnknown = p.costIsUnknown()
	e.MostQueries = p.ceiling()
	e.Requests = 0
	e.Tokens = 0
	for role, m := range p.models() {
		if m.Profile.RequestTokens == 0 {
			continue
		}
		requests := e.SelectedRows
		if role == "model" {
			requests = e.Queries
		}
		e.Requests += requests
		e.Tokens += requests * (textTokens + int64(m.Profile.RequestTokens))
	}
}

// announce tells a branch's estimate.
func (c Config) announce(ctx context.Context, p planned) {
	ctx = p.warnings.In(ctx)
	if p.IfNotEnglish != "" && p.saved().Language().LooksForeign() {
		progress.Warnf(ctx, "The texts do not look like English, %s.", p.IfNotEnglish)
	}
	var name string
	if c.Whole != nil {
		name = p.Kind.Name
	}
	p.estimate.Announce(ctx, name, p.hint, c.Runner)
}
