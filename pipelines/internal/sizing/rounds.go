package sizing

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/gauge"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
)

// ProbeBytes is how much text a model gets through in the time of a chunk.
func ProbeBytes(cost batch.Cost) int64 {
	const bytesPerToken = 4.5
	chunk := batch.Defaults()
	return int64(min(float64(chunk.Bytes), chunk.Seconds*bytesPerToken/cost.SecondsPerToken))
}

// Rounds prices a bandit's play over some arms, and says how many of them it starts on.
func Rounds(ctx context.Context, cost batch.Cost, settings bandit.Settings, arms []schemas.Arm) run.Forecast {
	count := humanize.Comma(int64(len(arms)))
	if inPlay := settings.InPlay(len(arms)); inPlay < len(arms) {
		progress.Notef(ctx, "%s words, of which this budget starts on the %s most frequent.", count, humanize.Comma(int64(inPlay)))
	} else {
		progress.Notef(ctx, "%s %s.", count, english.PluralWord(len(arms), "word", ""))
	}
	calls, meanBytes := settings.Forecast(arms)
	// A scout takes over three in four of the replacements. A pull also has its masked LM and, half the time, its original.
	replacements := float64(settings.Take())
	saving := 0.75 * cost.ScoutSaving * replacements / (replacements + 1.5)
	hint := gauge.Hint{Flag: "--budget %.0f", Now: calls}
	if settings.Exhaustive {
		hint.Flag += " in place of --exhaustive"
	}
	return run.Forecast{Calls: calls, CoreSeconds: float64(calls) * cost.OfQuery(meanBytes) * (1 - saving), Hint: hint}
}
