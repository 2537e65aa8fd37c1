package pipelines

import (
	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/method/policy"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/bandit"
)

func (r *run) wordTable(words []schemas.Word) publication {
	parts := []part{{File: r.partName("words", 0), Keys: []string{wordsKey}}}
	return publication{name: "words", parts: parts, fn: &publishFn[schemas.Word]{r.publisher()}, rows: int64(len(words))}
}

// tallySurvey counts what is in no table's rows.
func (r *run) tallySurvey(p bandit.Params, words int) {
	for _, c := range r.chunks {
		r.tally.Count("rows", c.Rows)
		r.tally.Count("rows_empty", c.Empty)
		r.tally.Count("rows_error", c.Faults)
	}
	settings := method.Settings(p)
	r.tally.Count("rounds", int64(settings.Rounds()))
	r.tally.Count("pulls_per_draw", int64(policy.PullsPerDraw(settings.InPlay(words))))
}
