package pipelines

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/kballard/go-shellquote"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/internal/suggest"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/rubbish"
	"github.com/drivel-go/drivel/transforms/similarity"
)

// RubbishParams configure Rubbish. Start from RubbishDefaults.
type RubbishParams struct {
	// The job's Model and Seed replace those in Params, and the Model's Precision
	// sets Scout: it is int8 unless fp32 is asked for. An empty RubbishLabel
	// stands for a label named rubbish that no gold label is, and "-" for none.
	rubbish.Params
	// Similarity, if it has a URI, is the embedding model for the column similarity.
	Similarity models.Spec `json:"-"`
	// Paths is how many evenly spaced rows get an attribution path. Each costs its words times its edits in queries.
	Paths int64 `json:"paths,omitempty"`
	// ShortPaths takes a short text from near each of those places, whose path costs far less.
	ShortPaths bool `json:"short_paths,omitempty"`
}

// RubbishDefaults are the search's defaults, and nothing that costs extra.
func RubbishDefaults() RubbishParams { return RubbishParams{Params: rubbish.Defaults()} }

// Validate reports every bad field, by the name of its flag.
func (p RubbishParams) Validate() error {
	var c fault.Checks
	c.RequireFlag("paths", p.Paths >= 0, "is %d; it must not be negative", p.Paths)
	return errors.Join(p.Params.Validate(), c.Err())
}

// Rubbish searches every selected row. It writes the tables rubbish and summary,
// cues unless the method is reduction, and paths if asked.
func Rubbish(ctx context.Context, job Job, p RubbishParams) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return job.runTask(ctx, func(ctx context.Context, basis run.Basis) (run.Task, error) {
		searchers, err := identity.OpenSearchers(ctx, basis.Model, job.Model.Precision)
		if err != nil {
			return run.Task{}, err
		}
		return rubbishTask(ctx, basis, searchers, p)
	})
}

// rubbishTask is this graph:
//
//	rows → search → similarity → rubbish, and from its tally cues
//	                   └→ a few rows → paths
func rubbishTask(ctx context.Context, basis run.Basis, searchers identity.Searchers, p RubbishParams) (_ run.Task, err error) {
	basis.Model = searchers.Exact
	wasAsked := p.RubbishLabel != ""
	if p.RubbishLabel, err = settleRubbishLabel(basis.Labels, p.RubbishLabel); err != nil {
		return run.Task{}, err
	}
	checkLabels := func(gold []string) error {
		if wasAsked {
			return nil
		}
		return checkRubbishLabel(p.RubbishLabel, gold)
	}
	p.Seed = basis.Selection.Seed
	searching := p.Params
	searching.Model = searchers.Exact.Spec
	searching.Scout = searchers.Scout.Spec
	// The manifest has the models apart from the settings.
	p.Model = models.Spec{}
	p.Scout = models.Spec{}

	var embedder identity.Model
	var compare run.Stage
	if p.Similarity.URI != "" {
		if embedder, err = identity.OpenModel(ctx, "similarity-model", basis.Beside(p.Similarity), models.ResolveEmbedder, models.OpenEmbedder); err != nil {
			return run.Task{}, err
		}
		compare = run.With(similarity.Apply, similarity.Params{Model: embedder.Spec})
	}

	paths := run.Spaced{Table: catalog.Paths.Name, Rows: p.Paths, BytesEach: 64 << 10}
	var choose run.Stage
	if p.ShortPaths {
		paths.Among = shortAmong
		choose = keepShortest
	}
	tables := []run.Table{run.RowTable(catalog.RubbishRows, 1)}
	if p.Paths > 0 {
		tables = append(tables, run.SpacedTable(paths))
	}
	pairs := basis.Data.ContextColumn != ""
	return run.Task{
		Kind:       catalog.Rubbish,
		Basis:      basis,
		Settings:   []any{p},
		MoreModels: map[string]identity.Model{identity.ScoutRole: searchers.Scout, "similarity-model": embedder},
		Cost:       sizing.Search(searchers.Cost(), searching, len(basis.Labels), pairs),
		Doing:      "Searching",
		Ceiling: func(selected run.Totals, chunks int64) int64 {
			return sizing.SearchCeiling(searching, p.Paths, selected, chunks)
		},
		Batches:      p.Paths,
		CheckLabels:  checkLabels,
		IfNotEnglish: p.ifNotEnglish(),
		Compute: func(s beam.Scope, stages run.Stages) error {
			found, err := stages.OverRows(s, run.Chain(run.With(rubbish.Search, searching), compare))
			if err != nil || p.Paths == 0 {
				return err
			}
			return stages.OverSpaced(s, paths, found, run.Chain(choose, run.With(rubbish.Paths, searching.Model)))
		},
		Tables: tables,
		Conclude: func(ctx context.Context, _ run.Saved, counts catalog.Counts) (map[*catalog.Table]any, error) {
			return cues(ctx, searching, pairs, counts.Metrics)
		},
	}, nil
}

