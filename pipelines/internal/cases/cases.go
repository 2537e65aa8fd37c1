// Package cases makes a job's input of a suite, and finds its mistakes before any work starts.
package cases

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/internal/method/suite"
	"github.com/drivel-go/drivel/internal/outline"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/source"
)

// A Suite is one that has no mistakes.
type Suite struct {
	*run.Input
	// Calls are the texts that it puts to the model.
	Calls int64
}

// mostRows bounds a table, since the gate holds a hash of each of a baseline's cases.
const mostRows = 1_000_000

// InTable reads all of a dataset.
func InTable(ctx context.Context, input *run.Input, layout suite.Layout) (Suite, error) {
	s := Suite{Input: input}
	tests := map[string]bool{}
	_, usual := layout.Columns()
	if lacking := slices.DeleteFunc(usual, func(name string) bool { return slices.Contains(input.Data.Options.Keep, name) }); len(lacking) > 0 {
		progress.Notef(ctx, "The suite has no column %s.", english.WordSeries(lacking, "or"))
	}
	// The plan raises the same warnings.
	for row, err := range input.Data.All(progress.CollectWarnings(progress.Watch(ctx, nil)), input.Splits) {
		if err != nil {
			return s, err
		}
		if err := layout.CheckRow(row, input.Data.Options.LabelMap); err != nil {
			return s, fault.Invalid("%s: %s: %w", input.Location, placeOf(row), err)
		}
		c := layout.CaseOf(row)
		s.Calls += int64(len(c.Inputs()))
		tests[c.Test] = true
		if len(tests) > suite.MostTests || row.RowIndex == mostRows {
			return s, fault.Invalid("%s has over %d tests or %d cases, which are the limits of a suite; drivel predict takes any number of rows", input.Location, suite.MostTests, mostRows)
		}
	}
	if s.Calls == 0 {
		return s, fault.Invalid("%s has no case that expects anything", input.Location)
	}
	return s, nil
}

func placeOf(row schemas.Row) string {
	place := fmt.Sprintf("its %s row", humanize.Ordinal(int(row.RowIndex)+1))
	if row.Text != "" {
		place += fmt.Sprintf(" (%.60q)", row.Text)
	}
	return place
}

// A File is a YAML file that has been read.
type File struct {
	location, folder string
	split            dataset.Split
	text             []byte
}

// Read finds every mistake that it takes no model to see.
func Read(ctx context.Context, location string) (File, error) {
	folder, files, _, err := store.Find(ctx, location)
	if err != nil {
		return File{}, err
	}
	if len(files) == 0 {
		return File{}, fault.Invalid("there is no file %s", location)
	}
	if len(files) > 1 {
		return File{}, fault.Invalid("%s names %d files; a suite in YAML is one", location, len(files))
	}
	f := File{location: location, folder: folder.Location(), split: dataset.Split{File: files[0].Name, Size: files[0].Size}}
	if f.text, err = readText(ctx, f.folder, f.split.File); err != nil {
		return f, fmt.Errorf("%s: %w", location, err)
	}
	f.split.Version = versionOf(f.text)
	_, _, err = f.For(suite.Labels{})
	return f, err
}

func versionOf(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

func readText(ctx context.Context, folder, name string) ([]byte, error) {
	files, err := store.At(folder)
	if err != nil {
		return nil, err
	}
	object, err := files.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(object, unicode.BOMOverride(encoding.Nop.NewDecoder())), outline.MostBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > outline.MostBytes:
		return nil, fault.Invalid("it is over %d MiB, which is the limit for YAML; give so many cases as a table", outline.MostBytes>>20)
	case !utf8.Valid(text):
		return nil, outline.At(1+bytes.Count(text[:bytes.IndexRune(text, utf8.RuneError)], []byte("\n")), "it is not UTF-8; save the file as that")
	}
	return text, nil
}

// For reads its cases for a model, and also gives their texts, with any label that is known to be right.
func (f File) For(labels suite.Labels) (s Suite, rows []schemas.Row, _ error) {
	all, err := suite.Parse(f.text, labels)
	if err != nil {
		return s, nil, fmt.Errorf("%s: %w", f.location, err)
	}
	for _, c := range all {
		s.Calls += int64(len(c.Inputs()))
		rows = append(rows, schemas.Row{Context: c.Context, Text: c.Text})
		if c.Check == schemas.CheckLabel && c.Edited == "" {
			rows[len(rows)-1].Label = c.Label
		}
	}
	read := func(s beam.Scope, splits beam.PCollection, digest bool) (rows, reports beam.PCollection, _ error) {
		rows, reports = beam.ParDo2(s, &readFn{f.folder, labels, digest}, splits)
		return rows, reports, nil
	}
	s.Input = &run.Input{Location: f.location, Folder: f.folder, Splits: []dataset.Split{f.split}, Read: read, IfEmpty: "has no cases"}
	return s, rows, nil
}

func init() { beam.RegisterDoFn(&readFn{}) }

type readFn struct {
	Folder string
	Labels suite.Labels
	Digest bool
}

func (f *readFn) ProcessElement(ctx context.Context, key string, file source.Split, emit func(string, []schemas.Row), tell func(string, source.Report)) error {
	all, err := f.parse(ctx, file.Split)
	if err != nil {
		return fault.Mark(err)
	}
	open := func(context.Context) iter.Seq2[schemas.Row, error] {
		return func(yield func(schemas.Row, error) bool) {
			for i, c := range all {
				row := c.Row(i)
				row.LabelValue = row.Label
				if !yield(row, nil) {
					return
				}
			}
		}
	}
	report, err := intake.Read(ctx, open, f.Digest, func(rows []schemas.Row) { emit(key, rows) })
	if err == nil {
		tell(key, source.Report(report))
	}
	return fault.Mark(err)
}

func (f *readFn) parse(ctx context.Context, file dataset.Split) ([]suite.Case, error) {
	text, err := readText(ctx, f.Folder, file.File)
	if err != nil {
		return nil, err
	}
	if versionOf(text) != file.Version {
		return nil, fault.Invalid("%s changed while the run was reading it; run it again once the file is whole", file.File)
	}
	return suite.Parse(text, f.Labels)
}
