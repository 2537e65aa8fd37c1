package review

import (
	"context"
	"os"

	"github.com/lanrat/extsort"
	"golang.org/x/sync/errgroup"

	"github.com/drivel-go/drivel/internal/method/metrics"
)

// A Key names a metric, overall or for one label. Model is set where a run has several.
type Key struct{ Metric, Label, Model string }

func (k Key) String() string {
	name := k.Metric
	if k.Label != "" {
		name += ":" + k.Label
	}
	if k.Model != "" {
		name += " of " + k.Model
	}
	return name
}

// A Join is what two runs come to, row by row. It is the only place that says which rows are the same row:
// those with one id, if both runs have ids, and otherwise those with one text.
type Join struct {
	// Metrics count only the rows that both runs have, unless they are of the SameRows.
	Metrics map[Key]*metrics.Paired
	// Agreements are by the later run's names for the labels, and under "" for all.
	Agreements map[string]*Agreement
	Changes    Changes

	slots  []*metrics.Paired
	labels []string
}

// An Agreement is what became of the rows to which the baseline gave one label, or any.
type Agreement struct {
	// Before and Now count the rows that each run gave the label.
	Before, Now int64
	// Of the baseline's, Shared are in both runs, and Kept still get the label. Copies of a text count once.
	Shared, Kept int64
}

// Join reads both runs once, and sorts what their rows give on disk. names is from MatchLabels.
func (r *Run) Join(ctx context.Context, baseline *Run, names map[string]string, keys []Key) (*Join, error) {
	j := &Join{Metrics: map[Key]*metrics.Paired{}, Agreements: map[string]*Agreement{"": {}}, Changes: Changes{Run: r.Location}, labels: []string{""}}
	for _, label := range r.Labels {
		j.Agreements[label] = new(Agreement)
	}
	reader := entryReader{Join: j, slotOf: map[Key]int{}, numberOf: map[string]int32{"": 0}, byID: r.Setting("id_column") != "" && baseline.Setting("id_column") != ""}
	for _, key := range keys {
		if j.Metrics[key] == nil {
			j.Metrics[key] = &metrics.Paired{Estimator: r.Kind.Metric(key.Metric).Estimator}
			reader.slotOf[key] = len(j.slots)
			j.slots = append(j.slots, j.Metrics[key])
		}
	}

	// A few chunks are held while they are sorted, and a buffer for each while they are merged.
	const chunkEntries = 1 << 16
	entries := make(chan entry, 256)
	group, sorting := errgroup.WithContext(ctx)
	sorter, sorted, failed := extsort.Generic(entries, decodeEntry, encodeEntry, compareEntries, &extsort.Config{ChunkSize: chunkEntries, SortedChanBuffSize: 256, TempFilesDir: os.TempDir()})
	group.Go(func() error {
		defer close(entries)
		if err := reader.read(sorting, baseline, metrics.Earlier, names, entries); err != nil {
			return err
		}
		return reader.read(sorting, r, metrics.Later, nil, entries)
	})
	group.Go(func() error {
		sorter.Sort(sorting)
		j.addAll(sorted, r.SameRows(baseline))
		return <-failed
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return j, j.Changes.fill(ctx, r)
}

// addAll takes entries in order. It holds only the copies of one row at a time.
func (j *Join) addAll(sorted <-chan entry, countsAll bool) {
	var same []entry
	readings := map[int32]*[2][]metrics.Reading{}
	flush := func() {
		isShared := len(same) > 0 && same[0].run != same[len(same)-1].run
		if isShared || countsAll {
			j.addReadings(same, readings)
		}
		j.addLabels(same)
		same = same[:0]
	}
	for e := range sorted {
		if len(same) > 0 && e.key != same[0].key {
			flush()
		}
		same = append(same, e)
	}
	flush()
}

// addReadings leaves bySlot empty.
func (j *Join) addReadings(same []entry, bySlot map[int32]*[2][]metrics.Reading) {
	for _, e := range same {
		for _, r := range e.readings {
			if bySlot[r.slot] == nil {
				bySlot[r.slot] = new([2][]metrics.Reading)
			}
			bySlot[r.slot][e.run] = append(bySlot[r.slot][e.run], r.Reading)
		}
	}
	for slot, readings := range bySlot {
		j.slots[slot].Add(*readings)
	}
	clear(bySlot)
}

// addLabels gets the baseline's entries first.
func (j *Join) addLabels(same []entry) {
	var was string
	isCounted := false
	for _, e := range same {
		label := j.labels[e.predicted]
		if j.Agreements[label] == nil || label == "" {
			continue
		}
		if e.run == metrics.Earlier {
			was = label
			j.Agreements[""].Before++
			j.Agreements[label].Before++
			continue
		}
		j.Agreements[""].Now++
		j.Agreements[label].Now++
		if was == "" {
			continue
		}
		j.Changes.add(e.row, j.labels[e.gold], was, label)
		if !isCounted {
			j.Agreements[""].add(was == label)
			j.Agreements[was].add(was == label)
		}
		isCounted = true
	}
}

func (a *Agreement) add(isKept bool) {
	a.Shared++
	if isKept {
		a.Kept++
	}
}
