package run

import (
	"cmp"
	"context"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
)

// A Chunk refers to consecutive selected rows, which any worker can read without reading their file up to that point.
type Chunk struct {
	// Name starts with its split's key.
	Name string
	// Place is that of its first row, if they are read from their file again. Otherwise they are staged in the run's folder.
	Place int64 `json:",omitempty"`
	// Digest is then that of its rows.
	Digest uint64 `json:",omitempty"`
	// Offset is what its rows lack of their row_index. First and Last are those of its own first and last.
	Offset, First, Last int64
	Totals
}

// Totals describe some selected rows.
type Totals struct {
	Rows, Bytes int64
	// TextBytes leaves out the ids and kept columns.
	TextBytes        int64
	Queries, Seconds float64
	Language         words.Census
	// Labelled counts the rows with a gold label.
	Labelled int64
	// Empty and Faults count the rows with no text, and those that cannot be read.
	Empty, Faults int64
	FirstFault    string `json:",omitempty"`
}

func (t *Totals) add(later Totals) {
	t.Rows += later.Rows
	t.Bytes += later.Bytes
	t.TextBytes += later.TextBytes
	t.Queries += later.Queries
	t.Seconds += later.Seconds
	t.Language.Merge(later.Language)
	t.Labelled += later.Labelled
	t.Empty += later.Empty
	t.Faults += later.Faults
	t.FirstFault = cmp.Or(t.FirstFault, later.FirstFault)
}

const inputPrefix = "input/"

// censusWords of each chunk are enough to tell the rows' language.
const censusWords = 200

// What drivel itself spends on one core, reading, staging and writing a row and each of its bytes, and making each query of a search.
// That is most of the time only with a model as cheap as fastText.
const (
	secondsPerRow   = 10e-6
	secondsPerByte  = 0.08e-6
	secondsPerQuery = 20e-6
)

func (c Chunk) splitKey() string { return c.Name[:len(intake.SplitKey(0))] }

func describeChunk(name string, rows []schemas.Row, cost batch.Cost) Chunk {
	c := Chunk{Name: name, First: rows[0].RowIndex, Last: rows[len(rows)-1].RowIndex}
	c.Rows = int64(len(rows))
	for _, row := range rows {
		queries, seconds := cost.Of(row)
		size := intake.SizeOf(row)
		c.Queries += queries
		c.Seconds += seconds + secondsPerRow + float64(secondsPerByte*float64(size)) + float64(secondsPerQuery*max(0, queries-1))
		c.Bytes += size
		c.TextBytes += int64(len(row.Text) + len(row.Context))
		if c.Language.Words < censusWords {
			c.Language.Add(row.Text)
		}
		if row.Fault != "" {
			c.Faults++
			c.FirstFault = cmp.Or(c.FirstFault, row.Fault)
		} else if strings.TrimSpace(row.Text) == "" {
			c.Empty++
		} else if row.Label != "" {
			c.Labelled++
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

func init() {
	coder.Register(Chunk{})
	beam.RegisterDoFn(&stageFn{})
	beam.RegisterDoFn(&readChunkFn{})
}

type stageFn struct {
	Dir  workdir.Dir
	Cost batch.Cost
	Keep bool
	// Rereads spares the copy of rows that have a Place.
	Rereads bool
}

func (f *stageFn) ProcessElement(ctx context.Context, name string, rows []schemas.Row) (_ Chunk, err error) {
	c := describeChunk(name, rows, f.Cost)
	// A fault names its line, which only a reader from the start knows.
	if f.Rereads && c.Faults == 0 && rows[len(rows)-1].Place > 0 {
		c.Place = rows[0].Place
		c.Digest = digestOf(rows)
	}
	if f.Keep && c.Place == 0 {
		err = f.Dir.Commit(ctx, inputPrefix+name, rows)
	}
	return c, fault.Mark(err)
}

type readChunkFn struct {
	Dir workdir.Dir
	// Data is needed for chunks that have a Place.
	Data   *dataset.Dataset
	splits []dataset.Split
}

func (f *readChunkFn) ProcessElement(ctx context.Context, key string, c Chunk) (string, []schemas.Row, error) {
	rows, err := f.read(ctx, c)
	return key, rows, fault.Mark(err)
}

func (f *readChunkFn) read(ctx context.Context, c Chunk) ([]schemas.Row, error) {
	if c.Place == 0 {
		return c.load(ctx, f.Dir)
	}
	if f.splits == nil {
		if err := f.Dir.Load(ctx, workdir.Splits, &f.splits); err != nil {
			return nil, err
		}
	}
	return c.reread(ctx, f.Data, f.splits[intake.SplitNumber(c.splitKey())])
}

// chunkSize lets in more rows where they are so cheap that committing a chunk would cost as much as computing it.
func (t Task) chunkSize() batch.Params {
	size := batch.Defaults()
	size.Cost = t.Cost
	if score.IsCheap(models.Profile{SecondsPerToken: t.Cost.SecondsPerToken}) {
		size.Rows *= 4
	}
	// Each answer is paid for, so few may be lost.
	if t.Model.Profile.RequestTokens > 0 {
		size.Rows /= 8
	}
	if t.Growth > 1 {
		size.Rows = max(1, size.Rows/t.Growth)
		size.Bytes = max(1, size.Bytes/t.Growth)
	}
	return size
}
