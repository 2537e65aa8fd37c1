package bandit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/batch"
)

// Fill gives probes their rows, and is the first step of Run's try. Each batch
// reads all the rows as a side input, so a large job does better to look them up by RowIndex.
//
//	KV<string, []schemas.Probe>, KV<string, []schemas.Row> → KV<string, []schemas.Probe>
func Fill(s beam.Scope, probes, rows beam.PCollection) (beam.PCollection, error) {
	if err := errors.Join(batch.Require[schemas.Probe]("fill", probes), batch.Require[schemas.Row]("fill", rows)); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("fill"), fill, probes, beam.SideInput{Input: rows}), nil
}

func init() { beam.RegisterFunction(fill) }

func fill(key string, probes []schemas.Probe, next func(*string, *[]schemas.Row) bool) (string, []schemas.Probe, error) {
	probes = slices.Clone(probes)
	waiting := map[int64][]int{}
	for i, p := range probes {
		waiting[p.Row.RowIndex] = append(waiting[p.Row.RowIndex], i)
	}
	var rows []schemas.Row
	for len(waiting) > 0 && next(new(string), &rows) {
		for _, row := range rows {
			for _, i := range waiting[row.RowIndex] {
				probes[i].Row = row
			}
			delete(waiting, row.RowIndex)
		}
	}
	if len(waiting) > 0 {
		return key, nil, fault.Mark(fmt.Errorf("%d rows are in the index but not among those given to Fill", len(waiting)))
	}
	return key, probes, nil
}
