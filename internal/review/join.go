package review

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/lanrat/extsort"
	"golang.org/x/sync/errgroup"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
)

// A Key names a metric, overall or for one label. Model is set where a run has several, and Slice where it is of only some rows.
type Key struct{ Metric, Label, Model, Slice string }

func (k Key) String() string {
	name := k.Metric
	if k.Label != "" {
		name += ":" + k.Label
	}
	if k.Model != "" {
		name += " of " + k.Model
	}
	if k.Slice != "" {
		name += " where " + k.Slice
	}
	return name
}

// A Join is what two runs come to, row by row. It is the only place that says which rows are the same row:
// those with one id, if both runs have ids, and otherwise those with one text.
type Join struct {
	// Metrics are those that were asked for, and do not follow from the moves.
	Metrics map[Key]*metrics.Paired
	// Moves are by slice, and under "" for all rows. They have the later run's names for the labels. Copies of a text count as one row.
	Moves   map[string][]metrics.Move
	Changes Changes

	slots []*metrics.Paired
	// names are those of labels and slices.
	names []string
	moves map[move]metrics.Mass
	// countsAll is for two independent samples of the same rows. Otherwise only the rows that both runs have count.
	countsAll bool
}

// A move has places in a join's names.
type move struct {
	slice, gold int32
	got         [2]int32
}

// Of gives any metric that was asked for, or that follows from the moves.
func (j *Join) Of(key Key) *metrics.Paired {
	if tallied := j.Metrics[key]; tallied != nil {
		return tallied
	}
	return metrics.PairedBy(j.Moves[key.Slice], key.Metric, key.Label)
}

// IsMultiLabel says that each label applies or not by itself. Its moves then follow only a row's likeliest label, so its rates are tallied.
func (r *Run) IsMultiLabel() bool { return r.Setting(catalog.MultiLabelSetting) != "" }

// SideBySide stands in for the join of two runs on other rows. It reads only their evidence.
func (r *Run) SideBySide(ctx context.Context, baseline *Run, names map[string]string) (*Join, error) {
	j := &Join{Metrics: map[Key]*metrics.Paired{}, Moves: map[string][]metrics.Move{}}
	if r.IsMultiLabel() {
		for _, label := range r.Labels {
			j.Metrics[Key{Metric: "label_rate", Label: label}] = metrics.Unpaired(r.Metric("label_rate", label), baseline.Metric("label_rate", label))
		}
		return j, nil
	}
	for side, run := range [...]*Run{metrics.Later: r, metrics.Earlier: baseline} {
		counted, err := run.Evidence(ctx)
		if err != nil {
			return nil, err
		}
		for _, slice := range append(catalog.SlicesOf(counted), catalog.Slice{Confusions: catalog.Confusions(counted)}) {
			for _, c := range slice.Confusions {
				m := metrics.Move{Gold: c.Gold, Mass: c.Mass}
				m.Got[side] = c.Predicted
				if side == metrics.Earlier {
					m.Gold, m.Got[side] = cmp.Or(names[c.Gold], c.Gold), cmp.Or(names[c.Predicted], c.Predicted)
				}
				j.Moves[slice.Name] = append(j.Moves[slice.Name], m)
			}
		}
	}
	return j, nil
}

