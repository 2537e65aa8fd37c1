package gauge

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// Up to mostListed chunks, which is one page of a store's listing, all are watched. Of more, about sampleWatched are.
const (
	mostListed    = 1000
	sampleWatched = 250
)

// A Chunk is one whose commit is taken to show that so many rows are done.
type Chunk struct {
	Name string
	Rows int64
}

// Watch picks among all of a run's chunks. Each then stands for those up to the next.
func Watch(chunks []Chunk) (watched []Chunk) {
	stride := 1
	if len(chunks) > mostListed {
		stride = len(chunks) / sampleWatched
	}
	for some := range slices.Chunk(chunks, stride) {
		first := some[0]
		for _, next := range some[1:] {
			first.Rows += next.Rows
		}
		watched = append(watched, first)
	}
	return watched
}

func (p Branch) watchesAll() bool { return len(p.Watched) == p.Chunks }

// committedRows takes a bounded number of requests, and is an estimate unless all chunks are watched.
func (p Branch) committedRows(ctx context.Context) (int64, error) {
	var rows atomic.Int64
	if p.watchesAll() {
		keys, err := p.Dir.Committed(ctx, workdir.Results+"*")
		for _, w := range p.Watched {
			if _, done := slices.BinarySearch(keys, workdir.Results+w.Name); done {
				rows.Add(w.Rows)
			}
		}
		return rows.Load(), err
	}
	err := pool.Spread(ctx, len(p.Watched), store.AtOnce, func(ctx context.Context, i int) error {
		done, err := p.Dir.Has(ctx, workdir.Results+p.Watched[i].Name)
		if done {
			rows.Add(p.Watched[i].Rows)
		}
		return err
	})
	return rows.Load(), err
}
