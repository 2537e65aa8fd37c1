package run

import (
	"context"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

const indexKey = "index"

// An Index is the words that a task probes, each with a sample of its sentences.
type Index struct {
	// Build makes it of the selected rows.
	//
	//	KV<string, []schemas.Row> → KV<string, []schemas.Arm>, with one element
	Build Stage
	// Forecast prices the task, which its rows alone cannot. It may also tell the user of the words.
	Forecast func(context.Context, []schemas.Arm) Forecast
}

// A Forecast is what probing an index is likely to cost.
type Forecast struct {
	Calls       int64
	CoreSeconds float64
	Hint        Hint
}

// index builds the branches' indexes in one job, if any has one, and prices those branches again.
func (c Config) index(ctx context.Context, l launcher, all []planned) ([]planned, error) {
	indexed := slices.DeleteFunc(slices.Clone(all), func(p planned) bool { return p.Index == nil })
	var dirs []workdir.Dir
	var rows int64
	for _, p := range indexed {
		dirs = append(dirs, p.dir)
		rows += p.estimate.SelectedRows
	}
	err := l.once(ctx, "index", indexKey, dirs, meter{"Indexing", rows}, func(s beam.Scope) error { return indexGraph(s, indexed) })
	if err != nil {
		return nil, err
	}
	priced := slices.Clone(all)
	for i, p := range priced {
		if p.Index == nil {
			continue
		}
		arms, err := p.saved().Index(ctx)
		if err != nil {
			return nil, err
		}
		forecast := p.Index.Forecast(p.warnings.In(ctx), arms)
		priced[i].estimate.Queries = forecast.Calls
		priced[i].estimate.CoreSeconds = forecast.CoreSeconds
		priced[i].hint = forecast.Hint
		priced[i].priceRequests()
	}
	return priced, nil
}

func indexGraph(s beam.Scope, indexed []planned) error {
	for _, p := range indexed {
		s, stages := s.Scope(p.Kind.Name), Stages{p.dir}
		rows := beam.ParDo(s, &readChunkFn{p.dir}, beam.Reshuffle(s, stages.chunks(s)))
		arms, err := p.Index.Build(s, beam.ParDo(s, countProgress, rows))
		if err != nil {
			return err
		}
		stages.Commit(s, arms)
	}
	return nil
}

// Index is that of a task which has one.
//
//	→ KV<string, []schemas.Arm>
func (st Stages) Index(s beam.Scope) beam.PCollection {
	return st.load(s, "", Committed{beam.Create(s, indexKey), reflect.TypeFor[[]schemas.Arm]()})
}
