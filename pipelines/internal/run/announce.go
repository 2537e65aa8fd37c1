package pipelines

import (
	"cmp"
	"context"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
)

// A lever is the flag that would shorten a run, as a format, and the value that it has now.
type lever struct {
	flag string
	now  int64
}

// announce tells the estimate, with a hint if it is long.
func (r *run) announce(ctx context.Context) {
	e, l := r.estimate, cmp.Or(r.lever, lever{"--sample %.0f", r.estimate.SelectedRows})
	if r.ifForeign != "" && r.looksForeign() {
		progress.Warnf(ctx, "The texts do not look like English, %s.", r.ifForeign)
	}
	rows := humanize.Comma(e.SelectedRows)
	if e.SelectedRows != e.InputRows {
		rows += " of " + humanize.Comma(e.InputRows)
	}
	rows += " " + english.PluralWord(int(e.InputRows), "row", "")
	calls := humanize.Comma(e.Queries) + " " + english.PluralWord(int(e.Queries), "model call", "")
	if r.Runner.Remote() {
		progress.Notef(ctx, "%s, about %s: roughly %s of one core, in %s.%s",
			rows, calls, progress.Roughly(e.CoreSeconds), english.Plural(e.Chunks, "chunk", ""), r.caveat)
		return
	}
	wall := e.CoreSeconds / float64(pool.Size())
	progress.Notef(ctx, "%s, about %s: roughly %s on %s.%s",
		rows, calls, progress.Roughly(wall), english.Plural(pool.Size(), "core", ""), r.caveat)
	const long, quick = 300, 60
	if wall > long && l.now > 1 {
		n := max(1, float64(l.now)*quick/wall)
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 1, 64), 64)
		progress.Notef(ctx, "For a first look, "+l.flag+" takes roughly %s.", n, progress.Roughly(wall*n/float64(l.now)))
	}
}
