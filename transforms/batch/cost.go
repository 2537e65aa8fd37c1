package pipelines

import (
	"cmp"
	"math"

	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/rubbish"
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
	// QueriesPerPair are further ones for each two tokens of its text, on texts that are two thirds as long.
	QueriesPerPair float64
}

// bytesPerToken is typical of English in a subword vocabulary.
const bytesPerToken = 4.5

func (c cost) of(row schemas.Row) (queries, seconds float64) {
	if row.Fault != "" {
		return 0, 0
	}
	tokens, size := float64(len(row.Text))/bytesPerToken, float64(len(row.Text)+len(row.Context))
	queries = c.Queries + float64(c.QueriesPerToken*tokens)
	if c.QueriesPerPair > 0 {
		read := min(tokens, float64(cmp.Or(c.MaxTokens, math.MaxInt32)))
		queries, size = queries+float64(c.QueriesPerPair*read*read)/2, size-float64(len(row.Text))/3
	}
	if c.MaxQueries > 0 {
		queries = min(queries, c.MaxQueries)
	}
	// The original, the random text and the result are never left to a scout.
	exact := queries - float64(c.ScoutSaving*max(0, queries-3))
	return queries, float64(exact * c.seconds(size))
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

// expect sets the queries that a search is likely to spend, from runs on SST-2 and SNLI.
func (c *cost) expect(p rubbish.Params, pairs bool) {
	substitutes := float64(len(p.Substitutes))
	switch {
	case p.Method == "agps":
		generation := float64(p.Population) * substitutes
		c.QueriesPerToken, c.MaxQueries = generation/7, generation*float64(p.Generations+1)
	case p.Method == "reduction":
		c.Queries, c.QueriesPerPair = 3, float64(p.BeamWidth)/2
	case pairs:
		c.Queries = min(100, float64(p.Patience))
	default:
		c.Queries = 14
	}
	if limit := float64(p.MaxQueries); limit > 0 && (c.MaxQueries == 0 || limit < c.MaxQueries) {
		c.MaxQueries = limit
	}
}
