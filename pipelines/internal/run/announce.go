package run

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
)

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

// announce tells a branch's estimate.
func (c Config) announce(ctx context.Context, p planned) {
	ctx = p.warnings.In(ctx)
	e := p.estimate
	if p.IfNotEnglish != "" && p.saved().Language().LooksForeign() {
		progress.Warnf(ctx, "The texts do not look like English, %s.", p.IfNotEnglish)
	}
	rows := humanize.Comma(e.SelectedRows)
	if e.SelectedRows != e.InputRows {
		rows += " of " + humanize.Comma(e.InputRows)
	}
	rows += " " + english.PluralWord(int(e.InputRows), "row", "")
	if c.Whole != nil {
		rows = p.Kind.Name + ": " + rows
	}
	calls := humanize.Comma(e.Queries) + " " + english.PluralWord(int(e.Queries), "model call", "")
	var caveat string
	switch {
	case e.MostQueries == 0:
		caveat = " Only --max-queries-per-row would set a ceiling."
	case e.MostQueries > e.Queries:
		caveat = fmt.Sprintf(" The ceiling is %s.", humanize.Comma(e.MostQueries))
	}
	if e.Requests > 0 {
		progress.Notef(ctx, "%s: about %s requests to the chat model, of about %s tokens in all.%s", rows, humanize.Comma(e.Requests), humanize.Comma(e.Tokens), caveat)
		return
	}
	if p.costIsUnknown() {
		progress.Notef(ctx, "%s, about %s.%s", rows, calls, caveat)
		return
	}
	if c.Runner.Remote() {
		progress.Notef(ctx, "%s, about %s: roughly %s of one core, in %s.%s", rows, calls, progress.Roughly(e.CoreSeconds), english.Plural(e.Chunks, "chunk", ""), caveat)
		d := c.Runner.Dataflow
		if c.Runner.Runner == "dataflow" && d.Workers+d.MaxWorkers == 0 && e.CoreSeconds > 4*longSeconds {
			progress.Notef(ctx, "Dataflow starts one worker, and may see no reason for more. With --dataflow-max-workers, drivel starts as many as the work calls for.")
		}
		return
	}
	seconds := e.CoreSeconds / float64(pool.Size())
	progress.Notef(ctx, "%s, about %s: roughly %s on %s.%s", rows, calls, progress.Roughly(seconds), english.Plural(pool.Size(), "core", ""), caveat)
	if c.Whole == nil && seconds > longSeconds && p.hint.Now > max(1, p.hint.Least) {
		now := float64(p.hint.Now)
		smaller := toOneFigure(max(1, float64(p.hint.Least), now*quickSeconds/seconds))
		progress.Notef(ctx, "For a first look, "+p.hint.Flag+" takes roughly %s.", smaller, progress.Roughly(seconds*smaller/now))
	}
}

func (t Task) costIsUnknown() bool {
	for _, m := range t.models() {
		if m.Profile.CostUnknown {
			return true
		}
	}
	return false
}

// priceRequests sets the ceiling, notes a model that runs elsewhere, and counts what goes to chat models.
// A task's own classifier is taken to get all its queries, and any other one for each row.
func (p *planned) priceRequests() {
	const bytesPerToken = 4
	e := &p.estimate
	textTokens := p.Selected.TextBytes / e.SelectedRows / bytesPerToken
	e.CostUnknown = p.costIsUnknown()
	e.MostQueries = p.ceiling()
	e.Requests = 0
	e.Tokens = 0
	for role, m := range p.models() {
		if m.Profile.RequestTokens == 0 {
			continue
		}
		requests := e.SelectedRows
		if role == "model" {
			requests = e.Queries
		}
		e.Requests += requests
		e.Tokens += requests * (textTokens + int64(m.Profile.RequestTokens))
	}
}

func toOneFigure(n float64) float64 {
	unit := math.Pow10(int(math.Log10(n)))
	return math.Round(n/unit) * unit
}
