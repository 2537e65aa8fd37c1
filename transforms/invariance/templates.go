package invariance

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// A Template is a neutral sentence, with a gap for the terms of one group.
type Template struct{ Group, Text string }

// Templates lists those of the chosen groups. Their keys are in their order.
//
//	→ KV<string, Template>
func Templates(s beam.Scope, p Params) (beam.PCollection, error) {
	if err := p.validate(); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("templates")
	return beam.ParDo(s, &listFn{p}, beam.Impulse(s)), nil
}

// Compare puts each term of its group into a template, and says which terms get another label than most do.
//
//	KV<string, Template> → KV<string, []schemas.Filling>
func Compare(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	if err := p.check(element.RequireKeyed[Template]("invariance", in)); err != nil {
		return beam.PCollection{}, err
	}
	p.Templates = nil
	return beam.ParDo(s.Scope("compare"), &compareFn{p}, in), nil
}

func init() {
	coder.Register(Template{})
	beam.RegisterDoFn(&listFn{})
	beam.RegisterDoFn(&compareFn{})
}

type listFn struct{ Params }

func (f *listFn) ProcessElement(_ []byte, emit func(string, Template)) {
	for i, t := range f.settings().ChosenTemplates() {
		emit(edits.TemplateKey(i), Template(t))
	}
}

type compareFn struct{ Params }

func (f *compareFn) ProcessElement(ctx context.Context, key string, t Template) (string, []schemas.Filling, error) {
	screen, err := score.OpenScreen(ctx, f.Model, f.Scout)
	if err != nil {
		return key, nil, fault.Mark(err)
	}
	fillings, err := f.settings().Compare(ctx, screen.Remembering(), edits.Template(t))
	element.CountQueries(ctx, int64(len(fillings)))
	return key, fillings, fault.Mark(err)
}
