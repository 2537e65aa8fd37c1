package shortcuts

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	method "github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Nominees are words and phrases that are yet to be counted, with a sample of the rows.
type Nominees struct{ box[method.Nominees] }

// Nominate is the first pass over the rows. It draws words and phrases by lottery, so its memory is bounded however
// many there are, and adds Words and the model's vocabulary. It gives one element, even for no input.
//
//	KV<string, []schemas.Row> → KV<string, Nominees>
func Nominate(s beam.Scope, rows beam.PCollection, p Params) (beam.PCollection, error) {
	if err := p.check(element.Require[schemas.Row]("shortcuts", rows)); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("nominate")
	draws := beam.ParDo(s, &drawFn{Settings: p.settings()}, rows)
	merged := beam.ParDo(s, &mergeDrawsFn{p.settings()}, beam.GroupByKey(s, draws))
	return beam.ParDo(s, &nominateFn{p.settings(), p.Words, p.Model}, beam.Impulse(s), beam.SideInput{Input: merged}), nil
}

// mergers is how many workers share the merging of the bundles' results.
const mergers = 4

func init() {
	coder.RegisterLarge(method.Draw{}, Nominees{})
	beam.RegisterDoFn(&drawFn{})
	beam.RegisterDoFn(&mergeDrawsFn{})
	beam.RegisterDoFn(&nominateFn{})
}

// A drawFn gives one draw for each bundle.
type drawFn struct {
	Settings method.Settings
	drawer   *method.Drawer
	merger   int
}

func (f *drawFn) StartBundle(func(int, method.Draw)) { f.drawer = f.Settings.NewDrawer() }

func (f *drawFn) ProcessElement(key string, rows []schemas.Row, _ func(int, method.Draw)) {
	f.merger = int(seed.Hash(0, "merger", key) % mergers)
	for _, row := range rows {
		f.drawer.Add(row)
	}
}

func (f *drawFn) FinishBundle(emit func(int, method.Draw)) {
	emit(f.merger, f.drawer.Draw())
	f.drawer = nil
}

type mergeDrawsFn struct{ Settings method.Settings }

func (f *mergeDrawsFn) ProcessElement(_ int, next func(*method.Draw) bool) method.Draw {
	return mergeDraws(f.Settings, next)
}

func mergeDraws(s method.Settings, next func(*method.Draw) bool) method.Draw {
	drawer := s.NewDrawer()
	for d := (method.Draw{}); next(&d); d = (method.Draw{}) {
		drawer.Merge(d)
	}
	return drawer.Draw()
}

type nominateFn struct {
	Settings method.Settings
	Words    []string
	Model    models.Spec
}

func (f *nominateFn) ProcessElement(ctx context.Context, _ []byte, next func(*method.Draw) bool) (string, Nominees, error) {
	model, err := score.Open(ctx, f.Model)
	if err != nil {
		return "", Nominees{}, fault.Mark(err)
	}
	vocabulary, err := models.WordsOf(ctx, model, method.VocabularySize)
	if err != nil {
		return "", Nominees{}, fault.Mark(err)
	}
	nominees := method.Nominate(mergeDraws(f.Settings, next), model.Labels(), f.Words, vocabulary)
	return "nominees", Nominees{boxed(nominees)}, nil
}
