// Package invariance has the Beam transforms that test what should not matter to a classifier:
// how a text is spelt and formatted, and whom or where it names.
//
//	rows → Aim, for the edits that adapt
//	rows → Apply
//	Templates → Compare
package invariance

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure every step. Only Model is needed.
type Params struct {
	// Model should come from models.ResolveClassifier.
	Model models.Spec
	// Scout, if it has a URI, is a cheaper form of Model that screens the edited rows and the templates. Those that it finds far from flipping get no Confidence.
	Scout models.Spec
	Seed  uint64
	// Edits names some edits, groups of terms, or the families everyday, evasion and swap. The default is all. Each costs a call a row.
	Edits []string
	// Terms are by group, each of three or more. The default is English groups named name, place and identity.
	Terms map[string][]string
	// Templates have a gap, which is a group's name in braces or {term} for any group. The default is 20 English
	// sentences a group. Each costs a call for each term.
	Templates []string
	// Turkish says that the rows are mostly so. Case then changes by its rules, even in a row that has none of its letters.
	Turkish bool

	// AdaptiveRows, if not 0, is the most that the edits harmless_words and worst_typo start from. They take about 90 calls each.
	// Aim must then have finished, with the same Params, before Apply starts.
	AdaptiveRows int
	// Harmless are the labels that those two try to reach. The default is any other than the row's.
	Harmless []string
	// Folder is one that all workers can see, and Prefix starts the name of Aim's file there.
	Folder, Prefix string
}

func (p Params) settings() edits.Settings {
	return edits.Settings{Seed: p.Seed, Edits: p.Edits, Terms: p.Terms, Templates: p.Templates, Turkish: p.Turkish, AdaptiveRows: p.AdaptiveRows, Harmless: p.Harmless}
}

// validate reports every bad field but the model, by the name of its flag.
func (p Params) validate() error { return p.settings().Validate() }

// check is validate with the model, and with the error of a step's input.
func (p Params) check(ofInput error) error {
	var c fault.Checks
	c.Require(p.Model.URI != "", "invariance: Model is empty")
	c.Add(p.validate())
	c.Add(ofInput)
	return c.Err()
}

// Apply classifies each row, and each edit of it that differs. A batch keeps its key and its order.
// A row that is empty or could not be read has no variants.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.Variant>
func Apply(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	if err := p.check(errors.Join(p.checkFolder(), element.Require[schemas.Row]("invariance", in))); err != nil {
		return beam.PCollection{}, err
	}
	p.Templates = nil // so that a long list is in the graph only where it is used
	return beam.ParDo(s.Scope("invariance"), &varyFn{Params: p}, in), nil
}

func init() { beam.RegisterDoFn(&varyFn{}) }

type varyFn struct {
	Params
	varier *edits.Varier
	// rowsAtOnce are enough to keep the model busy, and few enough to show progress.
	rowsAtOnce int
}

func (f *varyFn) ProcessElement(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.Variant, error) {
	variants, err := f.vary(ctx, rows)
	return key, variants, fault.Mark(err)
}

func (f *varyFn) vary(ctx context.Context, rows []schemas.Row) ([]schemas.Variant, error) {
	if f.varier == nil {
		screen, err := score.OpenScreen(ctx, f.Model, f.Scout)
		if err != nil {
			return nil, err
		}
		// To a tokenizer, many edits leave a row as it was.
		screen = screen.Remembering()
		varier := f.settings().NewVarier(screen)
		if f.AdaptiveRows > 0 {
			if err := f.shelf().Get(ctx, AimFile, &varier.Aim); err != nil {
				return nil, err
			}
		}
		f.varier = &varier
		f.rowsAtOnce = 32 * score.Width(screen.Model)
	}
	all := []schemas.Variant{}
	for some := range slices.Chunk(rows, f.rowsAtOnce) {
		variants, calls, err := f.varier.Vary(ctx, some)
		if err != nil {
			return nil, err
		}
		all = append(all, variants...)
		element.CountQueries(ctx, int64(calls))
		progress.Add(ctx, progress.Rows, len(some))
	}
	return all, nil
}
