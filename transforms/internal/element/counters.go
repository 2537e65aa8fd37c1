package element

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// The counters are for a runner's console. Retries count again, so no summary comes from them.
var (
	rows    = beam.NewCounter("drivel", "rows")
	queries = beam.NewCounter("drivel", "queries")
	faults  = beam.NewCounter("drivel", "errors")
)

// CountRows counts finished rows, and those of them that ended in an error.
func CountRows(ctx context.Context, finished, failed int64) {
	rows.Inc(ctx, finished)
	faults.Inc(ctx, failed)
}

// CountQueries counts texts put to a model.
func CountQueries(ctx context.Context, n int64) { queries.Inc(ctx, n) }
