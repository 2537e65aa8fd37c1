package sizing

import (
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/evade"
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
func Templates(cost batch.Cost, settings edits.Settings) run.Forecast {
	const templateBytes = 55
	calls := settings.Fills()
	return run.Forecast{Calls: calls, CoreSeconds: float64(calls) * cost.OfQuery(templateBytes)}
}

// Evasions prices the edits that adapt.
func Evasions(cost batch.Cost, s evade.Settings, saved run.Saved) run.Forecast {
	calls := s.LikelyCalls(saved.Rows())
	return run.Forecast{Calls: calls, CoreSeconds: float64(calls) * cost.OfQuery(float64(saved.TextBytes()/saved.Rows()))}
}

// LeastAdaptiveRows can show that half of them escape.
const LeastAdaptiveRows = 20

// AdaptiveRows gives as many as fit in a third of a job's calls, if each row of its sample takes so many, and the most that they spend.
func AdaptiveRows(s evade.Settings, calls, eachRow int64) (rows int, spent int64) {
	for least := min(s.Rows, LeastAdaptiveRows); s.Rows >= max(1, least); s.Rows-- {
		if most := s.MostCalls(calls / eachRow); most <= calls/3 {
			return s.Rows, most
		}
	}
	return 0, 0
}
