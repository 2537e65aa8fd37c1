package pipelines

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/metrics"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/rubbish"
)

// Rubbish searches every selected row, and writes the tables rubbish and
// summary. The job's Model and Seed replace those in p, and the
// Model's Precision sets p.Scout: it is int8 unless fp32 is asked for.
func Rubbish(ctx context.Context, job Job, p rubbish.Params) (*Result, error) {
	p.Model, p.Seed = job.Model, job.Seed
	if err := p.Validate(); err != nil {
		return nil, err
	}
	r, scout, err := newSearch(ctx, job, "rubbish", p)
	if err != nil {
		return nil, err
	}
	p.Model, p.Scout = r.Model, scout
	if p.Modify == "content" || slices.Equal(p.Substitutes, rubbish.Defaults().Substitutes) {
		r.ifForeign = "but the tagger and the prepositions are; use --modify all, and --substitutes with function words of their language"
	}
	r.caveat = " Rows that resist take many times more."
	r.cost.expect(p, r.data.Options.ContextColumn != "")
	return r.execute(ctx, func() error {
		if err := r.computeRows(ctx, "Searching", with(rubbish.Search, p)); err != nil {
			return err
		}
		return r.publish(ctx, metrics.Rubbish, rowTable[schemas.Rubbish](r, "rubbish"))
	})
}
