package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
)

// skips say why jobs are left out, by their names.
type skips map[string]string

// add is for a job that the user wanted.
func (s skips) add(ctx context.Context, kind *catalog.Kind, why string) {
	s[kind.Name] = why
	progress.Notef(ctx, progress.WarningPrefix+"the audit goes on without %s: %s.", kind.Name, why)
}

// A noRoom says why the audit goes on without a job.
type noRoom string

func (n noRoom) Error() string { return string(n) }

// tasks has one for each job that can be run.
func (a audit) tasks(ctx context.Context) (tasks []run.Task, _ skips, _ error) {
	request := sizing.AuditRequest{
		Budget: a.Budget, MinCount: a.Sensitivity.Index.MinCount, Sample: a.job.Sample, Labels: len(a.basis.Labels),
		Jobs: a.jobs(), Edits: a.Invariance.settings(), HasTraining: a.training != nil,
	}
	size, err := sizing.FitAudit(ctx, request, a.basis.Input)
	if err != nil {
		return nil, nil, err
	}
	if a.job.Model.Precision != "fp32" {
		a.Sensitivity.MLM = identity.InInt8(a.Sensitivity.MLM)
	}
	searchers, err := identity.OpenSearchers(ctx, a.basis.Model, a.job.Model.Precision)
	if err != nil {
		return nil, nil, err
	}
	skipped := skips{}
	for _, kind := range catalog.AuditParts() {
		if slices.Contains(a.Skip, kind.Name) {
			skipped[kind.Name] = "left out by --skip"
			continue
		}
		task, err := a.task(ctx, kind, size, searchers)
		if why, isLeftOut := errors.AsType[noRoom](err); isLeftOut {
			skipped.add(ctx, kind, string(why))
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		tasks = append(tasks, task)
	}
	if len(tasks) == 0 {
		return nil, nil, errNoJobs
	}
	return tasks, skipped, nil
}

var errNoJobs = fault.Invalid("none of the audit's jobs could be run")

func (a audit) task(ctx context.Context, kind *catalog.Kind, size sizing.Audit, searchers identity.Searchers) (run.Task, error) {
	if size.Rows[kind] == 0 {
		return run.Task{}, noRoom("--budget has no room for it")
	}
	basis := a.basis
	if basis.Output != "" {
		basis.Output = store.Join(basis.Output, kind.Name)
	}
	searchers.Exact = basis.Shipped(searchers.Exact)
	basis.Model = searchers.Exact
	basis.Selection.Sample = size.Rows[kind]
	basis.Selection.CoverLabels = true
	basis.Data = new(*basis.Data)

	switch kind {
	case catalog.Rubbish:
		a.Rubbish.MaxQueries = size.QueriesPerRow
		return rubbishTask(ctx, basis, searchers, a.Rubbish)
	case catalog.Sensitivity:
		a.Sensitivity.Bandit.Budget = size.WordBudget
		a.Sensitivity.Index.MinCount = size.MinCount
		if err := a.Sensitivity.Validate(); err != nil {
			return run.Task{}, err
		}
		basis.Data.NoLabels = basis.Data.LabelColumn == "" // as Sensitivity records it
		return sensitivityTask(ctx, basis, searchers, a.Sensitivity)
	case catalog.Shortcuts:
		a.Shortcuts.Budget = size.ShortcutBudget
		return a.shortcutsTask(ctx, basis, searchers)
	case catalog.Invariance:
		a.Invariance.NoTemplates = a.Invariance.NoTemplates || size.NoTemplates
		return invarianceTask(basis, searchers, a.Invariance), nil
	}
	return predictTask(ctx, basis)
}

// shortcutsTask searches the training set, if there is one.
func (a audit) shortcutsTask(ctx context.Context, basis run.Basis, searchers identity.Searchers) (run.Task, error) {
	if a.training != nil {
		basis.Input = a.training
		basis.Data = &a.training.Data.Options
		basis.Selection.OnlyLabel = ""
		basis.Selection.MaxWords = 0
	}
	if basis.Selection.Sample < shortcuts.LeastRows || !sizing.HasRows(ctx, basis.Input, shortcuts.LeastRows) {
		return run.Task{}, noRoom(fmt.Sprintf("it takes %d rows, or a --train that has them", shortcuts.LeastRows))
	}
	a.Shortcuts.Embedder.URI = cmp.Or(a.Shortcuts.Embedder.URI, ShortcutsDefaults().Embedder.URI)
	task, err := shortcutsTask(ctx, basis, searchers, a.Shortcuts)
	task.Dispensable = true
	return task, err
}
