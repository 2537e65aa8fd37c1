package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/evade"
	"github.com/drivel-go/drivel/io/rundir"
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
	// AdaptiveRows is the most that harmless_words and worst_typo start from. The default is 300, and 60 in an audit. NoAdaptive leaves them out.
	AdaptiveRows int
	NoAdaptive   bool
}

func (p InvarianceParams) settings() edits.Settings {
	s := edits.Settings{Edits: p.Edits, Terms: p.Terms, Templates: p.Templates, AdaptiveRows: cmp.Or(p.AdaptiveRows, 300)}
	if p.NoAdaptive || len(s.Evading(nil).Edits) == 0 {
		s.AdaptiveRows = 0
	}
	return s
}

// settingsFor spells the default labels as the model does.
func (p InvarianceParams) settingsFor(all, defaults []string) edits.Settings {
	s := p.settings()
	for i, label := range all {
		if s.AdaptiveRows > 0 && slices.ContainsFunc(defaults, func(name string) bool { return labels.Index(all, name) == i }) {
			s.Harmless = append(s.Harmless, label)
		}
	}
	return s
}

// Validate reports every bad field, by the name of its flag.
func (p InvarianceParams) Validate() error {
	if p.NoAdaptive && len(p.Edits) > 0 && len(p.settings().Chosen(0)) == 0 && p.settings().Validate() == nil {
		return fault.Flag("adaptive-rows", "is 0, which leaves none of the --edits")
	}
	return p.settings().Validate()
}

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
		return invarianceTask(basis, searchers, p, job.DefaultLabels), nil
	})
}

// invarianceTask is this graph:
//
//	rows → aim → harmless_words
//	rows, after that → edit and classify → variants
//	templates → compare → templates
func invarianceTask(basis run.Basis, searchers identity.Searchers, p InvarianceParams, defaults []string) run.Task {
	basis.Model = searchers.Exact
	settings := p.settingsFor(basis.Labels, defaults)
	evading := settings.Evading(basis.Labels)
	steps := invariance.Params{
		Model: searchers.Exact.Spec, Scout: searchers.Scout.Spec,
		Seed: basis.Selection.Seed, Edits: p.Edits, Terms: p.Terms, Templates: p.Templates,
		AdaptiveRows: settings.AdaptiveRows, Harmless: settings.Harmless,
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
		Kind:       catalog.Invariance,
		Basis:      basis,
		Settings:   []any{settings, map[string]any{"no_templates": noTemplates}},
		MoreModels: map[string]identity.Model{identity.ScoutRole: searchers.Scout},
		Cost:       sizing.Edits(searchers.Cost(), p.settings()),
		Ceiling: func(selected run.Totals, _ int64) int64 {
			return selected.Rows*mostCalls + settings.Fills() + evading.MostCalls(selected.Rows)
		},
		Batches:      int64(len(templatesFor(false))),
		Growth:       2 * mostCalls,
		Doing:        "Editing",
		IfNotEnglish: inOtherLanguages,
		Besides: func(saved run.Saved) run.Forecast {
			f := sizing.Evasions(searchers.Cost(), evading, saved)
			if len(templatesFor(saved.Language().LooksForeign())) == 0 {
				return f
			}
			templates := sizing.Templates(searchers.Cost(), settings)
			return run.Forecast{Calls: f.Calls + templates.Calls, CoreSeconds: f.CoreSeconds + templates.CoreSeconds}
		},
		Compute: func(s beam.Scope, stages run.Stages) error {
			steps.Turkish = stages.Language.LooksTurkish()
			err := editRows(s, stages, steps, basis.Labels)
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
			run.UnevenTable(catalog.Variants, mostCalls+int64(len(evading.Edits))),
			run.KeyedTable(catalog.Fillings, func(saved run.Saved) []string { return templatesFor(saved.Language().LooksForeign()) }),
		},
		Conclude: func(ctx context.Context, saved run.Saved, counts catalog.Counts) (map[*catalog.Table]any, error) {
			saved.CountRows(counts.Metrics)
			if !slices.Contains(evading.Edits, evade.HarmlessWords) {
				return nil, nil
			}
			var aim evade.Aim
			err := saved.Load(ctx, invariance.AimFile, &aim)
			return map[*catalog.Table]any{catalog.HarmlessWords: aim.Words}, err
		},
	}
}

func editRows(s beam.Scope, stages run.Stages, steps invariance.Params, labels []string) error {
	shelf := stages.Saved().Dir.Shelf()
	steps.Folder, steps.Prefix = shelf.Location, shelf.Prefix
	if steps.AdaptiveRows > 0 && !stages.Has(invariance.AimFile) {
		aimed, err := invariance.Aim(s, steps, labels, stages.Rows(s)...)
		if err != nil {
			return err
		}
		stages = stages.After(aimed)
	}
	_, err := stages.OverRows(s, run.With(invariance.Apply, steps))
	return err
}

func init() {
	auditParts[catalog.Invariance] = auditPart{
		validate: func(p AuditParams) error { return p.Invariance.Validate() },
		claim: func(_ context.Context, a audit) (sizing.Claim, error) {
			return sizing.ForRows(35, int64(a.Invariance.settings().MostCalls())), nil
		},
		task: invarianceInAudit,
	}
}

func invarianceInAudit(ctx context.Context, a audit, basis run.Basis, calls int64) (run.Task, error) {
	p, perRow, defaults := a.Invariance, int64(a.Invariance.settings().MostCalls()), a.aimedAt(ctx, basis)
	p.AdaptiveRows = cmp.Or(p.AdaptiveRows, int(a.size.Scaled(60, sizing.LeastAdaptiveRows)))
	if calls > 0 {
		var spent int64
		p.AdaptiveRows, spent = sizing.AdaptiveRows(p.settingsFor(basis.Labels, defaults).Evading(basis.Labels), calls, perRow)
		p.NoAdaptive = p.AdaptiveRows == 0
		calls -= spent
	}
	// Rows come before templates.
	if forRows := calls - p.settings().Fills(); forRows >= sizing.LeastRows*perRow {
		calls = forRows
	} else if calls > 0 {
		p.NoTemplates = true
	}
	basis.Selection.Sample = a.size.Rows(calls/perRow, a.size.Scaled(300, sizing.LeastRows))
	task := invarianceTask(basis, a.searchers, p, defaults)
	task.Follows = a.rowsAfterPredicting(task.Kind, task.Selection.Sample)
	return task, nil
}

// aimedAt gives the default labels, or those of a run that the folder has finished. An audit that is given others keeps its runs.
func (a audit) aimedAt(ctx context.Context, basis run.Basis) (defaults []string) {
	if a.stored == nil || a.job.Overwrite {
		return a.DefaultLabels
	}
	finished, err := rundir.Open(ctx, basis.Output)
	if err != nil {
		return a.DefaultLabels
	}
	stored, _ := finished.Settings["harmless_labels"].([]any)
	for _, label := range stored {
		defaults = append(defaults, fmt.Sprint(label))
	}
	return defaults
}
