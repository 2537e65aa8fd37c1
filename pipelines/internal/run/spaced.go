package pipelines

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/rubbish"
)

// A pick is some of a searched chunk's rows, by their places in it.
type pick struct {
	Chunk  string
	Places []int64
}

// pathRows is how many paths are committed together.
const pathRows = 8

func (p pick) key() string { return fmt.Sprintf("paths/%s-%d", p.Chunk, p.Places[0]) }

// picks spaces n rows evenly among the selected ones, however those are chunked.
func (r *run) picks(n int64) (picks []pick) {
	total := r.estimate.SelectedRows
	n = min(n, total)
	var next, first int64
	for _, c := range r.chunks {
		var places []int64
		for ; next < n && next*total/n < first+c.Rows; next++ {
			places = append(places, next*total/n-first)
		}
		for some := range slices.Chunk(places, pathRows) {
			picks = append(picks, pick{c.Name, some})
		}
		first += c.Rows
	}
	return picks
}

// tracePaths commits the attribution paths of n rows.
func (r *run) tracePaths(ctx context.Context, n int64) (publication, error) {
	const bytesEach = 64 << 10
	picks := r.picks(n)
	t := publication{name: "paths", fn: &publishFn[schemas.Step]{r.publisher()}, rows: unknownRows}
	for some := range slices.Chunk(picks, partBytes/(pathRows*bytesEach)) {
		p := part{File: r.partName(t.name, len(t.parts))}
		for _, pick := range some {
			p.Keys = append(p.Keys, results+pick.key())
		}
		t.parts = append(t.parts, p)
	}
	return t, r.persist(ctx, func() error {
		ctx, end := progress.Begin(ctx, "Tracing paths", "rows", 0, min(n, r.estimate.SelectedRows))
		defer end()
		return r.pipeline(ctx, "paths", func(s beam.Scope) error {
			_, err := checkpoint(s, r.dir, beam.ParDo(s, keyPick, beam.CreateList(s, picks)), func(s beam.Scope, todo beam.PCollection) (beam.PCollection, error) {
				return rubbish.Paths(s, beam.ParDo(s, &pickFn{r.dir}, todo), r.Model)
			})
			return err
		})
	})
}

func init() {
	beam.RegisterType(reflect.TypeFor[pick]())
	beam.RegisterFunction(keyPick)
	beam.RegisterDoFn(&pickFn{})
	beam.RegisterDoFn(&publishFn[schemas.Step]{})
}

func keyPick(p pick) (string, pick) { return p.key(), p }

type pickFn struct{ Dir workdir.Dir }

func (f *pickFn) ProcessElement(ctx context.Context, key string, p pick) (_ string, picked []schemas.Rubbish, _ error) {
	var rows []schemas.Rubbish
	if err := f.Dir.Load(ctx, results+p.Chunk, &rows); err != nil {
		return key, nil, fault.Mark(err)
	}
	for _, place := range p.Places {
		picked = append(picked, rows[place])
	}
	progress.Add(ctx, len(picked))
	return key, picked, nil
}
