package run

import (
	"context"

	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/transforms/source"
)

// FirstSection has the chunks of a small input.
func FirstSection(ctx context.Context, dir workdir.Dir) ([]Chunk, error) {
	return loadSection(ctx, dir, 0)
}

// GatherCopies is the last step of a plan job whose workers found so many files, each with these chunks.
func GatherCopies(ctx context.Context, dir workdir.Dir, files int, ofOne []Chunk) error {
	reports := map[string]source.Report{}
	var chunks []Chunk
	for i := range files {
		key := intake.SplitKey(i)
		reports[key] = source.Report{Rows: describeSection(ofOne).Rows, Digest: make([]byte, 72)}
		for _, c := range ofOne {
			c.Name = key + c.Name[len(key):]
			chunks = append(chunks, c)
		}
	}
	return (&gatherFn{Filter: choose.Filter{Dir: dir}, Renumber: true, Each: 1}).gather(ctx, reports, chunks)
}

// SectionRows are those of each part of a table.
func SectionRows(ctx context.Context, dir workdir.Dir) (rows []int64, _ error) {
	sections, err := loadSections(ctx, dir)
	for _, s := range sections {
		rows = append(rows, s.Rows)
	}
	return rows, err
}
