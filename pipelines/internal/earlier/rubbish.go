// Package earlier takes a job's input from a finished run: its rubbish, or its sensitive words.
package earlier

import (
	"context"
	"iter"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/source"
)

// Rubbish is an input with a row for each rubbish text of a run, labelled as its original was. It raises that run's warnings again.
func Rubbish(ctx context.Context, location string) (*run.Input, *rundir.Manifest, error) {
	m, err := rundir.Open(ctx, location, catalog.Rubbish.Name)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range m.Warnings {
		progress.Warnf(ctx, "From the run that made the rubbish: %s", warning)
	}
	folder, err := store.At(location)
	if err != nil {
		return nil, nil, err
	}
	parts, err := folder.Glob(ctx, catalog.RubbishRows.Name+"/part-*")
	var splits []dataset.Split
	for _, part := range parts {
		splits = append(splits, dataset.Split{File: part.Name, Size: part.Size, Version: m.RunID})
	}
	read := func(s beam.Scope, splits beam.PCollection, digest bool) (rows, reports beam.PCollection, _ error) {
		rows, reports = beam.ParDo2(s, &readFn{folder.Location(), digest}, splits)
		return rows, reports, nil
	}
	return &run.Input{Location: location, Folder: folder.Location(), Splits: splits, Read: read, IfEmpty: "found no rubbish"}, m, err
}

func init() { beam.RegisterDoFn(&readFn{}) }

type readFn struct {
	Run    string
	Digest bool
}

func (f *readFn) ProcessElement(ctx context.Context, key string, part source.Split, emit func(string, []schemas.Row), tell func(string, source.Report)) error {
	open := func(ctx context.Context) iter.Seq2[schemas.Row, error] { return rubbishIn(ctx, f.Run, part.File) }
	report, err := intake.Read(ctx, open, f.Digest, func(rows []schemas.Row) { emit(key, rows) })
	if err == nil {
		tell(key, source.Report(report))
	}
	return fault.Mark(err)
}

func rubbishIn(ctx context.Context, folder, part string) iter.Seq2[schemas.Row, error] {
	return func(yield func(schemas.Row, error) bool) {
		for r, err := range table.ReadPart[schemas.Rubbish](ctx, folder, part) {
			if err != nil {
				yield(schemas.Row{}, err)
				return
			}
			if len(r.Edits) == 0 || *r.OriginalPredicted == schemas.Abstained {
				continue
			}
			if !yield(schemas.Row{Source: r.Source, Text: *r.RubbishText, Context: optional.Value(r.Context), Label: *r.OriginalPredicted, Weight: optional.Value(r.Weight)}, nil) {
				return
			}
		}
	}
}

// Originals are the first of the texts that a run made rubbish of, with any gold labels.
func Originals(ctx context.Context, location string) (rows []schemas.Row, _ error) {
	const most = 2000
	for r, err := range table.Read[schemas.Rubbish](ctx, location, catalog.RubbishRows.Name) {
		if err != nil || len(rows) == most {
			return rows, err
		}
		if r.OriginalPredicted != nil {
			rows = append(rows, schemas.Row{Text: optional.Value(r.Text), Context: optional.Value(r.Context), Label: optional.Value(r.Label)})
		}
	}
	return rows, nil
}
