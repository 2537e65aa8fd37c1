package pipelines

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/copies"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/classify"
)

// Predict classifies every selected row, and writes the tables predictions and summary.
// A multi-label model needs no target label here: every label gets its probability.
func Predict(ctx context.Context, job Job) (*Result, error) {
	result, err := job.runTask(ctx, predictTask)
	if !errors.Is(err, models.ErrMultiLabel) {
		return result, err
	}
	// One column of gold labels cannot be held against several labels at once.
	if job.Data.LabelColumn != "" || job.OnlyLabel != "" {
		return nil, err
	}
	progress.Notef(ctx, "The model scores each label on its own, so all are written, and no gold labels are read. --target-label takes one.")
	job.Data.NoLabels = true
	options := map[string]string{models.OptionEveryLabel: "true"}
	maps.Copy(options, job.Model.Options)
	job.Model.Options = options
	return job.runTask(ctx, predictTask)
}

// predictTask is this graph:
//
//	rows → classify → predictions
//	predictions, and any training set → copies
func predictTask(_ context.Context, basis run.Basis) (run.Task, error) {
	if p := basis.Model.Profile; p.Sigmoid && p.Margins {
		return run.Task{}, fault.Invalid("the model gives each of %q a margin of its own, and no probability; %w", basis.Labels, models.ErrMultiLabel)
	}
	table := run.RowTable(catalog.Predictions, 1)
	if basis.Data.LabelColumn != "" {
		table.Meet = findCopies
	}
	return run.Task{
		Kind:     catalog.Predict,
		Basis:    basis,
		Cost:     basis.Model.Cost(1),
		Doing:    "Classifying",
		Compute:  run.EachRow(run.With(classify.Apply, classify.Params{Model: basis.Model.Spec})),
		Tables:   []run.Table{table},
		Conclude: recordCopies,
	}, nil
}

func findCopies(s beam.Scope, m run.Meeting) error {
	m.Commit(s, copies.Find(s, m.Batches, m.Against, m.Buckets))
	return nil
}

func recordCopies(ctx context.Context, saved run.Saved, counts catalog.Counts) (map[*catalog.Table]any, error) {
	var found copies.Found
	if has, err := saved.Dir.Has(ctx, copies.Key); !has {
		return nil, err
	}
	if err := saved.Load(ctx, copies.Key, &found); err != nil {
		return nil, err
	}
	conflicting, errOfConflicts := casesAt(ctx, saved, found.Conflicting)
	shared, errOfShared := casesAt(ctx, saved, found.Shared)
	found.Counts.Record(counts.Evidence, conflicting, shared)
	return nil, cmp.Or(errOfConflicts, errOfShared)
}

func casesAt(ctx context.Context, saved run.Saved, rows []int64) (cases []schemas.Case, _ error) {
	for _, row := range rows {
		var chunk []schemas.Prediction
		if err := saved.LoadAround(ctx, row, &chunk); err != nil {
			return nil, err
		}
		cases = append(cases, catalog.CaseOf(&chunk[slices.IndexFunc(chunk, func(p schemas.Prediction) bool { return p.RowIndex == row })]))
	}
	return cases, nil
}

func init() {
	part := onSample(0, predictTask)
	part.task = func(ctx context.Context, a audit, basis run.Basis, calls int64) (run.Task, error) {
		basis.Selection.Sample = a.size.Rows(calls, a.size.Predicted(basis.Model))
		if old := a.baseline.Of(catalog.Predict); old != nil && a.Budget == 0 && a.job.Sample == 0 {
			// It takes at least the baseline's rows, however much slower this model is.
			basis.Selection.Sample = max(basis.Selection.Sample, int(min(old.SelectedRows, a.size.MostPredicted(basis.Model))))
		}
		task, err := predictTask(ctx, basis)
		if err != nil {
			return task, err
		}
		task.Leads = true
		// It counts the gold labels of the rows that hold each term.
		task.Settings = []any{edits.Settings{Terms: a.Invariance.Terms}}
		if task.Against = a.training; task.Against != nil {
			task.Tables[0].Meet = findCopies
		}
		return task, nil
	}
	auditParts[catalog.Predict] = part
}