func (p RubbishParams) ifNotEnglish() string {
	if p.Modify == "content" || slices.Equal(p.Substitutes, rubbish.Defaults().Substitutes) {
		return "but the tagger and the prepositions are; use --modify all, and --substitutes with function words of their language"
	}
	return ""
}

// cues says which substitutes carry which label. Reduction has no substitutes.
func cues(ctx context.Context, p rubbish.Params, pairs bool, tally metrics.Tally) (map[*catalog.Table]any, error) {
	if p.Method == "reduction" {
		return nil, nil
	}
	model, err := models.OpenClassifier(ctx, p.Model)
	if err != nil {
		return nil, err
	}
	leanings, err := search.Lean(ctx, model, p.Substitutes, pairs)
	if err != nil {
		return nil, err
	}
	rows := tally.Cues(model.Labels(), p.Substitutes, leanings.Probabilities(), search.Control(ctx, model, pairs))
	return map[*catalog.Table]any{catalog.Cues: rows}, ctx.Err()
}

// settleRubbishLabel gives the model's own name for the label, if any, that it gives to nonsense.
func settleRubbishLabel(names []string, asked string) (string, error) {
	if asked == "-" {
		return "", nil
	}
	i := labels.Index(names, cmp.Or(asked, labels.Rubbish))
	switch {
	case asked != "" && i < 0:
		return "", fault.Flag("rubbish-label", "is %q, but the model's labels are %q%s", asked, names, suggest.Ending(asked, names))
	case asked != "":
		return names[i], nil
	case i < 0 || len(names) < 3: // with two labels, one called rubbish is what the model is for
		return "", nil
	}
	return names[i], nil
}

// checkRubbishLabel is for one that was found by its name. The rows bear that out if they have gold labels, and none has that one.
func checkRubbishLabel(label string, gold []string) error {
	if label == "" || len(gold) > 0 && !slices.Contains(gold, label) {
		return nil
	}
	return fault.InFlag("rubbish-label", fault.Invalid("the label %q may be the model's way to refuse nonsense, or an ordinary one; "+
		"give --rubbish-label=%s if it is the first, or --rubbish-label=- if not", label, shellquote.Join(label)))
}

func init() {
	auditParts[catalog.Rubbish] = auditPart{
		validate: func(p AuditParams) error { return p.Rubbish.Validate() },
		claim: func(_ context.Context, a audit) (sizing.Claim, error) {
			rows, each, err := a.size.Search(len(a.basis.Labels))
			return sizing.Claim{First: int64(rows) * int64(each)}, err
		},
		task: func(ctx context.Context, a audit, basis run.Basis, _ int64) (_ run.Task, err error) {
			if basis.Selection.Sample, a.Rubbish.MaxQueries, err = a.size.Search(len(basis.Labels)); err != nil {
				return run.Task{}, err
			}
			task, err := rubbishTask(ctx, basis, a.searchers, a.Rubbish)
			task.Follows = a.rowsAfterPredicting(catalog.Rubbish, basis.Selection.Sample)
			return task, err
		},
	}
}

// realLabels are the model's, less any that the audit will take for its way to refuse nonsense.
func (a audit) realLabels() []string {
	var forNonsense string
	if !slices.Contains(a.Skip, catalog.Rubbish.Name) {
		forNonsense, _ = settleRubbishLabel(a.basis.Labels, a.Rubbish.RubbishLabel) // the task tells of any mistake
	}
	return slices.DeleteFunc(slices.Clone(a.basis.Labels), func(label string) bool { return label == forNonsense || label == schemas.Abstained })
}