// Join reads both runs once, and sorts what their rows give on disk. names is from MatchLabels.
func (r *Run) Join(ctx context.Context, baseline *Run, names map[string]string, keys []Key) (*Join, error) {
	j := &Join{Metrics: map[Key]*metrics.Paired{}, Moves: map[string][]metrics.Move{}, Changes: Changes{Run: r.Location}, names: []string{""}, moves: map[move]metrics.Mass{}}
	// With one seed, the smaller sample lies within the larger.
	j.countsAll = r.SameRows(baseline) && (r.Setting("seed") != baseline.Setting("seed") || r.Kind.Metric("rows_ok").Name == "")
	reader := entryReader{Join: j, slotOf: map[Key]int{}, numberOf: map[string]int32{"": 0}, byID: r.Setting("id_column") != "" && baseline.Setting("id_column") != ""}
	for _, key := range keys {
		metric := r.Kind.Metric(key.Metric)
		isTallied := !metric.IsDerived || r.IsMultiLabel() && metric.Needs == catalog.MultiLabelSetting
		if isTallied && j.Metrics[key] == nil {
			j.Metrics[key] = &metrics.Paired{Estimator: metric.Estimator}
			reader.slotOf[key] = len(j.slots)
			j.slots = append(j.slots, j.Metrics[key])
		}
	}
	if err := reader.learnSlices(ctx, r); err != nil {
		return nil, err
	}

	// A few chunks are held while they are sorted, and a buffer for each while they are merged.
	const chunkEntries = 1 << 16
	entries := make(chan entry, 256)
	group, sorting := errgroup.WithContext(ctx)
	sorter, sorted, failed := extsort.Generic(entries, decodeEntry, encodeEntry, compareEntries, &extsort.Config{ChunkSize: chunkEntries, SortedChanBuffSize: 256, TempFilesDir: os.TempDir()})
	group.Go(func() error {
		defer close(entries)
		if err := reader.read(sorting, baseline, r, metrics.Earlier, names, entries); err != nil {
			return err
		}
		return reader.read(sorting, r, baseline, metrics.Later, nil, entries)
	})
	group.Go(func() error {
		sorter.Sort(sorting)
		j.addAll(sorted)
		return <-failed
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	j.listMoves()
	return j, j.Changes.fill(ctx, r)
}

// addAll takes entries in order. It holds only the copies of one row at a time.
func (j *Join) addAll(sorted <-chan entry) {
	var same []entry
	readings := map[int32]*[2][]metrics.Reading{}
	flush := func() {
		isShared := len(same) > 0 && same[0].run != same[len(same)-1].run
		if isShared && !j.countsAll {
			weighAlike(same)
		}
		if isShared || j.countsAll {
			j.addReadings(same, readings)
			j.addMoves(same)
		}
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
			r.Weight = e.weight
			bySlot[r.slot][e.run] = append(bySlot[r.slot][e.run], r.Reading)
		}
	}
	for slot, readings := range bySlot {
		j.slots[slot].Add(*readings)
	}
	clear(bySlot)
}

// weighAlike gives the rows that two samples share the weights of the smaller.
func weighAlike(same []entry) {
	weight := slices.MaxFunc(same, func(a, b entry) int { return cmp.Compare(a.weight, b.weight) }).weight
	for i := range same {
		same[i].weight = weight
	}
}

// addMoves gets the baseline's entries first.
func (j *Join) addMoves(same []entry) {
	var was *entry
	var weights [2]float64
	for i, e := range same {
		if e.predicted != 0 && e.run == metrics.Earlier {
			was = &same[i]
		}
		if e.predicted != 0 {
			weights[e.run] += e.weight
		}
	}
	// Two samples may weigh a row differently, and then it counts apart in each.
	isPaired := weights[metrics.Earlier] > 0 && weights[metrics.Later] > 0 && (!j.countsAll || weights[0] == weights[1])
	type cluster struct {
		move
		weight float64
	}
	var clusters []cluster
	for _, e := range same {
		if e.predicted != 0 && e.run == metrics.Later && was != nil {
			j.Changes.add(e.row, j.names[e.gold], j.names[was.predicted], j.names[e.predicted])
		}
		m := move{gold: e.gold}
		m.got[e.run] = e.predicted
		switch {
		case e.predicted == 0, isPaired && e.run == metrics.Earlier, !isPaired && !j.countsAll:
			continue
		case isPaired:
			m.got[metrics.Earlier] = was.predicted
		}
		for _, m.slice = range append(e.slices, 0) {
			at := slices.IndexFunc(clusters, func(c cluster) bool { return c.move == m })
			if at < 0 {
				at, clusters = len(clusters), append(clusters, cluster{move: m})
			}
			clusters[at].weight += e.weight
		}
	}
	for _, c := range clusters {
		j.moves[c.move] = j.moves[c.move].Plus(metrics.MassOf(c.weight))
	}
}

// listMoves puts them in order, so that sums have the same bits each time.
func (j *Join) listMoves() {
	order := func(a, b move) int { return cmp.Or(cmp.Compare(a.gold, b.gold), slices.Compare(a.got[:], b.got[:])) }
	for _, m := range slices.SortedFunc(maps.Keys(j.moves), order) {
		slice := j.names[m.slice]
		j.Moves[slice] = append(j.Moves[slice], metrics.Move{Gold: j.names[m.gold], Got: [2]string{j.names[m.got[0]], j.names[m.got[1]]}, Mass: j.moves[m]})
	}
}
