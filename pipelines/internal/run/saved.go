package run

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

// Saved is what a task has committed. It travels to workers as JSON, with only its Dir.
type Saved struct {
	Dir      workdir.Dir
	selected Totals
	sections []section
}

func (p planned) saved() Saved { return Saved{p.dir, p.Selected, p.Sections} }

// Rows counts the selected ones.
func (s Saved) Rows() int64 { return s.selected.Rows }

// TextBytes is the size of their texts.
func (s Saved) TextBytes() int64 { return s.selected.TextBytes }

// CountRows adds the selected rows to a tally, for a task whose tables do not have them all.
func (s Saved) CountRows(tally metrics.Tally) {
	tally.Count("rows", s.selected.Rows)
	tally.Count("rows_empty", s.selected.Empty)
	tally.Count("rows_error", s.selected.Faults)
}

// Load reads what Stages.Commit kept under key.
func (s Saved) Load(ctx context.Context, key string, into any) error {
	return s.Dir.Load(ctx, key, into)
}

// LoadIndex reads that of a task which has one.
func (s Saved) LoadIndex(ctx context.Context, into any) error { return s.Load(ctx, indexKey, into) }

// LoadProbes reads a batch that Stages.OverProbes committed.
func (s Saved) LoadProbes(ctx context.Context, key string) (probes []schemas.Probe, _ error) {
	err := s.Load(ctx, workdir.Results+key, &probes)
	return probes, err
}

// Language is that of the selected rows.
func (s Saved) Language() words.Census { return s.selected.Language }

// LoadAround reads what Stages.OverRows committed for the chunk that has a row.
func (s Saved) LoadAround(ctx context.Context, row int64, into any) error {
	chunks, err := loadSection(ctx, s.Dir, slices.IndexFunc(s.sections, func(some section) bool { return some.Last >= row }))
	if err != nil {
		return err
	}
	at := slices.IndexFunc(chunks, func(c Chunk) bool { return c.Last >= row })
	return s.Load(ctx, workdir.Results+chunks[at].Name, into)
}
