package pipelines

import (
	"context"
	"errors"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
)

// AuditParams configure Audit. Start from AuditDefaults.
type AuditParams struct {
	// Budget bounds the calls of both searches: two thirds for rubbish, and one for words.
	// If it is 0 it is 30,000, or less for long texts, though never too little for 100 rows.
	Budget int64
	// The audit sets the sizes and limits in these two.
	Rubbish     RubbishParams
	Sensitivity SensitivityParams
}

// AuditDefaults are both jobs' defaults, and a few attribution paths.
func AuditDefaults() AuditParams {
	p := AuditParams{Rubbish: RubbishDefaults(), Sensitivity: SensitivityDefaults()}
	p.Rubbish.Paths = 6
	return p
}

// An AuditResult is what its two jobs came to.
type AuditResult struct{ Rubbish, Sensitivity *Result }

// Audit runs Rubbish and Sensitivity on samples that cover every gold label, into the
// folders rubbish and sensitivity of the job's Output. The two share their Beam jobs.
func Audit(ctx context.Context, job Job, p AuditParams) (results AuditResult, err error) {
	if err := errors.Join(job.Validate(), p.Rubbish.Validate(), p.Sensitivity.Validate()); err != nil {
		return results, err
	}
	ctx = progress.CollectWarnings(ctx)
	input, basis, err := job.open(ctx)
	if err != nil {
		return results, err
	}
	size, err := sizing.FitAudit(ctx, p.request(ctx, job, basis), input.Data, input.Splits)
	if err != nil {
		return results, err
	}
	searchers, err := run.OpenSearchers(ctx, basis.Model, job.Model.Precision)
	if err != nil {
		return results, err
	}

	p.Rubbish.MaxQueries = size.QueriesPerRow
	searching, err := rubbishTask(ctx, auditPart(basis, catalog.Rubbish, size.SearchedRows), searchers, p.Rubbish)
	if err != nil {
		return results, err
	}

	p.Sensitivity.Bandit.Budget = size.WordBudget
	p.Sensitivity.Index.MinCount = size.MinCount
	if err := p.Sensitivity.Validate(); err != nil {
		return results, err
	}
	forWords := auditPart(basis, catalog.Sensitivity, size.WordRows)
	forWords.Data.NoLabels = forWords.Data.LabelColumn == "" // as Sensitivity records it
	probing, err := sensitivityTask(ctx, forWords, searchers, p.Sensitivity)
	if err != nil {
		return results, err
	}

	both, err := job.execute(ctx, "audit", ownership.Audit, input, searching, probing)
	if err != nil {
		return results, err
	}
	return AuditResult{Rubbish: both[0], Sensitivity: both[1]}, nil
}

// request meets a finished audit of the first release with that release's defaults, unless it is to be replaced.
func (p AuditParams) request(ctx context.Context, job Job, basis run.Basis) sizing.AuditRequest {
	searched := auditPart(basis, catalog.Rubbish, 0).Output
	return sizing.AuditRequest{
		Budget: p.Budget, MinCount: p.Sensitivity.Index.MinCount, Sample: job.Sample, Labels: len(basis.Labels),
		FirstDefaults: searched != "" && !job.Overwrite && sizing.HasFirstDefaults(ctx, searched),
	}
}

// auditPart is the basis of one of an audit's runs.
func auditPart(whole run.Basis, kind *catalog.Kind, sample int) run.Basis {
	part := whole
	if whole.Output != "" {
		part.Output = store.Join(whole.Output, kind.Name)
	}
	part.Selection.Sample = sample
	part.Selection.CoverLabels = true
	part.Data = new(*whole.Data)
	return part
}
