package run

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/pipelines/internal/bucket"
)

// A Meeting is what a table's Meet builds from.
type Meeting struct {
	Stages
	// Batches are the table's, and Against are the rows of the task's further input, if it has one. Each is a list of lanes.
	Batches, Against []beam.PCollection
	// Buckets suit all those rows together.
	Buckets bucket.Params
}

const againstKey = "against"

// usualRowBytes is for guessing how many rows some files hold.
const usualRowBytes = 64

// commitAgainst lists the splits of the further input.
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

func (c Config) meet(s beam.Scope, p planned, t Table, batches []beam.PCollection) error {
	m := Meeting{Stages: Stages{dir: p.dir}, Batches: batches}
	rows := p.Selected.Rows
	if p.Against != nil {
		rows += p.Against.bytes() / usualRowBytes
		for _, l := range c.lanes() {
			read, _, err := p.Against.Read(s, c.listSplits(s, []branch{p.branch}, againstKey, l), false)
			if err != nil {
				return err
			}
			m.Against = append(m.Against, read)
		}
	}
	m.Buckets = bucket.For(rows, c.Runner, p.dir)
	return t.Meet(s, m)
}
