package gauge

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/runners"
)

// An Estimate is pipelines.Estimate.
type Estimate struct {
	InputRows    int64
	SelectedRows int64
	Chunks       int
	Queries      int64
	MostQueries  int64
	CoreSeconds  float64
	Requests     int64
	Tokens       int64
	CostUnknown  bool
}

// A Hint is the flag that would shorten a run, as a format for its new value, with the value that it has now and the least that it takes.
type Hint struct {
	Flag       string
	Now, Least int64
}

// A run of over longSeconds gets a hint for one of about quickSeconds.
const (
	longSeconds  = 300
	quickSeconds = 60
)

// Announce tells an estimate. job names it if it is one of several, which get no hint.
func (e Estimate) Announce(ctx context.Context, job string, hint Hint, runner runners.Options) {
	rows := humanize.Comma(e.SelectedRows)
	if e.SelectedRows != e.InputRows {
		rows += " of " + humanize.Comma(e.InputRows)
	}
	rows += " " + english.PluralWord(int(e.InputRows), "row", "")
	if job != "" {
		rows = job + ": " + rows
	}
	calls := "about " + humanize.Comma(e.Queries) + " " + english.PluralWord(int(e.Queries), "model call", "")
	var caveat string
	switch {
	case e.Queries == 0:
		calls = "no model calls"
	case e.MostQueries == 0:
		caveat = " Only --max-queries-per-row would set a ceiling."
	case e.MostQueries > e.Queries:
		caveat = fmt.Sprintf(" The ceiling is %s.", humanize.Comma(e.MostQueries))
	}
	if e.Requests > 0 {
		progress.Notef(ctx, "%s: about %s requests to the chat model, of about %s tokens in all.%s", rows, humanize.Comma(e.Requests), humanize.Comma(e.Tokens), caveat)
		return
	}
	if e.CostUnknown {
		progress.Notef(ctx, "%s, %s.%s", rows, calls, caveat)
		return
	}
	if runner.Remote() {
		progress.Notef(ctx, "%s, %s: roughly %s of one core, in %s.%s", rows, calls, progress.Roughly(e.CoreSeconds), english.Plural(e.Chunks, "chunk", ""), caveat)
		d := runner.Dataflow
		if runner.Runner == "dataflow" && d.Workers+d.MaxWorkers == 0 && e.CoreSeconds > 4*longSeconds {
			progress.Notef(ctx, "Dataflow starts one worker, and may see no reason for more. With --dataflow-max-workers, drivel starts as many as the work calls for.")
		}
		return
	}
	seconds := e.CoreSeconds / float64(pool.Size())
	progress.Notef(ctx, "%s, %s: roughly %s on %s.%s", rows, calls, progress.Roughly(seconds), english.Plural(pool.Size(), "core", ""), caveat)
	if job == "" && seconds > longSeconds && hint.Now > max(1, hint.Least) {
		now := float64(hint.Now)
		smaller := toOneFigure(max(1, float64(hint.Least), now*quickSeconds/seconds))
		progress.Notef(ctx, "For a first look, "+hint.Flag+" takes roughly %s.", smaller, progress.Roughly(seconds*smaller/now))
	}
}

func toOneFigure(n float64) float64 {
	unit := math.Pow10(int(math.Log10(n)))
	return math.Round(n/unit) * unit
}
