package inspect

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/inspect"
	"github.com/drivel-go/drivel/schemas"
)

// Learn draws a bounded sample of the different texts, and has one worker learn from it what their labels mean and which groups they fall into.
// It gives one string when it has finished.
//
//	KV<string, []schemas.Row>… → string
func Learn(s beam.Scope, p Params, rows ...beam.PCollection) (beam.PCollection, error) {
	if err := p.check(rows...); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("learn")
	// So that there is a guide even if no row has a text.
	drawn := []beam.PCollection{beam.ParDo(s, noRows, beam.Impulse(s))}
	for _, lane := range rows {
		drawn = append(drawn, beam.ParDo(s, &drawFn{Params: p}, lane))
	}
	return beam.Reshuffle(s, beam.ParDo(s, &fitFn{p}, beam.GroupByKey(s, beam.Flatten(s, drawn...)))), nil
}

func init() {
	beam.RegisterFunction(noRows)
	beam.RegisterDoFn(&drawFn{})
	beam.RegisterDoFn(&fitFn{})
}

func noRows(_ []byte) (string, []schemas.Row) { return GuideFile, []schemas.Row{} }

type drawFn struct {
	Params
	draw *method.Draw
}

func (f *drawFn) StartBundle(func(string, []schemas.Row)) {
	f.draw = &method.Draw{Seed: f.Seed, Rows: f.Rows}
}

func (f *drawFn) ProcessElement(_ string, rows []schemas.Row, _ func(string, []schemas.Row)) {
	for _, row := range rows {
		f.draw.Offer(row)
	}
}

func (f *drawFn) FinishBundle(emit func(string, []schemas.Row)) {
	const rowsEach = 2000
	for rows := range slices.Chunk(f.draw.Sample(), rowsEach) {
		emit(GuideFile, rows)
	}
	f.draw = nil
}

type fitFn struct{ Params }

func (f *fitFn) ProcessElement(ctx context.Context, key string, batches func(*[]schemas.Row) bool) (string, error) {
	draw := method.Draw{Seed: f.Seed, Rows: f.Rows}
	for rows := []schemas.Row(nil); batches(&rows); rows = nil {
		for _, row := range rows {
			draw.Offer(row)
		}
	}
	return key, fault.Mark(f.fit(ctx, draw.Sample()))
}

func (p Params) fit(ctx context.Context, sample []schemas.Row) error {
	guide, err := method.Fit(ctx, sample, method.Settings{Rows: p.Rows, Embedded: p.Embedded}, p.embed)
	if err != nil {
		return err
	}
	encoded, err := guide.Encode()
	if err != nil {
		return err
	}
	if err := p.shelf().Put(ctx, GuideFile, encoded); err != nil {
		return err
	}
	return p.shelf().Put(ctx, OutlineFile, guide.Outline())
}
