package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/internal/workdir"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
)

// An audit's size on sentences. It never depends on the model, so that two models' audits can be compared.
const (
	auditBudget   = 30_000
	callsEachRow  = 100    // of the budget, for each row that is searched for rubbish
	auditWordRows = 10_000 // in which to find words
	auditPaths    = 6
	sentenceBytes = 150
)

// AuditParams configure Audit. Start from AuditDefaults.
type AuditParams struct {
	// Budget bounds the calls of both searches: two thirds for rubbish, and one for words.
	// If it is 0 it is 30,000, or less for long texts.
	Budget int64
	// The audit sets the sizes and limits in these two.
	Rubbish     RubbishParams
	Sensitivity SensitivityParams
}

// AuditDefaults are both jobs' defaults, and a few attribution paths.
func AuditDefaults() AuditParams {
	p := AuditParams{Rubbish: RubbishDefaults(), Sensitivity: SensitivityDefaults()}
	p.Rubbish.Paths = auditPaths
	return p
}

// An AuditResult is what its two jobs came to.
type AuditResult struct{ Rubbish, Sensitivity *Result }

// Audit runs Rubbish and then Sensitivity on samples that cover every gold label, into
// the folders rubbish and sensitivity of the job's Output.
func Audit(ctx context.Context, job Job, p AuditParams) (results AuditResult, err error) {
	if err := errors.Join(job.Validate(), p.Rubbish.Validate(), p.Sensitivity.Validate()); err != nil {
		return results, err
	}
	if owner, err := (workdir.Dir{Location: job.Output}).Owner(ctx); job.Output != "" && (err != nil || owner != "") {
		return results, cmp.Or(err, fault.Invalid("%s holds a single run; choose another --output for an audit", job.Output))
	}
	data, splits, err := dataset.Open(progress.Watch(ctx, nil), job.Input, job.Data)
	if err != nil {
		return results, err
	}
	labels, err := pin(ctx, &job.Model)
	if err != nil {
		return results, err
	}
	first, second := job, job
	if first.Sample, err = p.fit(job.Sample, labels, meanBytes(ctx, data, splits)); err != nil {
		return results, err
	}
	if p.Sensitivity.MLM, err = models.ResolveMaskFiller(ctx, p.Sensitivity.MLM); err != nil {
		return results, fmt.Errorf("--mlm: %w", err)
	}
	first.Output, second.Output = store.Join(job.Output, "rubbish"), store.Join(job.Output, "sensitivity")
	first.CoverLabels, second.CoverLabels, second.Sample = true, true, cmp.Or(job.Sample, auditWordRows)
	second.Data.LabelColumn = data.Options.LabelColumn
	if results.Rubbish, err = Rubbish(ctx, first, p.Rubbish); err != nil {
		return results, err
	}
	rows := int64(second.Sample)
	if r := results.Rubbish; r.Manifest != nil {
		rows = min(rows, r.Manifest.InputRows)
	} else {
		rows = min(rows, r.Estimate.InputRows)
	}
	// In a small dataset, few words recur.
	p.Sensitivity.Index.MinCount = min(p.Sensitivity.Index.MinCount, 1+rows/100)
	results.Sensitivity, err = Sensitivity(ctx, second, p.Sensitivity)
	return results, err
}

// pin resolves a classifier once for both runs, and counts its labels.
func pin(ctx context.Context, spec *models.Spec) (labels int, err error) {
	asked := spec.Precision
	spec.Precision = ""
	if *spec, err = models.ResolveClassifier(ctx, *spec); err != nil {
		return 0, err
	}
	model, err := models.OpenClassifier(ctx, *spec)
	if spec.Precision = asked; err != nil {
		return 0, err
	}
	return len(model.Labels()), nil
}

// fit divides the budget, and gives the number of rows to search.
func (p *AuditParams) fit(sample, labels int, size int64) (rows int, _ error) {
	const least = 10 // calls a row
	usual := auditBudget * sentenceBytes / min(max(size, sentenceBytes), 10*sentenceBytes)
	usual -= usual % 3000 // so that a few more rows do not change it
	p.Budget = cmp.Or(p.Budget, max(usual, int64(sample)*callsEachRow, int64(labels)*2*least))
	rows = cmp.Or(sample, max(30, labels, int(p.Budget/callsEachRow)))
	p.Rubbish.MaxQueries, p.Sensitivity.Bandit.Budget = int(2*p.Budget/3)/rows, p.Budget/3
	if p.Rubbish.MaxQueries < least {
		return 0, fault.Invalid("--budget is %d, but %d rows need at least %d model calls", p.Budget, rows, rows*least*3/2)
	}
	return rows, nil
}

// meanBytes is of the first rows. The plan reports any fault in them.
func meanBytes(ctx context.Context, data *dataset.Dataset, splits []dataset.Split) int64 {
	var rows, size int64
	for i := 0; i < len(splits) && rows < 1000; i++ {
		for row, err := range data.Rows(progress.Watch(ctx, nil), splits[i]) {
			if err != nil || rows == 1000 {
				break
			}
			rows, size = rows+1, size+int64(len(row.Text)+len(row.Context))
		}
	}
	return size / max(1, rows)
}
