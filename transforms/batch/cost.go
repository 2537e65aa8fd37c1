package batch

import (
	"cmp"
	"math"

	"github.com/drivel-go/drivel/schemas"
)

// A Cost prices rows from their lengths. It is never measured, so every machine cuts the same batches.
type Cost struct {
	// SecondsPerToken and MaxTokens are those of the model's Profile.
	SecondsPerToken float64
	MaxTokens       int
	// A row takes Queries, plus QueriesPerToken for each token of its text, up to MaxQueries if that is not 0.
	Queries, QueriesPerToken, MaxQueries float64
	// QueriesPerPair are further ones for each two tokens of its text, on texts that are two thirds as long.
	QueriesPerPair float64
	// ScoutSaving is the share of a query's cost that a cheaper form of the model saves, on all but a row's first three.
	ScoutSaving float64
}

// bytesPerToken is typical of English in a subword vocabulary.
const bytesPerToken = 4.5

// Of is the model calls that a row is likely to take, and their time on one core.
func (c Cost) Of(row schemas.Row) (queries, seconds float64) {
	if row.Fault != "" {
		return 0, 0
	}
	tokens := float64(len(row.Text)) / bytesPerToken
	size := float64(len(row.Text) + len(row.Context))
	queries = c.Queries + float64(c.QueriesPerToken*tokens)
	if c.QueriesPerPair > 0 {
		read := min(tokens, float64(cmp.Or(c.MaxTokens, math.MaxInt32)))
		queries += float64(c.QueriesPerPair*read*read) / 2
		size -= float64(len(row.Text)) / 3
	}
	if c.MaxQueries > 0 {
		queries = min(queries, c.MaxQueries)
	}
	// The original, the random text and the result are never left to a scout.
	exact := queries - float64(c.ScoutSaving*max(0, queries-3))
	return queries, float64(exact * c.OfQuery(size))
}

// OfQuery is the time on one core of a text of so many bytes.
func (c Cost) OfQuery(bytes float64) (seconds float64) {
	tokens := 2 + bytes/bytesPerToken
	if c.MaxTokens > 0 {
		tokens = min(tokens, float64(c.MaxTokens))
	}
	return tokens * c.SecondsPerToken
}
