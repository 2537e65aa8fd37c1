package pipelines

import (
	"cmp"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A short path is of the shortest of shortAmong texts that has tellingEdits, or else the most edits. A text of over search.MostPathWords comes last.
const (
	shortAmong   = 16
	tellingEdits = 4
)

func keepShortest(s beam.Scope, rows beam.PCollection) (beam.PCollection, error) {
	return beam.ParDo(s, shortest, rows), nil
}

func init() { beam.RegisterFunction(shortest) }

func telling(row schemas.Rubbish) int {
	if optional.Value(row.WordCount) > search.MostPathWords {
		return 0
	}
	return min(len(row.Edits), tellingEdits)
}

func shortest(key string, rows []schemas.Rubbish) (string, []schemas.Rubbish) {
	best := slices.MinFunc(rows, func(a, b schemas.Rubbish) int {
		return cmp.Or(
			cmp.Compare(telling(b), telling(a)),
			cmp.Compare(optional.Value(a.WordCount), optional.Value(b.WordCount)),
		)
	})
	return key, []schemas.Rubbish{best}
}
