package pipelines

import (
	"context"
	"errors"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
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

// An auditPart is how an audit runs a job whose kind is InAudit. Each job enters its own.
type auditPart struct {
	// isAsked is for a job that runs only if it is given something. It may be nil, and so may validate.
	isAsked  func(AuditParams) bool
	validate func(AuditParams) error
	// claim is what it asks of a budget.
	claim func(context.Context, audit) (sizing.Claim, error)
	// task gets its calls of that, or 0 if there is no budget. It sets the size of the basis's sample.
	task func(ctx context.Context, a audit, basis run.Basis, calls int64) (run.Task, error)
}

var auditParts = map[*catalog.Kind]auditPart{}

// onSample is the part of a job that takes one call a row. Without a budget it gets so many sentences, or fewer long texts.
func onSample(rows int64, task func(context.Context, run.Basis) (run.Task, error)) auditPart {
	return auditPart{
		claim: func(context.Context, audit) (sizing.Claim, error) { return sizing.ForRows(10, 1), nil },
		task: func(ctx context.Context, a audit, basis run.Basis, calls int64) (run.Task, error) {
			basis.Selection.Sample = a.size.Rows(calls, a.size.Scaled(rows, rows/10))
			return task(ctx, basis)
		},
	}
}

// tasks has one for each job that can be run.
func (a audit) tasks(ctx context.Context) (tasks []run.Task, _ skips, err error) {
	a.size = sizing.NewAudit(ctx, a.basis.Input, a.Budget, a.job.Sample)
	calls, err := a.divideBudget(ctx)
	if err != nil {
		return nil, nil, err
	}
	if a.searchers, err = identity.OpenSearchers(ctx, a.basis.Model, a.job.Model.Precision); err != nil {
		return nil, nil, err
	}
	skipped := skips{}
	for _, name := range a.Skip {
		if a.asksFor(catalog.Named(name)) {
			skipped[name] = "left out by --skip"
		}
	}
	for i, kind := range a.jobs() {
		task, err := a.task(ctx, kind, calls[i])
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
	if slices.ContainsFunc(tasks, func(t run.Task) bool { return t.Leads }) {
		return tasks, skipped, nil
	}
	for i := range tasks {
		tasks[i].Follows = nil
	}
	return tasks, skipped, nil
}

var errNoJobs = fault.Invalid("none of the audit's jobs could be run")

// divideBudget gives each job's calls, which are all 0 if there is no budget.
func (a audit) divideBudget(ctx context.Context) ([]int64, error) {
	claims := make([]sizing.Claim, len(a.jobs()))
	if a.Budget == 0 {
		return make([]int64, len(claims)), nil
	}
	for i, kind := range a.jobs() {
		var err error
		if claims[i], err = auditParts[kind].claim(ctx, a); err != nil {
			return nil, err
		}
	}
	return sizing.Divide(a.Budget, claims)
}

func (a audit) task(ctx context.Context, kind *catalog.Kind, calls int64) (run.Task, error) {
	if a.Budget > 0 && calls == 0 && !kind.NeedsNoModel {
		return run.Task{}, noRoom("--budget has no room for it")
	}
	basis := a.basis
	if basis.Output != "" {
		basis.Output = store.Join(basis.Output, kind.Name)
	}
	a.searchers.Exact = basis.Shipped(a.searchers.Exact)
	basis.Model = a.searchers.Exact
	basis.Selection.CoverLabels = true
	basis.Data = new(*basis.Data)
	return auditParts[kind].task(ctx, a, basis, calls)
}

// onTraining is a basis with a sample of the training set in place of the input.
func (a audit) onTraining(basis run.Basis, rows int) run.Basis {
	basis.Input = a.training
	basis.Data = &a.training.Data.Options
	basis.Selection = choose.Selection{Sample: rows, CoverLabels: true, Seed: basis.Selection.Seed}
	return basis
}
