// Package rounds is the stateful machinery of a bandit. A ledger passes from round to
// round. Each round reads it, asks for batches of work, and the next one hears their outcomes.
package rounds

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/timers"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// A Player makes the decisions. It travels to workers as JSON. It opens a Ledger on some Arms,
// asks for each Batch, is told its Outcome, and ends with a Result.
type Player[Arms, Ledger, Batch, Outcome, Result any] interface {
	Rounds() int
	Open(Arms) Ledger
	// Plan gives each batch a key of its own. Their outcomes come back in the order of those.
	Plan(l *Ledger, round int, ask func(key string, _ Batch)) error
	OutcomeOf(Batch) Outcome
	Record(l *Ledger, round int, outcomes []Outcome)
	Rank(*Ledger) (key string, _ Result)
}

// A Game is the DoFns of one type of Player.
type Game[P Player[A, L, B, O, R], A, L, B, O, R any] struct{}

// Register must be called from init.
func (Game[P, A, L, B, O, R]) Register() {
	beam.RegisterDoFn(&openFn[P, A, L, B, O, R]{})
	beam.RegisterDoFn(&reportFn[P, A, L, B, O, R]{})
	beam.RegisterDoFn(newRoundFn[P](*new(P), 0))
}

// Play has try work on each round's batches, in parallel.
//
//	KV<string, Arms> → KV<string, Result>, each with one element
//	try: KV<string, Batch> → KV<string, Batch>
func (Game[P, A, L, B, O, R]) Play(
	s beam.Scope, player P, arms beam.PCollection, try func(beam.Scope, beam.PCollection) (beam.PCollection, error),
) (beam.PCollection, error) {
	known := beam.ParDo(s, &openFn[P, A, L, B, O, R]{player}, arms)
	for round := 0; ; round++ {
		s := s.Scope(fmt.Sprint("round-", round))
		ledger, batches, result := beam.ParDo3(s, newRoundFn[P](player, round), known)
		if round == player.Rounds() {
			return result, nil
		}
		tried, err := try(s, batches)
		if err != nil {
			return beam.PCollection{}, err
		}
		if err := element.RequireKeyed[B]("bandit: try", tried); err != nil {
			return beam.PCollection{}, err
		}
		known = beam.Flatten(s, ledger, beam.ParDo(s, &reportFn[P, A, L, B, O, R]{player}, tried))
	}
}

// onlyKey holds the whole ledger, so that no result depends on a count of shards.
const onlyKey = "ledger"

// news is the ledger of the round before, or else the outcome of one of its batches.
type news[L, O any] struct {
	HasLedger bool
	Ledger    L
	Batch     string
	Outcome   O
}

// News travels as bytes. Flink decodes a stateful stage's input itself, and misreads the Go SDK's nested rows.
func (n news[L, O]) encode() (key string, _ []byte, _ error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(n)
	return onlyKey, b.Bytes(), err
}

type openFn[P Player[A, L, B, O, R], A, L, B, O, R any] struct{ Player P }

func (f *openFn[P, A, L, B, O, R]) ProcessElement(_ string, arms A) (string, []byte, error) {
	return news[L, O]{HasLedger: true, Ledger: f.Player.Open(arms)}.encode()
}

type reportFn[P Player[A, L, B, O, R], A, L, B, O, R any] struct{ Player P }

func (f *reportFn[P, A, L, B, O, R]) ProcessElement(key string, batch B) (string, []byte, error) {
	return news[L, O]{Batch: key, Outcome: f.Player.OutcomeOf(batch)}.encode()
}

// A roundFn gathers news in a bag, and acts when a timer says that all is in.
// A bag and one event-time timer are what both Prism and Flink can be trusted with.
type roundFn[P Player[A, L, B, O, R], A, L, B, O, R any] struct {
	Player P
	Round  int
	Inbox  state.Bag[[]byte]
	AllIn  timers.EventTime
}

func newRoundFn[P Player[A, L, B, O, R], A, L, B, O, R any](player P, round int) *roundFn[P, A, L, B, O, R] {
	return &roundFn[P, A, L, B, O, R]{player, round, state.MakeBagState[[]byte]("inbox"), timers.InEventTime("all-in")}
}

func (f *roundFn[P, A, L, B, O, R]) ProcessElement(
	w beam.Window, sp state.Provider, tp timers.Provider, _ string, n []byte,
	_ func(string, []byte), _ func(string, B), _ func(string, R),
) error {
	f.AllIn.Set(tp, w.MaxTimestamp().ToTime())
	return f.Inbox.Add(sp, n)
}

func (f *roundFn[P, A, L, B, O, R]) OnTimer(
	sp state.Provider, _ timers.Provider, _ string, _ timers.Context,
	passOn func(string, []byte), ask func(string, B), rank func(string, R),
) error {
	ledger, outcomes, err := f.readInbox(sp)
	if err != nil {
		return err
	}
	if f.Round > 0 {
		f.Player.Record(&ledger, f.Round-1, outcomes)
	}
	if f.Round == f.Player.Rounds() {
		rank(f.Player.Rank(&ledger))
		return f.Inbox.Clear(sp)
	}
	if err := f.Player.Plan(&ledger, f.Round, ask); err != nil {
		return fault.Mark(err)
	}
	key, passed, err := news[L, O]{HasLedger: true, Ledger: ledger}.encode()
	if err != nil {
		return err
	}
	passOn(key, passed)
	return f.Inbox.Clear(sp)
}

// readInbox gives the outcomes in the order of their batches, whatever the order in which they came.
func (f *roundFn[P, A, L, B, O, R]) readInbox(sp state.Provider) (ledger L, outcomes []O, _ error) {
	encoded, _, err := f.Inbox.Read(sp)
	if err != nil {
		return ledger, nil, err
	}
	inbox := make([]news[L, O], len(encoded))
	for i, data := range encoded {
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&inbox[i]); err != nil {
			return ledger, nil, err
		}
	}
	slices.SortFunc(inbox, func(a, b news[L, O]) int { return cmp.Compare(a.Batch, b.Batch) })
	for _, n := range inbox {
		if n.HasLedger {
			ledger = n.Ledger
		} else {
			outcomes = append(outcomes, n.Outcome)
		}
	}
	return ledger, outcomes, nil
}
