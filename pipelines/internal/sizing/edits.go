package sizing

import (
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/transforms/batch"
)

// Edits prices a row's variants.
func Edits(cost batch.Cost, settings edits.Settings) batch.Cost {
	const tokensOfASentence = 30
	calls, paddedWords := settings.LikelyCalls(cost.MaxTokens)
	cost.Queries = calls
	cost.SecondsPerToken *= 1 + paddedWords/float64(calls*tokensOfASentence)
	return cost
}

// Templates prices all their fillings.
func Templates(model identity.Model, settings edits.Settings) run.Forecast {
	const templateBytes = 55
	calls := settings.Fills()
	return run.Forecast{Calls: calls, CoreSeconds: float64(calls) * model.Cost(1).OfQuery(templateBytes)}
}
