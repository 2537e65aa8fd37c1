// Package inspect has the Beam transforms that find what is wrong with a dataset: wrong labels, near-copies, leaks, outliers, and groups whose label follows their form.
//
// Learn and Match each go over all the rows, and leave what they find in a folder. Judge then goes over the rows again, in the same pipeline or a later one.
package inspect

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/inspect"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/shelf"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
	"github.com/drivel-go/drivel/transforms/shortcuts"
)

// Params configure all the transforms alike. Start from Defaults.
type Params struct {
	// Embedder should come from models.ResolveEmbedder.
	Embedder models.Spec
	// Folder is one that all workers can see, and Prefix starts the names of its files there. No file is ever replaced, so other rows need another.
	Folder, Prefix string
	// Rows and Bytes are about those of the dataset, and OtherBytes that of any that it is matched against. They size the work.
	Rows, Bytes, OtherBytes int64
	// Embedded sentences, or fewer long texts, are the reference that all rows are held against (25,000). Its cost grows a little faster than it does.
	Embedded int
	Seed     uint64
	// Spill keeps large shuffles in Folder. That is for Prism, which would hold them in memory.
	Spill bool
}

// Defaults lack the Folder and the sizes.
func Defaults() Params {
	return Params{Embedder: shortcuts.Defaults().Embedder, Embedded: 25_000}
}

// check takes batches of rows.
func (p Params) check(inputs ...beam.PCollection) error {
	var c fault.Checks
	c.Require(p.Embedder.URI != "", "inspect: Embedder is empty")
	c.Require(p.Folder != "", "inspect: Folder is empty")
	c.Require(p.Rows > 0, "inspect: Rows is %d; it must be at least 1", p.Rows)
	c.Require(p.Embedded >= method.LeastRows, "inspect: Embedded is %d; it must be at least %d", p.Embedded, method.LeastRows)
	c.Require(len(inputs) > 0, "inspect: there is no input")
	for _, in := range inputs {
		c.Add(element.Require[schemas.Row]("inspect", in))
	}
	return c.Err()
}

func (p Params) shelf() shelf.Shelf { return shelf.Shelf{Location: p.Folder, Prefix: p.Prefix} }

// The files that Learn and Match leave, after the Prefix, once they have finished.
const (
	GuideFile   = "results/guide"
	OutlineFile = "results/outline"
	MatchesFile = "matches"
)

func (p Params) embed(ctx context.Context, texts []string) ([][]float32, error) {
	model, err := models.OpenEmbedder(ctx, p.Embedder)
	if err != nil {
		return nil, err
	}
	return score.Embed(ctx, model, texts)
}
