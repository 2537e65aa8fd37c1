package run

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

const indexKey = "index"

// An Index is what a task learns of all its rows before it calls a model, such as their words.
type Index struct {
	// Build makes it of the selected rows. Each call of read is another pass over them.
	//
	//	read: KV<string, []schemas.Row>
	//	→ KV<string, T>, with one element
	Build func(s beam.Scope, read func() beam.PCollection) (beam.PCollection, error)
	// Passes is how often Build reads.
	Passes int64
	// TriesFirst says that the first round of Compute may show the input or the model to be unusable. The folder is then given up.
	TriesFirst bool
	// Forecast prices the task, which its rows alone cannot. It may also tell the user of the words, or refuse the input.
	Forecast func(context.Context, Saved) (Forecast, error)
}

// A Forecast is what probing an index is likely to cost.
type Forecast struct {
	Calls       int64
	CoreSeconds float64
	Hint        Hint
}

// index builds the branches' indexes in one job, if any has one, and prices those branches again. It leaves out those that it adds to refused.
func (c Config) index(ctx context.Context, l launcher, all []planned, refused refusals) (priced []planned, _ error) {
	indexed := slices.DeleteFunc(slices.Clone(all), func(p planned) bool { return p.Index == nil })
	var dirs []workdir.Dir
	var rows int64
	for _, p := range indexed {
		dirs = append(dirs, p.dir)
		rows += p.Index.Passes * p.estimate.SelectedRows
	}
	err := l.once(ctx, "index", indexKey, dirs, meter{"Indexing", rows}, func(s beam.Scope) error { return indexGraph(s, indexed) })
	if err != nil {
		return nil, err
	}
	for _, p := range all {
		switch err := p.priceIndex(ctx); {
		case err == nil:
			priced = append(priced, p)
		case p.Dispensable && errors.Is(err, fault.ErrInvalid):
			refused[p.Kind] = err
		default:
			return nil, err
		}
	}
	return priced, nil
}

func (p *planned) priceIndex(ctx context.Context) error {
	if p.Index == nil {
		return nil
	}
	forecast, err := p.Index.Forecast(p.warnings.In(ctx), p.saved())
	if err != nil {
		return err
	}
	p.estimate.Queries = forecast.Calls
	p.estimate.CoreSeconds = forecast.CoreSeconds
	p.hint = forecast.Hint
	p.priceRequests()
	return nil
}

func indexGraph(s beam.Scope, indexed []planned) error {
	for _, p := range indexed {
		s, stages := s.Scope(p.Kind.Name), Stages{dir: p.dir}
		index, err := p.Index.Build(s, func() beam.PCollection {
			rows := beam.ParDo(s, &readChunkFn{Dir: p.dir}, beam.Reshuffle(s, stages.chunks(s, onlyLane)))
			return beam.ParDo(s, countProgress, rows)
		})
		if err != nil {
			return err
		}
		stages.Commit(s, beam.ParDo(s, keyAsIndex, index))
	}
	return nil
}

func init() { beam.RegisterFunction(keyAsIndex) }

func keyAsIndex(_ string, index beam.V) (string, beam.V) { return indexKey, index }

// IndexOf is that of a task which has one.
//
//	→ KV<string, T>
func IndexOf[T any](s beam.Scope, st Stages) beam.PCollection {
	return st.load(s, "", Committed{beam.Create(s, indexKey), reflect.TypeFor[T]()})
}
