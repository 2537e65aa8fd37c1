package augment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A choice is the training rows to make rubbish from.
type choice struct {
	// copies is how many rubbish rows to make, by row_index.
	copies map[int64]int
	// found is what the run made of a row, by its key. It is zero if the run did not edit it.
	found map[uint64]schemas.Rubbish
}

// A candidate is a training row. Those with the lowest draws are chosen.
type candidate struct {
	draw, key uint64
	row       int64
}

// choose spreads Count evenly over as many different rows as it can.
func (p Params) choose(ctx context.Context, run sourceRun, train trainingSet) (choice, error) {
	if p.Count == 0 {
		return choice{}, nil
	}
	var counts Counts
	drawn, err := p.draw(run, train, &counts)
	switch {
	case err != nil:
		return choice{}, err
	case run.byReduction && len(drawn) < p.Count:
		return choice{}, fault.Flag("count", "is %d, but %s has only %d reduced training rows; run it on more", p.Count, p.Run, len(drawn))
	case len(drawn) == 0:
		return choice{}, fault.Invalid("%s has no labelled row with a word to replace, once %d that are in the run's input or in --exclude are left out", p.Train, counts.Evaluation)
	}
	chosen := choice{map[int64]int{}, map[uint64]schemas.Rubbish{}}
	for i, c := range drawn {
		chosen.copies[c.row] = (p.Count + len(drawn) - 1 - i) / len(drawn)
		chosen.found[c.key] = schemas.Rubbish{}
	}
	for r, err := range run.rubbishRows(ctx) {
		if err != nil {
			return choice{}, err
		}
		if _, isChosen := chosen.found[keyOf(r.Example)]; isChosen && len(r.Edits) > 0 {
			chosen.found[keyOf(r.Example)] = r
		}
	}
	return chosen, nil
}

// draw gives up to Count different rows in a seeded order, those that the run edited first.
func (p Params) draw(run sourceRun, train trainingSet, counts *Counts) (drawn []candidate, _ error) {
	highest := uint64(math.MaxUint64)
	for row, err := range train.usable(counts) {
		if err != nil {
			return nil, err
		}
		c := candidate{key: words.RowKey(row.Context, row.Text), row: row.RowIndex}
		c.draw = seed.Hash(p.Seed, "augment", fmt.Sprint(c.key)) >> 1
		edited := train.wasSearched && run.searched[c.key]
		if !edited {
			c.draw |= 1 << 63
		}
		if c.draw >= highest {
			continue
		}
		if edited || run.canMix(row.Text) {
			drawn = append(drawn, c)
		}
		if len(drawn)/2 > p.Count {
			drawn = lowest(drawn, p.Count)
			if len(drawn) == p.Count {
				highest = drawn[p.Count-1].draw
			}
		}
	}
	return lowest(drawn, p.Count), nil
}

func lowest(all []candidate, n int) []candidate {
	slices.SortStableFunc(all, func(x, y candidate) int { return cmp.Compare(x.draw, y.draw) })
	all = slices.CompactFunc(all, func(x, y candidate) bool { return x.key == y.key })
	return all[:min(len(all), n)]
}
