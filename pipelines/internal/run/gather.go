package run

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
	"github.com/drivel-go/drivel/pipelines/internal/gauge"
	"github.com/drivel-go/drivel/transforms/source"
)

func init() { beam.RegisterDoFn(&gatherFn{}) }

// A gatherFn commits a branch's plan, from the reports of all the splits and from its chunks.
type gatherFn struct {
	Filter choose.Filter
	// Renumber says that each split's rows count from 0.
	Renumber bool
	// Each is the most rows that a table has for a selected one.
	Each int64
}

func (f *gatherFn) ProcessElement(ctx context.Context, _ []byte, reports func(*string, *source.Report) bool, chunks func(*Chunk) bool) (string, error) {
	return planKey, fault.Mark(f.gather(ctx, coder.CollectKeyed(reports), coder.Collect(chunks)))
}

var errScattered = errors.New("the runner did not keep a split's rows together and in order")

func (f *gatherFn) gather(ctx context.Context, reports map[string]source.Report, chunks []Chunk) error {
	p, offsets := sumReports(reports)
	slices.SortFunc(chunks, func(a, b Chunk) int { return strings.Compare(a.Name, b.Name) })
	for i := range chunks {
		c := &chunks[i]
		if f.Renumber {
			c.Offset = offsets[c.splitKey()]
			c.First += c.Offset
			c.Last += c.Offset
		}
		if i > 0 && c.First <= chunks[i-1].Last {
			return errScattered
		}
		p.Selected.add(c.Totals)
		p.Watched = append(p.Watched, gauge.Chunk{Name: c.Name, Rows: c.Rows})
	}
	p.Chunks = len(chunks)
	p.Watched = gauge.Watch(p.Watched)
	tickets, err := f.Filter.Tickets(ctx)
	if err != nil {
		return err
	}
	if f.Filter.Selection.Sample > 0 && p.Selected.Rows != int64(len(tickets)) {
		return errScattered
	}
	if p.Picks, err = f.Filter.PicksDigest(ctx); err != nil {
		return err
	}
	sections := cutSections(chunks, f.Each)
	for _, chunks := range sections {
		p.Sections = append(p.Sections, describeSection(chunks))
	}
	err = pool.Spread(ctx, len(sections), store.AtOnce, func(ctx context.Context, number int) error {
		return f.Filter.Dir.Commit(ctx, sectionKey(number), sections[number])
	})
	if err != nil {
		return err
	}
	return f.Filter.Dir.Commit(ctx, planKey, p)
}

// sumReports also gives the row_index of each split's first row.
func sumReports(reports map[string]source.Report) (_ plan, offsets map[string]int64) {
	p := plan{Labels: map[string]string{}}
	offsets = map[string]int64{}
	digester := intake.NewDigester()
	warnings := progress.CollectWarnings(context.Background())
	for _, split := range slices.Sorted(maps.Keys(reports)) {
		report := reports[split]
		offsets[split] = p.InputRows
		p.InputRows += report.Rows
		digester.AddSplit(report.Digest)
		maps.Copy(p.Labels, report.Labels)
		for _, warning := range report.Warnings {
			progress.Warnf(warnings, "%s", warning)
		}
	}
	p.Digests = digester.Digests(p.InputRows)
	p.Warnings = progress.Warnings(warnings)
	return p, offsets
}
