package bandit

import (
	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/method/policy"
)

// Params configure Run. Start from Defaults.
type Params struct {
	Seed uint64 `json:"seed"`
	// Policy is "thompson", "ucb", "uniform" or "margin".
	Policy string `json:"policy"`
	// Exhaustive tries every replacement in every sentence, with no budget, and
	// then plays the bandit on the results for Steps, which cost no model calls.
	Exhaustive bool  `json:"exhaustive"`
	Steps      int64 `json:"steps"`
	// Budget bounds the calls to the masked LM and the classifier together.
	Budget int64 `json:"budget"`
	// Replacements is how many perturb finds for a sentence.
	Replacements int64 `json:"replacements"`
	// PerPull is how many of them one pull classifies. Fewer leave calls for more sentences.
	PerPull int64 `json:"replacements_per_pull"`
	// Epsilon weighs whether one replacement flips the label against whether any does.
	Epsilon float64 `json:"epsilon"`
	// BatchBytes is about how much text a batch of probes puts to the models. It never changes a result.
	BatchBytes int64 `json:"-"`
}

// Defaults are Thompson sampling under a budget, and SMAB's values for all that it gives.
func Defaults() Params {
	return Params{Policy: "thompson", Steps: 200_000, Budget: 10_000, Replacements: 10, PerPull: 2, Epsilon: 0.9, BatchBytes: 100_000}
}

// Validate reports every bad field, by the name of its flag.
func (p Params) Validate() error {
	var c fault.Checks
	c.RequireFlag("policy", policy.ByName[p.Policy] != nil, "is %q; it must be thompson, ucb, uniform or margin", p.Policy)
	c.RequireFlag("steps", p.Steps >= 0, "is %d; it must not be negative", p.Steps)
	c.RequireFlag("replacements-per-pull", p.PerPull >= 1, "is %d; it must be at least 1", p.PerPull)
	c.RequireFlag("replacements", p.Replacements >= 1 && p.Replacements <= 100, "is %d; it must be from 1 to 100", p.Replacements)
	c.RequireFlag("epsilon", p.Epsilon >= 0 && p.Epsilon <= 1, "is %v; it must be from 0 to 1", p.Epsilon)
	least := method.Settings(p).DearestPull()
	c.RequireFlag("budget", p.Exhaustive || p.Budget >= least,
		"is %d, but one round needs at least %d model calls: the masked LM, the original and %d replacements", p.Budget, least, least-2)
	return c.Err()
}
