package rubbish

import (
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
)

// Params configure Search. Start from Defaults.
type Params struct {
	// Model should come from models.ResolveClassifier.
	Model models.Spec `json:"model,omitzero"`
	// Scout, if it has a URI, is a cheaper form of Model to search with. Model confirms what it finds.
	Scout models.Spec `json:"scout,omitzero"`
	// Seed and a row's text seed that row's search.
	Seed uint64 `json:"seed"`
	// Method is "fast", about 15 queries a row; "agps", several thousand; or "reduction", which removes words, about a thousand.
	Method string `json:"method"`
	// Modify is "content", for nouns, verbs, adjectives and adverbs, or "all".
	Modify string `json:"modify"`
	// Substitutes replace words. The default is the paper's 37 prepositions;
	// each one more costs "fast" a query a worker, and some more on hard rows.
	Substitutes []string `json:"substitutes"`
	// MaxQueries caps the texts put to the model for one row. 0 is no cap.
	MaxQueries int `json:"max_queries_per_row"`
	// RubbishLabel, if set, is a label that the model gives to nonsense. A text that gets it has been refused.
	RubbishLabel string `json:"rubbish_label,omitempty"`

	// Balance is δ in the fitness v·(Δ + δ·p)/n: how many words the whole range of confidence is worth.
	Balance float64 `json:"balance"`
	// FitnessScale is v, which matters only relative to Temperature.
	FitnessScale float64 `json:"fitness_scale"`

	// StopConfidence ends "fast" on a row. Each further 9 costs many queries.
	StopConfidence float64 `json:"stop_confidence"`
	// Patience is the queries after which "fast" settles for a lower confidence.
	Patience int `json:"patience"`

	// Population is N of "agps". Cost grows in proportion.
	Population int `json:"population"`
	// Generations is G of "agps". It replaces about one word more in each.
	Generations int `json:"generations"`
	// Temperature is T of "agps" at the start, and Cooling its factor α for each generation.
	Temperature float64 `json:"temperature"`
	Cooling     float64 `json:"cooling"`
	// CrossoverRate is the chance that a child takes its second parent's word.
	CrossoverRate float64 `json:"crossover_rate"`
	// EarlyStop ends "agps" at a fully replaced text this confident. 0 is never.
	EarlyStop float64 `json:"early_stop"`
	// Trace makes "agps" record its best fitness in each generation.
	Trace bool `json:"trace,omitempty"`

	// BeamWidth is the most texts that "reduction" goes on from. Cost grows in proportion.
	BeamWidth int `json:"beam_width"`
}

// Defaults are the fast search, and the paper's values for all that it gives.
func Defaults() Params {
	return Params{
		Method: "fast", Modify: "content", Substitutes: slices.Clone(search.Prepositions),
		Balance: 2.5, FitnessScale: 10_000,
		StopConfidence: 0.995, Patience: 150,
		Population: 40, Generations: 15, Temperature: 1000, Cooling: 0.85, CrossoverRate: 0.7,
		BeamWidth: 5,
	}
}

// Validate reports every bad field but the models, by the name of its flag.
func (p Params) Validate() error {
	var c fault.Checks
	c.RequireFlag("method", p.method(nil) != nil, "is %q; it must be fast, agps or reduction", p.Method)
	c.RequireFlag("modify", p.Modify == "content" || p.Modify == "all", "is %q; it must be content or all", p.Modify)
	// The original and the random text come first.
	c.RequireFlag("max-queries-per-row", p.MaxQueries == 0 || p.MaxQueries > 2, "is %d; it must be at least 3, or 0 for no cap", p.MaxQueries)
	c.RequireFlag("patience", p.Patience >= 1, "is %d; it must be at least 1", p.Patience)
	c.RequireFlag("population", p.Population >= 1 && p.Population <= 10_000, "is %d; it must be from 1 to 10000", p.Population)
	c.RequireFlag("beam-width", p.BeamWidth >= 1, "is %d; it must be at least 1", p.BeamWidth)
	c.RequireFlag("generations", p.Generations >= 0, "is %d; it must not be negative", p.Generations)
	share := func(flag string, v float64) {
		c.RequireFlag(flag, v >= 0 && v <= 1, "is %v; it must be from 0 to 1", v)
	}
	positive := func(flag string, v float64) {
		c.RequireFlag(flag, v > 0 && !math.IsInf(v, 1), "is %v; it must be above 0", v)
	}
	share("stop-confidence", p.StopConfidence)
	share("cooling", p.Cooling)
	share("crossover-rate", p.CrossoverRate)
	share("early-stop", p.EarlyStop)
	positive("balance", p.Balance)
	positive("fitness-scale", p.FitnessScale)
	positive("temperature", p.Temperature)
	seen := map[string]bool{}
	for _, s := range p.Substitutes {
		c.Require(strings.TrimSpace(s) != "" && !seen[words.Fold(s)], "the substitute %q is blank or repeated", s)
		c.RequireFlag("substitutes", !strings.ContainsAny(s, ",;\t") && !strings.HasPrefix(s, "#"), "has the line %q; put one word on each line, and nothing else", s)
		seen[words.Fold(s)] = true
	}
	c.RequireFlag("substitutes", len(seen) >= 2, "must have at least two lines, so that every word has a substitute")
	return c.Err()
}

func (p Params) method(leanings search.Leanings) search.Method {
	switch p.Method {
	case "fast":
		return search.Fast{Enough: p.StopConfidence, Patience: p.Patience, Leanings: leanings}.Search
	case "reduction":
		return search.Reduction{Beam: p.BeamWidth}.Search
	case "agps":
		return search.AGPS{
			Population: p.Population, Generations: p.Generations, Temperature: p.Temperature,
			Cooling: p.Cooling, Crossover: p.CrossoverRate, EarlyStop: p.EarlyStop,
		}.Search
	}
	return nil
}
