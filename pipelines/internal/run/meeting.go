package run

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/bucket"
)

// A Meeting is what a table's Meet builds from.
type Meeting struct {
	Stages
	// Batches are the table's, and Against are the rows of the task's further input, if it has one. Each is a list of lanes.
	Batches, Against []beam.PCollection
	// Buckets suit all those rows together.
	Buckets bucket.Params
}

func (c Config) meet(s beam.Scope, p planned, t Table, batches []beam.PCollection) error {
	m := Meeting{Stages: Stages{dir: p.dir}, Batches: batches}
	rows := p.Selected.Rows
	if p.Against != nil {
		rows += p.Against.Bytes() / usualRowBytes
		for _, l := range c.lanes() {
			read, _, err := p.Against.Read(s, c.listSplits(s, []branch{p.branch}, againstKey, l), false)
			if err != nil {
				return err
			}
			m.Against = append(m.Against, read)
		}
	}
	m.Buckets = bucket.For(rows, c.Runner.Remote(), p.dir.Shelf())
	return t.Meet(s, m)
}
