package review

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
)

// An entry is what a join keeps of one input row. It has no text, so none is written to a temporary file.
type entry struct {
	key    uint64
	row    int64
	weight float64
	// gold, predicted and slices are places in the join's names.
	gold, predicted int32
	slices          []int32
	run             int8
	readings        []reading
}

// A reading is for one of the join's slots.
type reading struct {
	slot int32
	metrics.Reading
}

func compareEntries(a, b entry) int {
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	return cmp.Or(cmp.Compare(b.run, a.run), cmp.Compare(a.row, b.row))
}

const entryBytes, sliceBytes, readingBytes = 37, 4, 20

func encodeEntry(e entry) ([]byte, error) {
	to := binary.LittleEndian
	data := make([]byte, 0, entryBytes+sliceBytes*len(e.slices)+readingBytes*len(e.readings))
	data = to.AppendUint64(to.AppendUint64(to.AppendUint64(data, e.key), uint64(e.row)), math.Float64bits(e.weight))
	data = to.AppendUint32(to.AppendUint32(to.AppendUint32(data, uint32(e.gold)), uint32(e.predicted)), uint32(len(e.slices)))
	data = append(data, byte(e.run))
	for _, slice := range e.slices {
		data = to.AppendUint32(data, uint32(slice))
	}
	for _, r := range e.readings {
		data = to.AppendUint32(data, uint32(r.slot))
		data = to.AppendUint64(to.AppendUint64(data, math.Float64bits(r.Value)), math.Float64bits(r.Other))
	}
	return data, nil
}

func decodeEntry(data []byte) (entry, error) {
	from := binary.LittleEndian
	e := entry{
		key: from.Uint64(data), row: int64(from.Uint64(data[8:])), weight: math.Float64frombits(from.Uint64(data[16:])),
		gold: int32(from.Uint32(data[24:])), predicted: int32(from.Uint32(data[28:])), run: int8(data[36]),
	}
	readingsAt := entryBytes + sliceBytes*from.Uint32(data[32:])
	for slice := range slices.Chunk(data[entryBytes:readingsAt], sliceBytes) {
		e.slices = append(e.slices, int32(from.Uint32(slice)))
	}
	for r := range slices.Chunk(data[readingsAt:], readingBytes) {
		figures := metrics.Reading{Value: math.Float64frombits(from.Uint64(r[4:])), Other: math.Float64frombits(from.Uint64(r[12:]))}
		e.readings = append(e.readings, reading{int32(from.Uint32(r)), figures})
	}
	return e, nil
}

// An entryReader makes the entries of a join.
type entryReader struct {
	*Join
	slotOf   map[Key]int
	numberOf map[string]int32
	byID     bool
	// sliceOf has the places of the slices that are followed.
	sliceOf map[string]int32
}

// learnSlices follows those that the later run's evidence does, so that their number is bounded.
func (j *entryReader) learnSlices(ctx context.Context, r *Run) error {
	counted, err := r.Evidence(ctx)
	if err != nil {
		return err
	}
	j.sliceOf = map[string]int32{}
	for _, slice := range catalog.SlicesOf(counted) {
		j.sliceOf[slice.Name] = j.number(slice.Name)
	}
	return nil
}

// read renames the run's labels by names, where those have them.
func (j entryReader) read(ctx context.Context, r, other *Run, run int8, names map[string]string, to chan<- entry) error {
	byGold, err := r.WeightsLike(ctx, other)
	if err != nil {
		return err
	}
	rename := func(label string) string { return cmp.Or(names[label], label) }
	return r.replay(ctx, func(s *catalog.Subject, observations []metrics.Observation) {
		e := entry{key: j.keyOf(s), row: s.RowIndex, run: run, weight: cmp.Or(optional.Value(s.Weight), byGold[optional.Value(s.Label)], 1)}
		for column, value := range s.Kept {
			if slice := j.sliceOf[catalog.SliceName(column, value)]; slice != 0 {
				e.slices = append(e.slices, slice)
			}
		}
		if s.IsAnswered() {
			e.gold = j.number(rename(optional.Value(s.Label)))
			e.predicted = j.number(rename(*s.Predicted))
		}
		for _, o := range observations {
			o.Weight = e.weight
			for _, label := range slices.Compact([]string{"", rename(o.Label)}) {
				slot, isWanted := j.slotOf[Key{Metric: o.Metric, Label: label, Model: o.Model}]
				if isWanted && (label != "" || !o.LabelOnly) {
					e.readings = append(e.readings, reading{int32(slot), o.Reading})
					j.slots[slot].Preview(int(run), o.Reading)
				}
			}
		}
		select {
		case to <- e:
		case <-ctx.Done():
		}
	})
}

func (j entryReader) keyOf(s *catalog.Subject) uint64 {
	if j.byID && s.ID != nil {
		return seed.Hash(0, *s.ID)
	}
	return seed.Hash(0, optional.Value(s.Context), optional.Value(s.Text))
}

func (j entryReader) number(label string) int32 {
	n, isKnown := j.numberOf[label]
	if !isKnown {
		n = int32(len(j.names))
		j.numberOf[label] = n
		j.names = append(j.names, label)
	}
	return n
}
