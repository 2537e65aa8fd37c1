package catalog

import (
	"encoding/json"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// Counts are what rows add up to.
type Counts struct {
	Metrics  metrics.Tally
	Evidence *evidence.Set
	Scores   *metrics.Scores
}

// NewCounts are of no rows.
func NewCounts() Counts { return Counts{metrics.Tally{}, evidence.NewSet(), new(metrics.Scores)} }

// A parcel is counts on their way from a worker.
type parcel struct {
	Metrics  metrics.Tally
	Evidence evidence.Parcel
	Scores   *metrics.Scores
}

// Pack is for Merge.
func (c Counts) Pack() ([]byte, error) {
	return json.Marshal(parcel{c.Metrics, c.Evidence.Parcel(), c.Scores})
}

// Merge adds those of another part. Sums have the same bits only if parts come in the same order.
func (c Counts) Merge(packed []byte) error {
	var other parcel
	if err := json.Unmarshal(packed, &other); err != nil {
		return err
	}
	c.Metrics.Merge(other.Metrics)
	c.Evidence.Merge(other.Evidence)
	c.Scores.Merge(other.Scores)
	return nil
}

// Count adds one of the table's trials to a run's evidence.
func (t *Table) Count(trial *evidence.Trial, to *evidence.Set) { count(trial, to, t.Study != nil) }

// A Study gets so much of each text, and about so much in all.
const enoughBytes, studiedBytes = 2000, 6 << 20

// Expect tells the counts of a part how many of the whole table's rows have a gold label, and their texts' mean size.
func (c Counts) Expect(labelled, bytesEach int64) {
	c.Evidence.Drawn.Aim(min(evidence.MostDrawn, studiedBytes/min(enoughBytes, max(1, bytesEach))), labelled)
}

func count(t *evidence.Trial, to *evidence.Set, isStudied bool) {
	to.Add(t)
	if !isStudied || t.Test != answered || t.Label == nil {
		return
	}
	number := seed.Mix(uint64(*t.RowIndex))
	if !to.Drawn.Wants(number) {
		return
	}
	drawn := t.Case
	// The start of a text need not get its answer, so such a case is never shown.
	if len(t.Text)+len(optional.Value(t.Context)) > enoughBytes {
		drawn = schemas.Case{Text: words.Cut(t.Text, enoughBytes), Label: t.Label, Predicted: t.Predicted}
	}
	to.Drawn.Offer(evidence.Ticket{Number: number, Weight: t.Weight, Case: drawn})
}

// Study completes the evidence of a run, once all its rows are counted. The labels are the model's.
func (k *Kind) Study(e *evidence.Set, labels []string, settings map[string]any) {
	labels = slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == schemas.Abstained })
	if study := k.Main().Study; study != nil {
		inScope := slices.DeleteFunc(e.Drawn.Tickets(), func(t evidence.Ticket) bool { return !slices.Contains(labels, *t.Label) })
		study(inScope, labels, settings, e)
	}
}
