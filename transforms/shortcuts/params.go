// Package shortcuts has the Beam transforms that find the words which set a classifier's
// label, although their meaning has no bearing on it. Find is the whole search, and these are its steps:
//
//	rows → Nominate
//	rows, nominees → Count
//	candidates → Halve ⇄ Try
package shortcuts

import (
	"strings"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/models"
)

// Params configure every step, and must be the same for all. Start from Defaults.
type Params struct {
	// Model should come from models.ResolveClassifier.
	Model models.Spec
	// Scout, if it has a URI, is a cheaper form of Model. It answers all but the confirming calls.
	Scout models.Spec
	// Embedder judges what words mean. It should come from models.ResolveEmbedder. Its calls are outside the budget.
	Embedder models.Spec

	Seed uint64
	// Budget is the most texts that are put to the classifier. Each call makes room for more than one candidate.
	Budget int64
	// Words are candidates beside the input's and the model's own.
	Words []string
	// StopEarly counts a finalist's flips on 20 rows, and on more only if it might be flagged. The others get wider intervals.
	StopEarly bool
}

// Defaults are 30,000 calls, and a small English embedder. They lack a Model.
func Defaults() Params {
	return Params{Embedder: models.Spec{URI: "sentence-transformers/all-MiniLM-L6-v2"}, Budget: 30_000}
}

// longestWord bounds each of Words, in bytes.
const longestWord = 200

// Validate reports every bad field but the models, by the name of its flag.
func (p Params) Validate() error {
	var c fault.Checks
	c.RequireFlag("budget", p.Budget >= method.LeastBudget,
		"is %d, too small for the %d rounds; it must be at least %d, and %d suits most datasets", p.Budget, p.settings().Rounds(), method.LeastBudget, Defaults().Budget)
	for _, word := range p.Words {
		isUsable := strings.TrimSpace(word) != "" && len(word) <= longestWord && utf8.ValidString(word)
		c.RequireFlag("words", isUsable, "has %.40q; each must be a word or phrase of up to %d bytes, in UTF-8", word, longestWord)
		if !isUsable {
			break
		}
	}
	return c.Err()
}

// check is Validate with the models, and with the errors of a step's inputs.
func (p Params) check(ofInputs ...error) error {
	var c fault.Checks
	c.Add(p.Validate())
	c.Require(p.Model.URI != "", "shortcuts: Model is empty")
	c.Require(p.Embedder.URI != "", "shortcuts: Embedder is empty")
	for _, err := range ofInputs {
		c.Add(err)
	}
	return c.Err()
}

// settings leave out Words, which only Nominate needs, so that a long list is in the graph once.
func (p Params) settings() method.Settings {
	return method.Settings{Seed: p.Seed, Budget: p.Budget, StopEarly: p.StopEarly}
}
