// Package bandit is the stateful Beam transform that decides which words are
// worth model calls, and ranks them.
package bandit

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/timers"

	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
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
	s = s.Scope("bandit")
	settings := method.Settings(p)
	known := beam.ParDo(s, &openFn{settings}, arms)
	for round := 0; ; round++ {
		s := s.Scope(fmt.Sprint("round-", round))
		ledger, probes, words := beam.ParDo3(s, newRoundFn(settings, round), known)
		if round == settings.Rounds() {
			return words, nil
		}
		tried, err := try(s, probes)
		if err != nil {
			return beam.PCollection{}, err
		}
		if err := element.Require[schemas.Probe]("bandit: try", tried); err != nil {
			return beam.PCollection{}, err
		}
		known = beam.Flatten(s, ledger, beam.ParDo(s, report, tried))
	}
}

// onlyKey holds the whole ledger, so that no result depends on a count of shards.
// It sees no texts, and a few numbers for each model call.
const onlyKey = "ledger"

// news is the ledger of the round before, or the outcomes of one of its batches.
type news struct {
	Ledger   []method.Word
	Batch    string
	Outcomes []method.Outcome
}

// News travels as bytes. Flink decodes a stateful stage's input itself, and misreads the Go SDK's nested rows.
func (n news) encode() (key string, _ []byte, _ error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(n)
	return onlyKey, b.Bytes(), err
}

func init() {
	beam.RegisterDoFn(&openFn{})
	beam.RegisterDoFn(newRoundFn(method.Settings{}, 0))
	beam.RegisterFunction(report)
}

type openFn struct{ Settings method.Settings }

func (f *openFn) ProcessElement(key string, arms []schemas.Arm) (string, []byte, error) {
	return news{Batch: key, Ledger: f.Settings.Open(arms)}.encode()
}

func report(key string, probes []schemas.Probe) (string, []byte, error) {
	n := news{Batch: key}
	for _, p := range probes {
		n.Outcomes = append(n.Outcomes, method.OutcomeOf(p))
	}
	return n.encode()
}

// A roundFn gathers news in a bag, and acts when a timer says that all is in.
// A bag and one event-time timer are what both Prism and Flink can be trusted with.
type roundFn struct {
	Settings method.Settings
	Round    int
	Inbox    state.Bag[[]byte]
	AllIn    timers.EventTime
}

func newRoundFn(s method.Settings, round int) *roundFn {
	return &roundFn{s, round, state.MakeBagState[[]byte]("inbox"), timers.InEventTime("all-in")}
}

func (f *roundFn) ProcessElement(
	w beam.Window, sp state.Provider, tp timers.Provider, _ string, n []byte,
	_ func(string, []byte), _ func(string, []schemas.Probe), _ func(string, []schemas.Word),
) error {
	f.AllIn.Set(tp, w.MaxTimestamp().ToTime())
	return f.Inbox.Add(sp, n)
}

func (f *roundFn) OnTimer(
	sp state.Provider, _ timers.Provider, _ string, _ timers.Context,
	passOn func(string, []byte), ask func(string, []schemas.Probe), rank func(string, []schemas.Word),
) error {
	ledger, outcomes, err := f.readInbox(sp)
	if err != nil {
		return err
	}
	f.Settings.Record(ledger, outcomes)
	if f.Round == f.Settings.Rounds() {
		rank("words", f.Settings.Rank(ledger))
		return f.Inbox.Clear(sp)
	}
	for _, b := range f.Settings.Plan(ledger, f.Round) {
		ask(b.String(), b.Probes)
	}
	key, passed, err := news{Ledger: ledger}.encode()
	if err != nil {
		return err
	}
	passOn(key, passed)
	return f.Inbox.Clear(sp)
}

// readInbox joins the news in the order of its batches, whatever the order in which it came.
func (f *roundFn) readInbox(sp state.Provider) (ledger method.Ledger, outcomes []method.Outcome, _ error) {
	encoded, _, err := f.Inbox.Read(sp)
	if err != nil {
		return nil, nil, err
	}
	inbox := make([]news, len(encoded))
	for i, data := range encoded {
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&inbox[i]); err != nil {
			return nil, nil, err
		}
	}
	slices.SortFunc(inbox, func(a, b news) int { return cmp.Compare(a.Batch, b.Batch) })
	for _, n := range inbox {
		ledger = append(ledger, n.Ledger...)
		outcomes = append(outcomes, n.Outcomes...)
	}
	return ledger, outcomes, nil
}
