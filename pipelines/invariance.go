package pipelines

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
	"github.com/drivel-go/drivel/transforms/invariance"
)

// InvarianceParams configure Invariance. The zero value has every built-in edit, term and template.
// The fields are those of invariance.Params.
type InvarianceParams struct {
	Edits     []string
	Terms     map[string][]string
	Templates []string
	// NoTemplates tries terms only in the rows that have them.
	NoTemplates bool
}

func (p InvarianceParams) settings() edits.Settings {
	return edits.Settings{Edits: p.Edits, Terms: p.Terms, Templates: p.Templates}
}

// Validate reports every bad field, by the name of its flag.
func (p InvarianceParams) Validate() error { return p.settings().Validate() }

// Invariance edits every selected row in ways that should leave its label alone, and puts names, places
// and identity terms into neutral templates. It writes the tables variants, templates and summary.
func Invariance(ctx context.Context, job Job, p InvarianceParams) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return job.runTask(ctx, func(ctx context.Context, basis run.Basis) (run.Task, error) {
		searchers, err := identity.OpenSearchers(ctx, basis.Model, job.Model.Precision)
		if err != nil {
			return run.Task{}, err
		}
		return invarianceTask(basis, searchers, p), nil
	})
}

// invarianceTask is this graph:
//
//	rows → edit and classify → variants
//	templates → compare → templates
func invarianceTask(basis run.Basis, searchers identity.Searchers, p InvarianceParams) run.Task {
	basis.Model = searchers.Exact
	steps := invariance.Params{
		Model: searchers.Exact.Spec, Scout: searchers.Scout.Spec,
		Seed: basis.Selection.Seed, Edits: p.Edits, Terms: p.Terms, Templates: p.Templates,
	}
	// A template is one text, so a model of pairs has none.
	noTemplates := p.NoTemplates || basis.Data.ContextColumn != ""
	templatesFor := func(looksForeign bool) (keys []string) {
		if noTemplates || looksForeign && p.Templates == nil {
			return nil
		}
		for i := range p.settings().ChosenTemplates() {
			keys = append(keys, edits.TemplateKey(i))
		}
		return keys
	}
	mostCalls := int64(p.settings().MostCalls())
	inOtherLanguages := "so the built-in sentences are skipped, and the built-in terms and the edits typo, greeting and padding are tried only in rows that do; " +
		"give --terms and --templates in their language"
	if p.Terms != nil && p.Templates != nil {
		inOtherLanguages = ""
	}
	return run.Task{
		Kind:         catalog.Invariance,
		Basis:        basis,
		Settings:     []any{p.settings(), map[string]any{"no_templates": noTemplates}},
		MoreModels:   map[string]identity.Model{identity.ScoutRole: searchers.Scout},
		Cost:         sizing.Edits(searchers.Cost(), p.settings()),
		Ceiling:      func(selected run.Totals, _ int64) int64 { return selected.Rows*mostCalls + p.settings().Fills() },
		Batches:      int64(len(templatesFor(false))),
		Growth:       2 * mostCalls,
		Doing:        "Editing",
		IfNotEnglish: inOtherLanguages,
		Besides: func(saved run.Saved) run.Forecast {
			if len(templatesFor(saved.Language().LooksForeign())) == 0 {
				return run.Forecast{}
			}
			return sizing.Templates(basis.Model, p.settings())
		},
		Compute: func(s beam.Scope, stages run.Stages) error {
			steps.Turkish = stages.Language.LooksTurkish()
			_, err := stages.OverRows(s, run.With(invariance.Apply, steps))
			if err != nil || len(templatesFor(stages.Language.LooksForeign())) == 0 {
				return err
			}
			templates, err := invariance.Templates(s, steps)
			if err != nil {
				return err
			}
			return stages.Over(s, templates, run.With(invariance.Compare, steps))
		},
		Tables: []run.Table{
			run.UnevenTable(catalog.Variants, mostCalls),
			run.KeyedTable(catalog.Fillings, func(saved run.Saved) []string { return templatesFor(saved.Language().LooksForeign()) }),
		},
		Conclude: func(_ context.Context, saved run.Saved, counts catalog.Counts) (map[*catalog.Table]any, error) {
			saved.CountRows(counts.Metrics)
			return nil, nil
		},
	}
}

func init() {
	auditParts[catalog.Invariance] = auditPart{
		validate: func(p AuditParams) error { return p.Invariance.Validate() },
		claim: func(a audit) (sizing.Claim, error) {
			return sizing.ForRows(35, int64(a.Invariance.settings().MostCalls())), nil
		},
		task: func(_ context.Context, a audit, basis run.Basis, calls int64) (run.Task, error) {
			p, perRow := a.Invariance, int64(a.Invariance.settings().MostCalls())
			// Rows come before templates.
			if forRows := calls - p.settings().Fills(); forRows >= sizing.LeastRows*perRow {
				calls = forRows
			} else if calls > 0 {
				p.NoTemplates = true
			}
			basis.Selection.Sample = a.size.Rows(calls/perRow, a.size.Scaled(300, sizing.LeastRows))
			task := invarianceTask(basis, a.searchers, p)
			task.Follows = a.rowsAfterPredicting(task.Kind, task.Selection.Sample)
			return task, nil
		},
	}
}
