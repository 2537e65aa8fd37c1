package bandit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/schemas"
)

// A Batch is probes of consecutive rows.
type Batch struct {
	Key
	Probes []schemas.Probe
}

// A Key names a batch, and tells what a list of committed batches holds without opening them.
type Key struct {
	Round, Number     int
	FirstRow, LastRow int64
	// Calls is the most that it can cost.
	Calls int64
}

const keyFormat = "%02d-%07d-%d-%d-%d"

// String sorts in the order of planning.
func (k Key) String() string {
	return fmt.Sprintf(keyFormat, k.Round, k.Number, k.FirstRow, k.LastRow, k.Calls)
}

// ParseKey undoes String.
func ParseKey(s string) (k Key, err error) {
	_, err = fmt.Sscanf(s, keyFormat, &k.Round, &k.Number, &k.FirstRow, &k.LastRow, &k.Calls)
	return k, err
}

// framing stands for the tokens around a text, in bytes.
const framing = 9

func (s Settings) batches(pulls []pull, round int) (all []Batch) {
	slices.SortStableFunc(pulls, func(a, b pull) int { return cmp.Compare(a.Row.RowIndex, b.Row.RowIndex) })
	var size int64
	for _, p := range pulls {
		row := p.Row.RowIndex
		// Each batch that has a row classifies its original, and a budget has paid for that once.
		if len(all) == 0 || size >= s.BatchBytes && (s.Exhaustive || row != all[len(all)-1].LastRow) {
			all, size = append(all, Batch{Key: Key{Round: round, Number: len(all), FirstRow: row}}), 0
		}
		b := &all[len(all)-1]
		b.LastRow, b.Calls, b.Probes = row, b.Calls+p.calls, append(b.Probes, p.Probe)
		size += p.calls * (p.size + framing)
	}
	return all
}

// Forecast is about how many model calls a run over arms will make, and the mean size of their texts.
func (s Settings) Forecast(arms []schemas.Arm) (calls int64, size float64) {
	rows := map[int64]bool{}
	var sentences, bytes int64
	for _, a := range arms {
		for _, at := range a.Sentences {
			rows[at.RowIndex], sentences, bytes = true, sentences+1, bytes+at.Size
		}
	}
	if calls = int64(len(rows)) + sentences*(1+s.Replacements); !s.Exhaustive {
		calls = min(calls, s.Budget)
	}
	return calls, float64(bytes) / float64(max(1, sentences))
}
