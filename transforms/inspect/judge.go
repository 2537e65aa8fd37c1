package inspect

import (
	"context"
	"sync"
	"weak"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/inspect"
	"github.com/drivel-go/drivel/internal/method/nearcopy"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/shelf"
	"github.com/drivel-go/drivel/schemas"
)

// Judge says what may be wrong with each row. Learn and Match must have finished on the same rows. In their own pipeline, give their outputs as after.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.Inspected>
func Judge(s beam.Scope, rows beam.PCollection, p Params, after ...beam.PCollection) (beam.PCollection, error) {
	if err := p.check(rows); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("judge")
	for _, finished := range after {
		rows = beam.ParDo(s, await, rows, beam.SideInput{Input: finished})
	}
	return beam.ParDo(s, &judgeFn{Params: p}, rows), nil
}

func init() {
	beam.RegisterFunction(await)
	beam.RegisterDoFn(&judgeFn{})
}

func await(key string, rows []schemas.Row, _ func(*string) bool) (string, []schemas.Row) {
	return key, rows
}

// guides has each that a DoFn of this process still holds.
var guides struct {
	sync.Mutex
	on map[shelf.Shelf]weak.Pointer[method.Guide]
}

func (p Params) guide(ctx context.Context) (*method.Guide, error) {
	guides.Lock()
	defer guides.Unlock()
	if guide := guides.on[p.shelf()].Value(); guide != nil {
		return guide, nil
	}
	var encoded []byte
	if err := p.shelf().Get(ctx, GuideFile, &encoded); err != nil {
		return nil, err
	}
	guide, err := method.Decode(encoded)
	if err == nil {
		guides.on = map[shelf.Shelf]weak.Pointer[method.Guide]{p.shelf(): weak.Make(guide)}
	}
	return guide, err
}

type judgeFn struct {
	Params
	guide   *method.Guide
	matches *Matches
}

func (f *judgeFn) ProcessElement(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.Inspected, error) {
	inspected, err := f.judge(ctx, rows)
	progress.Add(ctx, progress.Rows, len(inspected))
	return key, inspected, fault.Mark(err)
}

func (f *judgeFn) Teardown() { f.guide, f.matches = nil, nil }

func (f *judgeFn) judge(ctx context.Context, rows []schemas.Row) (_ []schemas.Inspected, err error) {
	if f.guide == nil {
		if f.guide, err = f.Params.guide(ctx); err != nil {
			return nil, err
		}
		f.matches = &Matches{Params: f.Params}
	}
	judgements, err := f.guide.Judge(ctx, rows, f.embed)
	if err != nil {
		return nil, err
	}
	all := make([]schemas.Inspected, len(rows))
	for i, j := range judgements {
		matches, err := f.matches.of(ctx, rows[i].RowIndex, false)
		if err != nil {
			return nil, err
		}
		all[i] = inspectedOf(rows[i], j, matches)
	}
	return all, nil
}

func inspectedOf(row schemas.Row, j method.Judgement, m nearcopy.Matches) schemas.Inspected {
	r := schemas.Inspected{Example: score.ExampleOf(row), SuggestedLabel: j.Suggested, LabelScore: j.Doubt, OutlierScore: j.Strangeness}
	if j.Doubt != nil {
		r.WrongLabel = new(*j.Suggested != row.Label)
	}
	if j.Strangeness != nil {
		r.Outlier = &j.IsOutlier
	}
	if j.Group != nil {
		r.Group = new(int64(j.Group.Number))
	}
	if m.Own != nearcopy.None {
		r.DuplicateOf = &m.Own
	}
	if m.Own != nearcopy.None && m.Label != 0 && row.Label != "" {
		r.LabelsDisagree = new(m.Label != hashOfLabel(row.Label))
	}
	if m.Other != nearcopy.None {
		r.LeaksTo = &m.Other
	}
	return r
}
