package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A selection says which rows a run is about.
type selection struct {
	OnlyLabel string `json:"only_label,omitempty"`
	MaxWords  int    `json:"max_text_words,omitempty"`
	Sample    int    `json:"sample,omitempty"`
	Cover     bool   `json:"cover_labels,omitempty"`
	Seed      uint64 `json:"seed"`
	// Tried are the sorted keys of texts to leave out. They follow from another setting.
	Tried []uint64 `json:",omitempty"`
}

func (r *run) selection() selection {
	return selection{r.OnlyLabel, r.MaxTextWords, r.Sample, r.CoverLabels, r.Seed, r.tried}
}

func textKey(text string) uint64 { return seed.Hash(0, "text", text) }

func (s selection) admits(row schemas.Row) bool {
	if len(s.Tried) > 0 {
		if _, tried := slices.BinarySearch(s.Tried, textKey(row.Text)); tried {
			return false
		}
	}
	return (s.OnlyLabel == "" || row.Label == s.OnlyLabel) && (s.MaxWords == 0 || len(words.Split(row.Text)) <= s.MaxWords)
}

func (s selection) demands() string {
	var all []string
	if s.OnlyLabel != "" {
		all = append(all, fmt.Sprintf("the label %q that --only-label asks for", s.OnlyLabel))
	}
	if s.MaxWords > 0 {
		all = append(all, fmt.Sprintf("at most the %d words that --max-text-words allows", s.MaxWords))
	}
	if len(s.Tried) > 0 {
		all = append(all, "held-out text, which the run to --verify has not tried")
	}
	return strings.Join(all, " and ")
}

// A ticket is a row's place in the queue for a sample. Equal texts queue in their order.
type ticket struct {
	Hash, Split, Row int64
	// Label is set where the sample must cover every one.
	Label string
}

func (s selection) ticket(split int64, row schemas.Row) ticket {
	hash := seed.Hash(s.Seed, "sample", row.Context, row.Text)
	if row.ID != nil {
		hash = seed.Hash(s.Seed, "sample", *row.ID)
	}
	t := ticket{Hash: int64(hash >> 1), Split: split, Row: row.RowIndex}
	if s.Cover {
		t.Label = row.Label
	}
	return t
}

func (t ticket) compare(u ticket) int {
	return cmp.Or(cmp.Compare(t.Hash, u.Hash), cmp.Compare(t.Split, u.Split), cmp.Compare(t.Row, u.Row))
}

// A queue is the first tickets seen so far.
type queue struct{ Tickets []ticket }

// labelRows is how many rows of each label a covering sample has, if that takes at most half of it.
const labelRows = 20

// first keeps the first n tickets, and the first few of each label.
func (q queue) first(n int) (kept queue) {
	slices.SortFunc(q.Tickets, ticket.compare)
	seen := map[string]int{}
	for i, t := range q.Tickets {
		if seen[t.Label]++; i < n || t.Label != "" && seen[t.Label] <= labelRows {
			kept.Tickets = append(kept.Tickets, t)
		}
	}
	return kept
}

// A cutoff has the last ticket of each label that is in a sample.
type cutoff map[string]ticket

func cutoffOf(tickets []ticket) cutoff {
	c := cutoff{}
	for _, t := range tickets {
		if !c.admits(t) {
			c[t.Label] = t
		}
	}
	return c
}

func (c cutoff) admits(t ticket) bool {
	last, ok := c[t.Label]
	return ok && t.compare(last) <= 0
}

// lastTickets finds the last of each label's tickets that gets into the sample. There is none if all rows do.
//
//	numberedSplit → ticket
func lastTickets(s beam.Scope, splits beam.PCollection, in input, by selection) beam.PCollection {
	s = s.Scope("sample")
	queues := beam.ParDo(s, &queueFn{in, by}, splits)
	return beam.ParDo(s, &lastFn{by.Sample}, beam.Combine(s, &mergeQueuesFn{by.Sample}, queues))
}

func init() {
	beam.RegisterType(reflect.TypeFor[ticket]())
	beam.RegisterType(reflect.TypeFor[queue]())
	beam.RegisterDoFn(&queueFn{})
	beam.RegisterDoFn(&mergeQueuesFn{})
	beam.RegisterDoFn(&lastFn{})
}

type queueFn struct {
	Input input
	By    selection
}

func (f *queueFn) ProcessElement(ctx context.Context, split numberedSplit) (queue, error) {
	var q queue
	var kept int
	if f.By.Sample == 0 {
		return q, nil
	}
	for row, err := range f.Input.rows(ctx, split.Split) {
		if err != nil {
			return q, fault.Mark(err)
		}
		if f.By.admits(row) {
			q.Tickets = append(q.Tickets, f.By.ticket(split.Number, row))
		}
		if len(q.Tickets)/2 > max(kept, f.By.Sample) {
			q = q.first(f.By.Sample)
			kept = len(q.Tickets)
		}
	}
	return q.first(f.By.Sample), nil
}

type mergeQueuesFn struct{ Size int }

func (f *mergeQueuesFn) MergeAccumulators(a, b queue) queue {
	return queue{append(a.Tickets, b.Tickets...)}.first(f.Size)
}

type lastFn struct{ Size int }

func (f *lastFn) ProcessElement(q queue, emit func(ticket)) {
	tickets := q.first(f.Size).Tickets
	each := min(labelRows, max(1, f.Size/2/max(1, len(cutoffOf(tickets)))))
	var sure, rest []ticket
	seen := map[string]int{}
	for _, t := range tickets {
		if seen[t.Label]++; t.Label != "" && seen[t.Label] <= each {
			sure = append(sure, t)
		} else {
			rest = append(rest, t)
		}
	}
	for _, t := range cutoffOf(append(sure, rest...)[:min(f.Size, len(tickets))]) {
		emit(t)
	}
}
