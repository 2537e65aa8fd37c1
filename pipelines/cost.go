package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/schemas"
)

// An Estimate is the expected cost of a run, from the lengths of its texts and the size of its model.
type Estimate struct {
	InputRows    int64   `json:"input_rows"`
	SelectedRows int64   `json:"selected_rows"`
	Chunks       int     `json:"chunks"`
	Queries      int64   `json:"queries"`
	CoreSeconds  float64 `json:"core_seconds"`
}

// A cost prices rows. It is never measured, so every machine cuts the same chunks.
type cost struct {
	SecondsPerToken float64
	MaxTokens       int
	// ScoutSaving is the share of a query's cost that a scout saves.
	ScoutSaving float64
	// A row takes Queries, plus QueriesPerToken for each token of its text, up to MaxQueries if that is not 0.
	Queries, QueriesPerToken, MaxQueries float64
}

// bytesPerToken is typical of English in a subword vocabulary.
const bytesPerToken = 4.5

func (c cost) of(row schemas.Row) (queries, seconds float64) {
	if row.Fault != "" {
		return 0, 0
	}
	queries = c.Queries + float64(c.QueriesPerToken*float64(len(row.Text)))/bytesPerToken
	if c.MaxQueries > 0 {
		queries = min(queries, c.MaxQueries)
	}
	// The original, the random text and the result are never left to a scout.
	exact := queries - float64(c.ScoutSaving*max(0, queries-3))
	return queries, float64(exact * c.seconds(float64(len(row.Text)+len(row.Context))))
}

// seconds is the price of one query of so many bytes.
func (c cost) seconds(size float64) float64 {
	tokens := 2 + size/bytesPerToken
	if c.MaxTokens > 0 {
		tokens = min(tokens, float64(c.MaxTokens))
	}
	return tokens * c.SecondsPerToken
}

// chunkBytes is how much text the model gets through in the time of a chunk.
func (c cost) chunkBytes() int64 {
	return int64(min(chunkBytes, chunkSeconds*bytesPerToken/c.SecondsPerToken))
}

// A lever is the flag that would shorten a run, as a format, and the value that it has now.
type lever struct {
	flag string
	now  int64
}

// announce tells the estimate, with a hint if it is long.
func (r *run) announce(ctx context.Context) {
	e, l := r.estimate, cmp.Or(r.lever, lever{"--sample %.0f", r.estimate.SelectedRows})
	if r.ifForeign != "" && r.looksForeign() {
		progress.Notef(ctx, "Warning: the texts do not look like English, %s.", r.ifForeign)
	}
	rows := humanize.Comma(e.SelectedRows)
	if e.SelectedRows != e.InputRows {
		rows += " of " + humanize.Comma(e.InputRows)
	}
	wall := e.CoreSeconds / float64(pool.Size())
	progress.Notef(ctx, "%s rows, about %s model calls: roughly %s on %s.",
		rows, humanize.Comma(e.Queries), roughly(wall), english.Plural(pool.Size(), "core", ""))
	const long, quick = 300, 60
	if wall > long && l.now > 1 {
		n := max(1, float64(l.now)*quick/wall)
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 1, 64), 64)
		progress.Notef(ctx, "For a first look, "+l.flag+" takes roughly %s.", n, roughly(wall*n/float64(l.now)))
	}
}

func roughly(seconds float64) string {
	switch {
	case seconds < 100:
		return english.Plural(max(1, int(seconds+0.5)), "second", "")
	case seconds < 100*60:
		return fmt.Sprintf("%.0f minutes", seconds/60)
	case seconds < 48*3600:
		return fmt.Sprintf("%.1f hours", seconds/3600)
	}
	return fmt.Sprintf("%.0f days", seconds/86400)
}
