package element

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/schemas"
)

// The counters are for a runner's console. Retries count again, so no summary comes from them.
var (
	rows    = beam.NewCounter("drivel", "rows")
	queries = beam.NewCounter("drivel", "queries")
	faults  = beam.NewCounter("drivel", "errors")
)

// CountRow counts a finished row.
func CountRow(ctx context.Context, e schemas.Example) {
	rows.Inc(ctx, 1)
	if e.Status == schemas.StatusError {
		faults.Inc(ctx, 1)
	}
}

// CountQueries counts texts put to a model.
func CountQueries(ctx context.Context, n int64) { queries.Inc(ctx, n) }
