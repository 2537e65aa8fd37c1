package sink

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Write makes a table of each input, and the table summary of them all, in folders of Output. The inputs must be
// different tables of one job. Within a file, batches are in the order of their keys. Write replaces
// nothing, so it is an error if one of those folders has files. It gives the rows of the summary.
//
//	KV<string, []T>… → schemas.Metric, where each T is a table's row in package schemas
func Write(ctx context.Context, s beam.Scope, p Params, tables ...beam.PCollection) (beam.PCollection, error) {
	p, err := p.settled()
	if err != nil {
		return beam.PCollection{}, err
	}
	kind, names, err := jobOf(tables)
	if err != nil {
		return beam.PCollection{}, err
	}
	if err := (ownership.Output{Location: p.Output, Kind: ownership.Tables, Tables: append(names, catalog.Summary.Name)}).Check(ctx, nil); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("sink")
	var receipts []beam.PCollection
	for i, batches := range tables {
		s := s.Scope(names[i])
		byFile := beam.GroupByKey(s, beam.ParDo(s, &assignFn{p, names[i]}, batches))
		valueType := beam.TypeDefinition{Var: beam.VType, T: element.ValueType(batches)}
		written, err := Parts(s, beam.ParDo(s, &orderFn{names[i]}, byFile, valueType), p)
		if err != nil {
			return beam.PCollection{}, err
		}
		receipts = append(receipts, written)
	}
	return beam.ParDo(s, &summaryFn{p, kind.Name}, beam.Impulse(s), beam.SideInput{Input: beam.Flatten(s, receipts...)}), nil
}

func jobOf(tables []beam.PCollection) (job *catalog.Kind, names []string, _ error) {
	if len(tables) == 0 {
		return nil, nil, fault.Invalid("sink: there is no table to write")
	}
	for _, batches := range tables {
		of, kind, err := tableOf(batches)
		if err != nil {
			return nil, nil, err
		}
		ofAnotherJob := job != nil && kind != job
		if ofAnotherJob || slices.Contains(names, of.Name) || of == catalog.Summary {
			return nil, nil, fault.Invalid("sink: %s cannot be written beside %q; give different tables of one job, and no summary", of.Name, names)
		}
		job = kind
		names = append(names, of.Name)
	}
	return job, names, nil
}

// A keyedBatch keeps its key through a shuffle by file.
type keyedBatch struct {
	Key  string
	Rows json.RawMessage
}

func init() {
	coder.Register(keyedBatch{})
	beam.RegisterDoFn(&assignFn{})
	beam.RegisterDoFn(&orderFn{})
	beam.RegisterDoFn(&summaryFn{})
}

type assignFn struct {
	Params
	Table string
}

func (f *assignFn) ProcessElement(key string, batch beam.V) (string, keyedBatch, error) {
	part := int(seed.Hash(0, "part", key) % uint64(f.Parts))
	rows, err := json.Marshal(batch)
	return columnar.PartName(f.Table, part, string(f.Format)), keyedBatch{key, rows}, err
}

type orderFn struct{ Table string }

func (f *orderFn) ProcessElement(file string, next func(*keyedBatch) bool, emit func(string, beam.V)) error {
	of, _ := catalog.TableNamed(f.Table)
	all := coder.Collect(next)
	slices.SortFunc(all, func(a, b keyedBatch) int { return cmp.Or(strings.Compare(a.Key, b.Key), bytes.Compare(a.Rows, b.Rows)) })
	for _, keyed := range all {
		batch := reflect.New(reflect.SliceOf(of.Row))
		if err := json.Unmarshal(keyed.Rows, batch.Interface()); err != nil {
			return err
		}
		emit(file, batch.Elem().Interface())
	}
	return nil
}

type summaryFn struct {
	Params
	Kind string
}

func (f *summaryFn) ProcessElement(ctx context.Context, _ []byte, next func(*string, *Receipt) bool, emit func(schemas.Metric)) error {
	receipts := coder.CollectKeyed(next)
	counts := catalog.NewCounts()
	for _, file := range slices.Sorted(maps.Keys(receipts)) {
		if err := counts.Merge(receipts[file].Tally); err != nil {
			return err
		}
	}
	summary := catalog.Named(f.Kind).SummariseAlone(counts)
	name := columnar.PartName(catalog.Summary.Name, 0, string(f.Format))
	if _, err := f.writeFile(ctx, catalog.Summary, name, catalog.OneBatch(summary)); err != nil {
		return fault.Mark(err)
	}
	ownership.Tidy(f.Output)
	for _, m := range summary {
		emit(m)
	}
	return nil
}
