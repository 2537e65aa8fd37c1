package sink

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/schemas"
)

// A file is a part that is being written. A goroutine encodes it, since a store pulls a file's contents and Beam pushes them.
type file struct {
	name    string
	batches chan any
	abandon context.CancelFunc
	// receipt and err are set before ended is closed.
	ended   chan struct{}
	receipt Receipt
	err     error
}

func (p Params) create(ctx context.Context, of *catalog.Table, name string) *file {
	ctx, abandon := context.WithCancel(ctx)
	f := &file{name: name, batches: make(chan any), abandon: abandon, ended: make(chan struct{})}
	go func() {
		defer close(f.ended)
		f.receipt, f.err = p.writeFile(ctx, of, name, f.received(ctx))
	}()
	return f
}

func (f *file) received(ctx context.Context) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		for {
			select {
			case <-ctx.Done():
				yield(nil, ctx.Err())
				return
			case batch, more := <-f.batches:
				if !more || !yield(batch, nil) {
					return
				}
			}
		}
	}
}

func (f *file) write(batch any) error {
	select {
	case f.batches <- batch:
		return nil
	case <-f.ended:
		return f.err
	}
}

func (f *file) close() (Receipt, error) {
	close(f.batches)
	<-f.ended
	return f.receipt, f.err
}

// writeFile leaves a file that is there already, as a retry finds it.
func (p Params) writeFile(ctx context.Context, of *catalog.Table, name string, batches iter.Seq2[any, error]) (receipt Receipt, _ error) {
	folder, err := store.At(p.Output)
	if err != nil {
		return receipt, err
	}
	counts := catalog.NewCounts()
	counts.Scores.Labels = p.Labels
	counts.Scores.Scored = p.Scored
	counts.Expect(p.Labelled, p.BytesEach)
	err = folder.Create(ctx, name, func(w io.Writer) (err error) {
		receipt.Rows, err = of.Write(w, string(p.Format), schemas.Run{RunID: p.RunID, Tags: p.Tags}, counts, batches)
		if err != nil {
			return err
		}
		return p.checkGuard(ctx, folder)
	})
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return receipt, err
	}
	receipt.Tally, err = counts.Pack()
	return receipt, err
}

func (p Params) checkGuard(ctx context.Context, folder store.Store) error {
	if p.Guard == "" {
		return nil
	}
	_, err := store.Stat(ctx, folder, p.Guard)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Invalid("%s has been given to another run", p.Output)
	}
	return err
}
