package shortcuts

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/method/bandit"
	method "github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
	"github.com/drivel-go/drivel/transforms/internal/rounds"
)

// Results each have one element, whose key is the field's name in lower case.
type Results struct {
	// Shortcuts is a KV<string, []schemas.Shortcut>, with the most suspect first.
	Shortcuts beam.PCollection
	// Insertions is a KV<string, []schemas.Insertion>, in the order of the rows.
	Insertions beam.PCollection
	// Coverage is a KV<string, schemas.Coverage>.
	Coverage beam.PCollection
}

// Halve plays the stateful bandit's rounds, by successive halving: each round tries fewer candidates, on more rows. It
// asks for batches, which try works on in parallel by applying Try. The pipeline fails with a message that
// says what to change if there are too few rows, or if the model gives them all one label.
//
//	KV<string, Candidates> → Results
//	try: KV<string, Batch> → KV<string, Batch>
func Halve(s beam.Scope, candidates beam.PCollection, p Params, try func(beam.Scope, beam.PCollection) (beam.PCollection, error)) (Results, error) {
	if err := p.check(element.RequireKeyed[Candidates]("shortcuts", candidates)); err != nil {
		return Results{}, err
	}
	s = s.Scope("halve")
	result, err := game.Play(s, player{p.settings()}, candidates, try)
	if err != nil {
		return Results{}, err
	}
	shortcuts, insertions, coverage := beam.ParDo3(s, splitResult, result)
	return Results{shortcuts, insertions, coverage}, nil
}

var game rounds.Game[player, Candidates, method.Ledger, Batch, method.Batch, method.Result]

func init() {
	game.Register()
	coder.Register(method.Result{}, schemas.Coverage{})
	beam.RegisterFunction(splitResult)
}

func splitResult(
	_ string, r method.Result,
	shortcuts func(string, []schemas.Shortcut), insertions func(string, []schemas.Insertion), coverage func(string, schemas.Coverage),
) {
	shortcuts("shortcuts", r.Shortcuts)
	insertions("insertions", r.Insertions)
	coverage("coverage", r.Coverage)
}

type player struct{ Settings method.Settings }

func (p player) Rounds() int { return p.Settings.Rounds() }

func (player) Open(c Candidates) method.Ledger { return method.Open(c.value) }

func (p player) Plan(ledger *method.Ledger, round int, ask func(string, Batch)) error {
	batches, err := p.Settings.Plan(ledger, round)
	for n, b := range batches {
		ask(bandit.Key{Round: round, Number: n, Calls: b.Calls()}.String(), Batch{boxed(b)})
	}
	return err
}

func (player) OutcomeOf(b Batch) method.Batch { return b.value }

func (p player) Record(ledger *method.Ledger, round int, batches []method.Batch) {
	p.Settings.Record(ledger, round, batches)
}

func (player) Rank(ledger *method.Ledger) (string, method.Result) {
	return "result", method.Rank(ledger)
}
