package run

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/source"
)

// What is committed of a task's further input: its splits, and the row_index at which each starts.
const (
	againstKey = "against"
	offsetsKey = "against-offsets"
)

// usualRowBytes is for guessing how many rows some files hold.
const usualRowBytes = 64

func (p planned) commitAgainst(ctx context.Context) error {
	if p.Against == nil {
		return nil
	}
	splits, err := p.Against.divide(ctx)
	if err != nil {
		return err
	}
	return p.dir.Commit(ctx, againstKey, splits)
}

// readAgainst goes over it twice, since a row's index depends on how many the splits before it hold.
func (c Config) readAgainst(s beam.Scope, p planned) (lanes []beam.PCollection, _ error) {
	if p.Against == nil {
		return nil, nil
	}
	s = s.Scope(againstKey)
	_, reports, err := p.Against.Read(s, c.listSplits(s, []branch{p.branch}, againstKey, onlyLane), true)
	if err != nil {
		return nil, err
	}
	counted := Stages{dir: p.dir}.Commit(s, beam.ParDo(s, offsetsOf, beam.Impulse(s), beam.SideInput{Input: beam.Reshuffle(s, reports)}))
	for _, l := range c.lanes() {
		splits := beam.ParDo(s, await, c.listSplits(s, []branch{p.branch}, againstKey, l), beam.SideInput{Input: counted})
		rows, _, err := p.Against.Read(s, beam.Reshuffle(s, splits), false)
		if err != nil {
			return nil, err
		}
		lanes = append(lanes, beam.ParDo(s, &renumberFn{Dir: p.dir}, rows))
	}
	return lanes, nil
}

// offsets are by the key of a split.
type offsets struct{ Of map[string]int64 }

func init() {
	coder.Register(offsets{})
	beam.RegisterFunction(offsetsOf)
	beam.RegisterDoFn(&renumberFn{})
}

func offsetsOf(_ []byte, reports func(*string, *source.Report) bool) (string, offsets) {
	_, bySplit := sumReports(coder.CollectKeyed(reports))
	return offsetsKey, offsets{bySplit}
}

type renumberFn struct {
	Dir     workdir.Dir
	offsets offsets
}

func (f *renumberFn) ProcessElement(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.Row, error) {
	if f.offsets.Of == nil {
		if err := f.Dir.Load(ctx, offsetsKey, &f.offsets); err != nil {
			return key, nil, fault.Mark(err)
		}
	}
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].RowIndex += f.offsets.Of[key[:len(intake.SplitKey(0))]]
	}
	return key, rows, nil
}
