package sizing

import (
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/transforms/batch"
)

// Edits prices a row's variants.
func Edits(model run.Model, settings edits.Settings) batch.Cost {
	const tokensOfASentence = 30
	calls, paddedWords := settings.LikelyCalls(model.Profile.MaxTokens)
	cost := model.Cost(calls)
	cost.SecondsPerToken *= 1 + paddedWords/float64(calls*tokensOfASentence)
	return cost
}

// Templates prices all their fillings.
func Templates(model run.Model, settings edits.Settings) run.Forecast {
	const templateBytes = 55
	calls := settings.Fills()
	return run.Forecast{Calls: calls, CoreSeconds: float64(calls) * model.Cost(1).OfQuery(templateBytes)}
}
