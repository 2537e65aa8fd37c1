package pipelines

import (
	"context"
	"errors"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/labels"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/rubbish"
	"github.com/drivel-go/drivel/transforms/similarity"
)

// RubbishParams configure Rubbish. Start from RubbishDefaults.
type RubbishParams struct {
	// The job's Model and Seed replace those in Params, and the Model's Precision
	// sets Scout: it is int8 unless fp32 is asked for. An empty RubbishLabel
	// stands for a label named rubbish, if the model has one, and "-" for none.
	rubbish.Params
	// Similarity, if it has a URI, is the embedding model for the column similarity.
	Similarity models.Spec `json:"-"`
	// Paths is how many evenly spaced rows get an attribution path. Each costs its words times its edits in queries.
	Paths int64 `json:"paths,omitempty"`
}

// RubbishDefaults are the search's defaults, and nothing that costs extra.
func RubbishDefaults() RubbishParams { return RubbishParams{Params: rubbish.Defaults()} }

// Validate reports every bad field, by the name of its flag.
func (p RubbishParams) Validate() error {
	var c fault.Checks
	c.Require(p.Paths >= 0, "--paths is %d; it must not be negative", p.Paths)
	return errors.Join(p.Params.Validate(), c.Err())
}

// Rubbish searches every selected row. It writes the tables rubbish and summary,
// cues unless the method is reduction, and paths if asked.
func Rubbish(ctx context.Context, job Job, p RubbishParams) (*Result, error) {
	ctx = progress.CollectWarnings(ctx)
	p.Model, p.Scout, p.Seed = models.Spec{}, models.Spec{}, job.Seed
	if err := p.Validate(); err != nil {
		return nil, err
	}
	r, scout, err := newSearch(ctx, job, "rubbish", p)
	if err != nil {
		return nil, err
	}
	p.Model, p.Scout = r.Model, scout
	if p.RubbishLabel, err = r.rubbishLabel(ctx, p.RubbishLabel); err != nil {
		return nil, err
	}
	searching := with(rubbish.Search, p.Params)
	if p.Similarity.URI != "" {
		if p.Similarity, err = addModel(ctx, r, "similarity-model", p.Similarity, models.ResolveEmbedder, models.OpenEmbedder); err != nil {
			return nil, err
		}
		searching = chain(searching, with(similarity.Apply, similarity.Params{Model: p.Similarity}))
	}
	if p.Modify == "content" || slices.Equal(p.Substitutes, rubbish.Defaults().Substitutes) {
		r.ifForeign = "but the tagger and the prepositions are; use --modify all, and --substitutes with function words of their language"
	}
	r.caveat = " Rows that resist take many times more."
	r.cost.expect(p.Params, r.pairs())
	return r.execute(ctx, func() error {
		if err := r.computeRows(ctx, "Searching", searching); err != nil {
			return err
		}
		tables := []publication{rowTable[schemas.Rubbish](r, "rubbish")}
		if p.Paths > 0 {
			paths, err := r.tracePaths(ctx, p.Paths)
			if tables = append(tables, paths); err != nil {
				return err
			}
		}
		if err := r.publish(ctx, tables...); err != nil {
			return err
		}
		if p.Method != "reduction" {
			if err := r.publishCues(ctx, p.Substitutes); err != nil {
				return err
			}
		}
		return r.summarise(ctx, metrics.Rubbish)
	})
}

// rubbishLabel settles which label, if any, the model gives to nonsense.
func (r *run) rubbishLabel(ctx context.Context, asked string) (string, error) {
	delete(r.manifest.Settings, "rubbish_label")
	names := r.manifest.Labels
	i := labels.Index(names, asked)
	switch {
	case asked == "":
		// With two labels, one called rubbish is what the model is for.
		if i = labels.Index(names, labels.Rubbish); i < 0 || len(names) < 3 {
			return "", nil
		}
		progress.Warnf(ctx, "The label %q is taken as the model's way to refuse nonsense. If it is an ordinary one, give --rubbish-label=-.", names[i])
	case asked == "-":
		return "", nil
	case i < 0:
		return "", fault.Invalid("--rubbish-label is %q, but the model's labels are %q", asked, names)
	}
	r.manifest.Settings["rubbish_label"] = names[i]
	return names[i], nil
}
