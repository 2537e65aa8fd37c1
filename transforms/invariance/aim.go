package invariance

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/evade"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/shelf"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// AimFile is what Aim leaves, after the Prefix.
const AimFile = "results/aim"

func (p Params) shelf() shelf.Shelf { return shelf.Shelf{Location: p.Folder, Prefix: p.Prefix} }

func (p Params) checkFolder() error {
	if p.AdaptiveRows > 0 && p.Folder == "" {
		return fault.Invalid("invariance: Folder is empty, and AdaptiveRows needs one")
	}
	return nil
}

// Aim draws the rows that the edits which adapt start from, and has one worker find the words that move this model most.
// labels are the model's. It gives one string when it has finished.
//
//	KV<string, []schemas.Row>… → string
func Aim(s beam.Scope, p Params, labels []string, rows ...beam.PCollection) (beam.PCollection, error) {
	ofInputs := p.checkFolder()
	for _, lane := range rows {
		ofInputs = errors.Join(ofInputs, element.Require[schemas.Row]("invariance", lane))
	}
	if err := p.check(ofInputs); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("aim")
	settings := p.settings().Evading(labels)
	p.Terms, p.Templates = nil, nil
	// So that there is a file even if no row has a text.
	drawn := []beam.PCollection{beam.ParDo(s, noRows, beam.Impulse(s))}
	for _, lane := range rows {
		drawn = append(drawn, beam.ParDo(s, &drawFn{Settings: settings}, lane))
	}
	return beam.Reshuffle(s, beam.ParDo(s, &aimFn{p, settings}, beam.GroupByKey(s, beam.Flatten(s, drawn...)))), nil
}

func init() {
	beam.RegisterFunction(noRows)
	beam.RegisterDoFn(&drawFn{})
	beam.RegisterDoFn(&aimFn{})
}

func noRows(_ []byte) (string, []schemas.Row) { return AimFile, []schemas.Row{} }

type drawFn struct {
	Settings evade.Settings
	pool     *evade.Pool
}

func (f *drawFn) StartBundle(func(string, []schemas.Row)) { f.pool = &evade.Pool{Settings: f.Settings} }

func (f *drawFn) ProcessElement(_ string, rows []schemas.Row, _ func(string, []schemas.Row)) {
	for _, row := range rows {
		f.pool.Offer(row)
	}
}

func (f *drawFn) FinishBundle(emit func(string, []schemas.Row)) {
	const rowsEach = 1000
	for rows := range slices.Chunk(f.pool.Drawn(), rowsEach) {
		emit(AimFile, rows)
	}
	f.pool = nil
}

type aimFn struct {
	Params   Params
	Settings evade.Settings
}

func (f *aimFn) ProcessElement(ctx context.Context, key string, batches func(*[]schemas.Row) bool) (string, error) {
	pool := evade.Pool{Settings: f.Settings}
	for rows := []schemas.Row(nil); batches(&rows); rows = nil {
		for _, row := range rows {
			pool.Offer(row)
		}
	}
	return key, fault.Mark(f.aim(ctx, pool.Drawn()))
}

func (f *aimFn) aim(ctx context.Context, pool []schemas.Row) error {
	screen, err := score.OpenScreen(ctx, f.Params.Model, f.Params.Scout)
	if err != nil {
		return err
	}
	aim, calls, err := f.Settings.Aim(ctx, screen, pool)
	element.CountQueries(ctx, int64(calls))
	if err != nil {
		return err
	}
	return f.Params.shelf().Put(ctx, AimFile, aim)
}
