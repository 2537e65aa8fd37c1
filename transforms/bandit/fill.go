package bandit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Fill gives probes their rows, and is the first step of Run's try. Each batch
// reads all the rows as a side input, so a large job does better to look them up by RowIndex.
//
//	KV<string, []schemas.Probe>, KV<string, []schemas.Row> → KV<string, []schemas.Probe>
func Fill(s beam.Scope, probes, rows beam.PCollection) (beam.PCollection, error) {
	if err := errors.Join(element.Require[schemas.Probe]("fill", probes), element.Require[schemas.Row]("fill", rows)); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("fill"), fill, probes, beam.SideInput{Input: rows}), nil
}

func init() { beam.RegisterFunction(fill) }

func fill(key string, probes []schemas.Probe, next func(*string, *[]schemas.Row) bool) (string, []schemas.Probe, error) {
	probes = slices.Clone(probes)
	wanted := map[int64]*schemas.Row{}
	for _, p := range probes {
		wanted[p.Row.RowIndex] = nil
	}
	var rows []schemas.Row
	for next(new(string), &rows) {
		for _, row := range rows {
			earlier, isWanted := wanted[row.RowIndex]
			if !isWanted {
				continue
			}
			if earlier != nil && !sameInput(*earlier, row) {
				return key, nil, fault.Mark(element.SharedRowIndex("fill", row.RowIndex))
			}
			wanted[row.RowIndex] = &row
		}
	}
	for i, p := range probes {
		row := wanted[p.Row.RowIndex]
		if row == nil {
			return key, nil, fault.Mark(fmt.Errorf("row %d is in the index but not among those given to Fill", p.Row.RowIndex))
		}
		probes[i].Row = *row
	}
	return key, probes, nil
}

func sameInput(a, b schemas.Row) bool { return a.Text == b.Text && a.Context == b.Context }
