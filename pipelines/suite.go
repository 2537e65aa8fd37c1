package pipelines

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/align"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/suite"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines/internal/cases"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
	"github.com/drivel-go/drivel/transforms/suite"
)

// SuiteParams configure Suite. The zero value suits a YAML file, and a table with the usual names.
type SuiteParams struct {
	// TestColumn and CapabilityColumn name those of a table, in place of test and capability.
	TestColumn, CapabilityColumn string
}

// layout also has a dataset keep the columns that it needs.
func (p SuiteParams) layout(data *dataset.Options) method.Layout {
	layout := method.Layout{TestColumn: p.TestColumn, CapabilityColumn: p.CapabilityColumn, Keep: data.Keep}
	data.Keep, data.KeepAny = layout.Columns()
	data.KeptFor = map[string]string{p.TestColumn: "test-column", p.CapabilityColumn: "capability-column"}
	return layout
}

// Suite puts every case of the job's Input, a table or a YAML file, to the model. It writes the tables cases and summary.
func Suite(ctx context.Context, job Job, p SuiteParams) (*Result, error) {
	if job.Sample > 0 || job.CoverLabels || job.OnlyLabel != "" || job.MaxTextWords > 0 {
		return nil, fault.Invalid("every case of a suite counts, so it takes no --sample, --cover-labels, --only-label or --max-text-words")
	}
	if method.IsYAML(job.Input) {
		return job.runYAML(progress.CollectWarnings(ctx))
	}
	layout := p.layout(&job.Data)
	return job.runTask(ctx, func(ctx context.Context, basis run.Basis) (run.Task, error) {
		table, err := cases.InTable(ctx, basis.Input, layout)
		return suiteTask(basis, table, layout), err
	})
}

func (j Job) runYAML(ctx context.Context) (*Result, error) {
	if err := j.Validate(); err != nil {
		return nil, err
	}
	file, err := cases.Read(ctx, j.Input)
	if err != nil {
		return nil, err
	}
	model, err := j.openClassifier(ctx, j.Model)
	if err != nil {
		return nil, err
	}
	listed, rows, err := file.For(j.suiteLabels(model))
	if err != nil {
		return nil, err
	}
	model, calls, err := lineUp(ctx, model, align.Aligner{Rows: rows})
	if err != nil {
		return nil, err
	}
	basis := run.Basis{Output: j.Output, Labels: model.Labels, HasWorkersElsewhere: j.Runner.Remote(), OpeningCalls: calls}
	basis.Model = basis.Shipped(model)
	return j.execute(ctx, suiteTask(basis, listed, method.Layout{}))
}

func (j Job) suiteLabels(model identity.Model) method.Labels {
	return method.Labels{All: model.Labels, Scheme: model.Profile.Scheme, Map: j.Data.LabelMap}
}

// suiteTask is this graph:
//
//	cases → classify and judge → cases
func suiteTask(basis run.Basis, own cases.Suite, layout method.Layout) run.Task {
	basis.Input = own.Input
	basis.Selection = choose.Selection{}
	basis.Data = nil
	if own.Input != nil && own.Data != nil {
		basis.Data = &own.Data.Options
	}
	steps := suite.Params{Model: basis.Model.Spec, TestColumn: layout.TestColumn, CapabilityColumn: layout.CapabilityColumn, Keep: layout.Keep}
	return run.Task{
		Kind:     catalog.Suite,
		Basis:    basis,
		Settings: []any{layout},
		Cost:     basis.Model.Cost(1),
		Besides: func(saved run.Saved) run.Forecast {
			edited := own.Calls - saved.Rows()
			return run.Forecast{Calls: edited, CoreSeconds: float64(edited) * basis.Model.Cost(1).OfQuery(float64(saved.TextBytes()/saved.Rows()))}
		},
		Doing:   "Testing",
		Compute: run.EachRow(run.With(suite.Apply, steps)),
		Tables:  []run.Table{run.RowTable(catalog.Cases, 1)},
	}
}

func init() {
	auditParts[catalog.Suite] = auditPart{
		isAsked: func(p AuditParams) bool { return p.SuiteFile != "" },
		claim: func(ctx context.Context, a audit) (sizing.Claim, error) {
			own, _, err := a.openSuite(ctx)
			if err == nil && own.Calls > a.Budget {
				err = fault.Flag("budget", "is %d, but the suite alone takes %d calls, and every case of it counts", a.Budget, own.Calls)
			}
			return sizing.Claim{First: own.Calls}, err
		},
		task: func(ctx context.Context, a audit, basis run.Basis, _ int64) (run.Task, error) {
			own, layout, err := a.openSuite(ctx)
			if err != nil {
				return run.Task{}, fmt.Errorf("--suite: %w", err)
			}
			return suiteTask(basis, own, layout), nil
		},
	}
}

// openSuite reads a table by the input's flags if it has the input's columns, and otherwise by the usual names.
func (a audit) openSuite(ctx context.Context) (_ cases.Suite, layout method.Layout, _ error) {
	if method.IsYAML(a.SuiteFile) {
		file, err := cases.Read(ctx, a.SuiteFile)
		if err != nil {
			return cases.Suite{}, layout, err
		}
		listed, _, err := file.For(a.job.suiteLabels(a.basis.Model))
		return listed, layout, err
	}
	given := a.job.Data
	open := func(options dataset.Options) (*dataset.Dataset, []dataset.Split, error) {
		layout = a.Suite.layout(&options)
		return dataset.OpenFor(progress.Watch(ctx, nil), a.SuiteFile, options, func() (dataset.Labels, error) { return a.basis.Model.Profile.Scheme, nil })
	}
	data, splits, err := open(dataset.Options{TextColumn: given.TextColumn, ContextColumn: given.ContextColumn, LabelColumn: given.LabelColumn, LabelMap: given.LabelMap})
	if errors.Is(err, fault.ErrInvalid) && slices.Contains([]string{"text-column", "context-column", "label-column", "label-map"}, fault.FlagOf(err)) {
		data, splits, err = open(dataset.Options{})
	}
	if err != nil {
		return cases.Suite{}, layout, err
	}
	aligner := align.Aligner{Model: a.basis.Model.Spec, Data: data, Splits: splits}
	if err := aligner.SettleFlags(ctx); err != nil {
		return cases.Suite{}, layout, err
	}
	table, err := cases.InTable(ctx, run.DatasetInput(a.SuiteFile, data, splits), layout)
	return table, layout, err
}
