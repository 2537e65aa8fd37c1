package run

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/source"
)

// A Chunk refers to consecutive selected rows, staged in the run's folder so
// that any worker can read them without reading their file up to that point.
type Chunk struct {
	// Name starts with its split's key.
	Name string
	// Offset is what its rows lack of their row_index. First and Last are those of its own first and last.
	Offset, First, Last int64
	Rows, Bytes         int64
	Queries, Seconds    float64
	Language            languageSample
	// Empty and Faults count the rows with no text, and those that cannot be read.
	Empty, Faults int64
	FirstFault    string `json:",omitempty"`
}

const inputPrefix = "input/"

func describeChunk(name string, rows []schemas.Row, cost batch.Cost) Chunk {
	c := Chunk{Name: name, First: rows[0].RowIndex, Last: rows[len(rows)-1].RowIndex, Rows: int64(len(rows))}
	for _, row := range rows {
		queries, seconds := cost.Of(row)
		c.Queries += queries
		c.Seconds += seconds
		c.Bytes += intake.SizeOf(row)
		c.Language.add(row.Text)
		if row.Fault != "" {
			c.Faults++
			c.FirstFault = cmp.Or(c.FirstFault, row.Fault)
		} else if strings.TrimSpace(row.Text) == "" {
			c.Empty++
		}
	}
	return c
}

func (c Chunk) load(ctx context.Context, dir workdir.Dir) (rows []schemas.Row, err error) {
	err = dir.Load(ctx, inputPrefix+c.Name, &rows)
	for i := range rows {
		rows[i].RowIndex += c.Offset
	}
	return rows, err
}

// loadChunks is how a worker learns of them, so that no graph grows with the data.
func loadChunks(ctx context.Context, dir workdir.Dir) ([]Chunk, error) {
	var p plan
	err := dir.Load(ctx, planKey, &p)
	return p.Chunks, err
}

func init() {
	coder.Register(Chunk{})
	beam.RegisterDoFn(&stageFn{})
	beam.RegisterDoFn(&gatherFn{})
	beam.RegisterDoFn(&listChunksFn{})
	beam.RegisterDoFn(&readChunkFn{})
}

type stageFn struct {
	Dir  workdir.Dir
	Cost batch.Cost
	Keep bool
}

func (f *stageFn) ProcessElement(ctx context.Context, name string, rows []schemas.Row) (_ Chunk, err error) {
	if f.Keep {
		err = f.Dir.Commit(ctx, inputPrefix+name, rows)
	}
	return describeChunk(name, rows, f.Cost), fault.Mark(err)
}

// A gatherFn commits a branch's plan, from the reports of all the splits and from its chunks.
type gatherFn struct {
	Filter filter
	// Renumber says that each split's rows count from 0.
	Renumber bool
}

func (f *gatherFn) ProcessElement(ctx context.Context, _ []byte, reports func(*string, *source.Report) bool, chunks func(*Chunk) bool) (string, error) {
	return planKey, fault.Mark(f.gather(ctx, coder.CollectKeyed(reports), coder.Collect(chunks)))
}

var errScattered = errors.New("the runner did not keep a split's rows together and in order")

func (f *gatherFn) gather(ctx context.Context, reports map[string]source.Report, chunks []Chunk) error {
	p, offsets := sumReports(reports)
	slices.SortFunc(chunks, func(a, b Chunk) int { return strings.Compare(a.Name, b.Name) })
	var selected int
	for _, c := range chunks {
		if f.Renumber {
			c.Offset = offsets[c.Name[:len(splitKey(0))]]
			c.First += c.Offset
			c.Last += c.Offset
		}
		if len(p.Chunks) > 0 && c.First <= p.Chunks[len(p.Chunks)-1].Last {
			return errScattered
		}
		p.Chunks = append(p.Chunks, c)
		selected += int(c.Rows)
	}
	tickets, err := f.Filter.loadTickets(ctx)
	if err != nil {
		return err
	}
	if f.Filter.Selection.Sample > 0 && selected != len(tickets) {
		return errScattered
	}
	p.Repeats, p.Extras = sample.Oddities(tickets)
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

type listChunksFn struct{ Dir workdir.Dir }

func (f *listChunksFn) ProcessElement(ctx context.Context, _ []byte, emit func(string, Chunk)) error {
	chunks, err := loadChunks(ctx, f.Dir)
	for _, c := range chunks {
		emit(c.Name, c)
	}
	return fault.Mark(err)
}

type readChunkFn struct{ Dir workdir.Dir }

func (f *readChunkFn) ProcessElement(ctx context.Context, key string, c Chunk) (string, []schemas.Row, error) {
	rows, err := c.load(ctx, f.Dir)
	return key, rows, fault.Mark(err)
}
