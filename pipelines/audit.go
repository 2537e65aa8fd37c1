package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
)

// An audit's size on sentences. It never depends on the model, so that two models' audits can be compared.
const (
	auditBudget    = 30_000
	callsEachRow   = 100    // of the budget, for each row that is searched for rubbish
	auditWordRows  = 10_000 // in which to find words
	auditLeastRows = 100    // so that the gate has its 30 searched rows, even from a model that gets half of them wrong
	auditPaths     = 6
	sentenceBytes  = 150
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
	data, splits, err := dataset.OpenFor(progress.Watch(ctx, nil), job.Input, job.Data, func() (dataset.Labels, error) { return pin(ctx, &job.Model) })
	if err != nil {
		return results, err
	}
	searched, err := p.fit(job.Sample, len(data.Labels.Names), meanBytes(ctx, data, splits))
	if err != nil {
		return results, err
	}
	if p.Sensitivity.MLM, err = models.ResolveMaskFiller(ctx, p.Sensitivity.MLM); err != nil {
		return results, fmt.Errorf("--mlm: %w", err)
	}
	job.CoverLabels = true
	job.inAudit = true
	first, second := job, job
	if job.checksOutput() {
		if err := checkAuditOutput(ctx, job, p, data, splits); err != nil {
			return results, err
		}
	}
	if job.Output != "" {
		first.Output = store.Join(job.Output, "rubbish")
		second.Output = store.Join(job.Output, "sensitivity")
	}
	second.Sample = cmp.Or(job.Sample, auditWordRows)
	second.Data.LabelColumn = data.Options.LabelColumn
	if results.Rubbish, err = auditRubbish(ctx, first, p.Rubbish, searched, second.Output); err != nil {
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

// checkAuditOutput looks at the audit's folder and both its runs' before either starts.
func checkAuditOutput(ctx context.Context, job Job, p AuditParams, data *dataset.Dataset, splits []dataset.Split) error {
	sources := []ownership.Source{{What: "the input", Location: job.Input}}
	for _, split := range splits {
		sources = append(sources, ownership.Source{What: "the input", Location: store.Join(data.Folder, split.File)})
	}
	sources = append(sources, modelSources(job.Model, p.Rubbish.Similarity, p.Sensitivity.MLM, p.Sensitivity.Judge)...)
	if err := (ownership.Output{Location: job.Output, Kind: ownership.Audit}).Check(ctx, sources); err != nil {
		return err
	}
	for _, command := range ownership.AuditParts {
		if err := runOutput(store.Join(job.Output, command), command).Check(ctx, sources); err != nil {
			return err
		}
	}
	return nil
}

// auditRubbish runs an audit's first half, or finds it finished.
func auditRubbish(ctx context.Context, job Job, p RubbishParams, rows searchedRows, secondHalf string) (*Result, error) {
	job.Sample = rows.today
	if job.Output == "" {
		return Rubbish(ctx, job, p)
	}
	// Overwrite replaces a finished audit. One that stopped in its second half is resumed, as any unfinished run is.
	first, unfinished := rundir.Open(ctx, job.Output)
	_, secondUnfinished := rundir.Open(ctx, secondHalf)
	if unfinished != nil || job.Overwrite && secondUnfinished == nil {
		return Rubbish(ctx, job, p)
	}
	keeping := job
	keeping.Overwrite = false
	if first.Versions.Defaults < 2 {
		keeping.Sample = rows.firstRelease
	}
	result, err := Rubbish(ctx, keeping, p)
	if job.Overwrite && errors.Is(err, errDifferentRun) {
		return Rubbish(ctx, job, p)
	}
	return result, err
}

// pin resolves a classifier once for both runs, and gives its labels.
func pin(ctx context.Context, spec *models.Spec) (dataset.Labels, error) {
	exact := *spec
	exact.Precision = ""
	pinned, model, err := openClassifier(ctx, exact)
	if err != nil {
		return dataset.Labels{}, err
	}
	pinned.Precision = spec.Precision
	*spec = pinned
	return labelsOf(model), nil
}

// searchedRows is how many rows an audit searches, by each version of its defaults.
type searchedRows struct{ firstRelease, today int }

// fit divides the budget, and gives the number of rows to search.
func (p *AuditParams) fit(sample, labels int, size int64) (searchedRows, error) {
	const least = 10 // calls a row
	allDefaults := p.Budget == 0 && sample == 0
	usual := auditBudget * sentenceBytes / min(max(size, sentenceBytes), 10*sentenceBytes)
	usual -= usual % 3000 // so that a few more rows do not change it
	p.Budget = cmp.Or(p.Budget, max(usual, int64(sample)*callsEachRow, int64(labels)*2*least))
	rows := cmp.Or(sample, max(30, labels, int(p.Budget/callsEachRow)))
	p.Rubbish.MaxQueries = int(2*p.Budget/3) / rows
	p.Sensitivity.Bandit.Budget = p.Budget / 3
	if p.Rubbish.MaxQueries < least {
		return searchedRows{}, fault.Invalid("--budget is %d, but %d rows need at least %d model calls", p.Budget, rows, rows*least*3/2)
	}
	// Further rows get the same cap each, so the audit still compares with one of fewer.
	if allDefaults {
		return searchedRows{rows, max(rows, auditLeastRows)}, nil
	}
	return searchedRows{rows, rows}, nil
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
