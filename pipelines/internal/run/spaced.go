package run

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// Spaced is a table that is made from a few evenly spaced rows of another stage's results.
type Spaced struct {
	// Table is its name in the catalog.
	Table string
	Rows  int64
	// Among, if above 1, makes each of those a batch of up to so many rows in a row, from which compute is to choose one.
	Among int64
	// BytesEach is about how much the table gets for each of those rows.
	BytesEach int64
}

// A pick is some of a chunk's rows, by their places in it.
type pick struct {
	Chunk  string
	Places []int64
}

// pickRows is how many rows' results are committed together.
const pickRows = 8

func (sp Spaced) key(p pick) string { return fmt.Sprintf("%s/%s-%d", sp.Table, p.Chunk, p.Places[0]) }

// picks spaces the rows evenly among the selected ones, however those are chunked. It reads only the sections that have any.
func (sp Spaced) picks(ctx context.Context, dir workdir.Dir, sections []section) (picks []pick, _ error) {
	var total int64
	for _, s := range sections {
		total += s.Rows
	}
	wanted := min(sp.Rows, total)
	var picked, passed int64
	hasNext := func(rows int64) bool { return picked < wanted && picked*total/wanted < passed+rows }
	for number, s := range sections {
		if !hasNext(s.Rows) {
			passed += s.Rows
			continue
		}
		chunks, err := loadSection(ctx, dir, number)
		if err != nil {
			return nil, err
		}
		for _, c := range chunks {
			var places []int64
			for ; hasNext(c.Rows); picked++ {
				places = append(places, picked*total/wanted-passed)
			}
			for _, some := range sp.batches(places, min(sp.Among, total/wanted), c.Rows) {
				picks = append(picks, pick{c.Name, some})
			}
			passed += c.Rows
		}
	}
	return picks, nil
}

// batches puts places together or, with Among, gives each the next ones up to a width or the chunk's end.
func (sp Spaced) batches(places []int64, width, end int64) (all [][]int64) {
	if sp.Among <= 1 {
		return slices.Collect(slices.Chunk(places, pickRows))
	}
	for _, first := range places {
		var following []int64
		for place := first; place < min(first+width, end); place++ {
			following = append(following, place)
		}
		all = append(all, following)
	}
	return all
}

// OverSpaced commits what compute makes of the spaced rows of results, which come from OverRows.
//
//	compute: KV<string, []T> → KV<string, []U>
func (st Stages) OverSpaced(s beam.Scope, sp Spaced, results Committed, compute Stage) error {
	s = s.Scope(sp.Table)
	picks := beam.ParDo(s, &picksFn{Dir: st.dir, Spaced: sp}, results.keys)
	_, err := st.checkpoint(s, picks, func(s beam.Scope, todo beam.PCollection) (beam.PCollection, error) {
		return compute(s, beam.ParDo(s, &pickedFn{st.dir, beam.EncodedType{T: results.batch}}, todo, valuesOf(results.batch)))
	})
	return err
}

// SpacedTable publishes what OverSpaced committed.
func SpacedTable(sp Spaced) Table {
	of, _ := catalog.TableNamed(sp.Table)
	return Table{Of: of, Cut: func(ctx context.Context, saved Saved) (Layout, error) {
		layout := Layout{Rows: unknownRows}
		picks, err := sp.picks(ctx, saved.Dir, saved.sections)
		if err != nil {
			return layout, err
		}
		for some := range slices.Chunk(picks, int(max(1, PartBytes/(pickRows*sp.BytesEach)))) {
			var part Part
			for _, p := range some {
				part.Keys = append(part.Keys, workdir.Results+sp.key(p))
			}
			layout.Parts = append(layout.Parts, part)
		}
		return layout, nil
	}}
}

func init() {
	coder.Register(pick{})
	beam.RegisterDoFn(&picksFn{})
	beam.RegisterDoFn(&pickedFn{})
}

// A picksFn gives the picks in each chunk whose results are committed.
type picksFn struct {
	Dir     workdir.Dir
	Spaced  Spaced
	byChunk map[string][]pick
}

func (f *picksFn) ProcessElement(ctx context.Context, chunk string, emit func(string, pick)) error {
	if f.byChunk == nil {
		sections, err := loadSections(ctx, f.Dir)
		if err != nil {
			return fault.Mark(err)
		}
		picks, err := f.Spaced.picks(ctx, f.Dir, sections)
		if err != nil {
			return fault.Mark(err)
		}
		f.byChunk = map[string][]pick{}
		for _, p := range picks {
			f.byChunk[p.Chunk] = append(f.byChunk[p.Chunk], p)
		}
	}
	for _, p := range f.byChunk[chunk] {
		emit(f.Spaced.key(p), p)
	}
	return nil
}

type pickedFn struct {
	Dir   workdir.Dir
	Batch beam.EncodedType
}

func (f *pickedFn) ProcessElement(ctx context.Context, key string, p pick) (string, beam.V, error) {
	picked := reflect.Zero(f.Batch.T)
	rows, err := loadBatch(ctx, f.Dir, workdir.Results+p.Chunk, f.Batch.T)
	if err != nil {
		return key, picked.Interface(), fault.Mark(err)
	}
	for _, place := range p.Places {
		picked = reflect.Append(picked, rows.Index(int(place)))
	}
	return key, picked.Interface(), nil
}
