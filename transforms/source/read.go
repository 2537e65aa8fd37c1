package source

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// Read gives every row of a dataset from Open, with the RowIndex that a job would give it. It reads the files
// twice: first to count them and check their labels, so bad input fails before any row goes on.
//
//	→ KV<string, []schemas.Row>
func Read(s beam.Scope, d *dataset.Dataset, splits []dataset.Split) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(d != nil, "source: the dataset is nil")
	c.Require(len(splits) > 0, "source: there are no splits")
	if err := c.Err(); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("read")
	p := Params{Dataset: d}
	listed := make([]listedSplit, len(splits))
	for i, split := range splits {
		listed[i] = listedSplit{Key: intake.SplitKey(i), Split: split}
	}
	counted := beam.ParDo(s, &countFn{p}, beam.Reshuffle(s, beam.CreateList(s, listed)))
	numbered := beam.ParDo(s, &numberFn{p}, beam.Impulse(s), beam.SideInput{Input: counted})
	rows, _, err := Splits(s, beam.Reshuffle(s, numbered), p)
	return rows, err
}

type listedSplit struct {
	Key    string
	Split  dataset.Split
	Report Report
}

func init() {
	coder.Register(listedSplit{})
	beam.RegisterDoFn(&countFn{})
	beam.RegisterDoFn(&numberFn{})
}

type countFn struct{ Params }

func (f *countFn) ProcessElement(ctx context.Context, listed listedSplit) (_ listedSplit, err error) {
	listed.Report, err = f.read(ctx, Split{Split: listed.Split}, func([]schemas.Row) {})
	return listed, fault.Mark(err)
}

type numberFn struct{ Params }

func (f *numberFn) ProcessElement(ctx context.Context, _ []byte, next func(*listedSplit) bool, emit func(string, Split)) error {
	ctx = progress.CollectWarnings(ctx) // so that each is told once
	all := coder.Collect(next)
	slices.SortFunc(all, func(a, b listedSplit) int { return strings.Compare(a.Key, b.Key) })
	labels := map[string]string{}
	for _, listed := range all {
		maps.Copy(labels, listed.Report.Labels)
		for _, warning := range listed.Report.Warnings {
			progress.Warnf(ctx, "%s", warning)
		}
	}
	if err := f.Dataset.CheckLabels(slices.Collect(maps.Keys(labels))); err != nil {
		return fault.Mark(err)
	}
	var rows int64
	for _, listed := range all {
		emit(listed.Key, Split{listed.Split, rows})
		rows += listed.Report.Rows
	}
	return nil
}
