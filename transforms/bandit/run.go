// Package bandit is the stateful Beam transform that decides which words are
// worth model calls, and ranks them.
package bandit

import (
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
	"github.com/drivel-go/drivel/transforms/internal/rounds"
)

// Run plays a fixed number of rounds. In each, the bandit reads all that is
// known and asks for batches of probes, which try works on in parallel: it
// applies Fill, then perturb and classify. The result is one
// element, which has every word, the most sensitive first.
//
//	KV<string, []schemas.Arm> → KV<string, []schemas.Word>
//	try: KV<string, []schemas.Probe> → KV<string, []schemas.Probe>
func Run(s beam.Scope, arms beam.PCollection, p Params, try func(beam.Scope, beam.PCollection) (beam.PCollection, error)) (beam.PCollection, error) {
	if err := errors.Join(p.Validate(), element.Require[schemas.Arm]("bandit", arms)); err != nil {
		return beam.PCollection{}, err
	}
	return game.Play(s.Scope("bandit"), player{method.Settings(p)}, arms, try)
}

var game rounds.Game[player, []schemas.Arm, method.Ledger, []schemas.Probe, []method.Outcome, []schemas.Word]

func init() { game.Register() }

// A player's ledger has no texts, and a few numbers for each model call.
type player struct{ Settings method.Settings }

func (p player) Rounds() int { return p.Settings.Rounds() }

func (p player) Open(arms []schemas.Arm) method.Ledger { return p.Settings.Open(arms) }

func (p player) Plan(ledger *method.Ledger, round int, ask func(string, []schemas.Probe)) error {
	for _, b := range p.Settings.Plan(*ledger, round) {
		ask(b.String(), b.Probes)
	}
	return nil
}

func (player) OutcomeOf(probes []schemas.Probe) (outcomes []method.Outcome) {
	for _, p := range probes {
		outcomes = append(outcomes, method.OutcomeOf(p))
	}
	return outcomes
}

func (p player) Record(ledger *method.Ledger, _ int, outcomes [][]method.Outcome) {
	p.Settings.Record(*ledger, slices.Concat(outcomes...))
}

func (p player) Rank(ledger *method.Ledger) (string, []schemas.Word) {
	return "words", p.Settings.Rank(*ledger)
}
