package run

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/pipelines/internal/gauge"
)

const indexKey = "index"

// An Index is what a task learns of all its rows before it calls a model, such as their words.
type Index struct {
	// Build makes it of the selected rows.
	//
	//	→ KV<string, T>, with one element
	Build func(beam.Scope, Stages) (beam.PCollection, error)
	// Passes is how often Build calls Pass.
	Passes int64
	// TriesFirst says that the first round of Compute may show that there is too little data. The folder is then given up.
	TriesFirst bool
	// Forecast prices the task, which its rows alone cannot. It may also tell the user of the words, or refuse the input.
	Forecast func(context.Context, Saved) (Forecast, error)
}

// A Forecast is what probing an index is likely to cost.
type Forecast struct {
	Calls       int64
	CoreSeconds float64
	Hint        gauge.Hint
}

// index builds the branches' indexes, if any has one, and prices those branches again. It plans any followers in the same job,
// and gives them too. It leaves out the branches that it adds to refused.
func (c Config) index(ctx context.Context, l launcher, all []planned, followers []branch, refused refusals) (priced []planned, _ error) {
	indexed := slices.DeleteFunc(slices.Clone(all), func(p planned) bool { return p.Index == nil })
	indexing := step{key: indexKey, build: func(s beam.Scope) error { return indexGraph(s, indexed) }}
	var rows, passes int64
	for _, p := range indexed {
		indexing.dirs = append(indexing.dirs, p.dir)
		rows += p.Index.Passes * p.estimate.SelectedRows
		passes += p.Index.Passes
		indexing.work.Pieces += p.Chunks
		indexing.work.CoreSeconds += secondsPerByte * float64(p.Index.Passes*p.Selected.TextBytes)
	}
	progress := meter{fmt.Sprintf("Indexing, in %d passes", passes), rows}
	if len(followers) > 0 {
		progress = meter{name: "Choosing rows"}
	}
	for i, b := range followers {
		picks, err := b.Follows(ctx)
		if err != nil {
			return nil, err
		}
		followers[i].Selection.Picks = picks
	}
	planning, err := c.planning(ctx, followers, keepRows)
	if err != nil {
		return nil, err
	}
	if err := l.once(ctx, "index", progress, indexing, planning); err != nil {
		return nil, err
	}
	if priced, err = readPlans(ctx, followers); err != nil {
		return nil, err
	}
	for _, p := range all {
		switch err := p.priceIndex(ctx); {
		case err == nil:
			priced = append(priced, p)
		case p.Dispensable && errors.Is(err, fault.ErrTooLittle):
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
		index, err := p.Index.Build(s, stages)
		if err != nil {
			return err
		}
		stages.Commit(s, beam.ParDo(s, keyAsIndex, index))
	}
	return nil
}

// Pass reads the selected rows once more, for an Index. It starts once any keys from Commit are complete.
//
//	→ KV<string, []schemas.Row>
func (st Stages) Pass(s beam.Scope, after ...beam.PCollection) beam.PCollection {
	chunks := st.After(after...).chunks(s, onlyLane)
	rows := beam.ParDo(s, &readChunkFn{Dir: st.dir}, beam.Reshuffle(s, chunks))
	return beam.ParDo(s, countProgress, rows)
}

func init() { beam.RegisterFunction(keyAsIndex) }

func keyAsIndex(_ string, index beam.V) (string, beam.V) { return indexKey, index }

// IndexOf is that of a task which has one.
//
//	→ KV<string, T>
func IndexOf[T any](s beam.Scope, st Stages) beam.PCollection {
	return st.load(s, "", Committed{beam.Create(s, indexKey), reflect.TypeFor[T]()})
}
