package run

import (
	"context"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// Stages are what a task's Compute builds its branch from.
type Stages struct {
	dir workdir.Dir
	// data is nil unless chunks may have to be read from it.
	data *dataset.Dataset
	// lanes are those of OverRows.
	lanes []lane
	// witnesses vouch for each batch of results. calls is where workers elsewhere tell of their calls.
	witnesses []identity.Witness
	calls     callLog
	// Language is that of the selected rows.
	Language words.Census

	// Selected are the rows, and AgainstBytes is the size of any further input.
	Selected     Totals
	AgainstBytes int64
	IsRemote     bool
	// Has reports whether some keys were all committed before this job.
	Has func(keys ...string) bool
	// after are keys from Commit, which must be complete before any chunk is read.
	after []beam.PCollection
	// against reads the further input.
	against func(beam.Scope) ([]beam.PCollection, error)
}

// After has OverRows and Rows start only once some PCollections of strings are complete.
func (st Stages) After(keys ...beam.PCollection) Stages {
	st.after = keys
	return st
}

// Rows reads the selected rows outside any checkpoint, in lanes.
//
//	→ KV<string, []schemas.Row>…
func (st Stages) Rows(s beam.Scope) (lanes []beam.PCollection) {
	for _, l := range st.lanes {
		lanes = append(lanes, beam.ParDo(s, &readChunkFn{Dir: st.dir, Data: st.data}, beam.Reshuffle(s, st.chunks(s, l))))
	}
	return lanes
}

// Against is Rows for the task's further input. It has no lanes if there is none.
func (st Stages) Against(s beam.Scope) ([]beam.PCollection, error) { return st.against(s) }

// Committed is batches that are in the run's folder, whether this job or an earlier one put them there.
type Committed struct {
	// keys is a PCollection of string, and batch the type of each value.
	keys  beam.PCollection
	batch reflect.Type
}

// EachRow is the Compute of a job that is one stage over its rows.
func EachRow(compute Stage) func(beam.Scope, Stages) error {
	return func(s beam.Scope, stages Stages) error {
		_, err := stages.OverRows(s, compute)
		return err
	}
}

// OverRows commits what compute makes of each chunk of the selected rows. It must keep the keys.
//
//	compute: KV<string, []schemas.Row> → KV<string, []T>
func (st Stages) OverRows(s beam.Scope, compute Stage) (_ Committed, err error) {
	var done Committed
	var keys []beam.PCollection
	for _, l := range st.lanes {
		done, err = st.checkpoint(s, st.chunks(s, l), func(s beam.Scope, todo beam.PCollection) (beam.PCollection, error) {
			return compute(s, beam.ParDo(s, &readChunkFn{Dir: st.dir, Data: st.data}, todo))
		})
		if err != nil {
			return done, err
		}
		keys = append(keys, done.keys)
	}
	return Committed{beam.Flatten(s, keys...), done.batch}, nil
}

// Over commits what compute makes of batches that are not rows, for a KeyedTable.
func (st Stages) Over(s beam.Scope, batches beam.PCollection, compute Stage) error {
	_, err := st.checkpoint(s, batches, compute)
	return err
}

// chunks is a KV<string, Chunk>.
func (st Stages) chunks(s beam.Scope, l lane) beam.PCollection {
	chunks := beam.ParDo(s, &listChunksFn{st.dir, l}, beam.Impulse(s))
	for _, keys := range st.after {
		chunks = beam.ParDo(s, await, chunks, beam.SideInput{Input: keys})
	}
	return chunks
}

// checkpoint wraps a costly stage: it skips the batches that are committed, and commits each of the others as it ends.
func (st Stages) checkpoint(s beam.Scope, in beam.PCollection, compute Stage) (Committed, error) {
	s = s.Scope("checkpoint")
	todo, skipped := beam.ParDo2(s, &skipFn{st.dir}, beam.Reshuffle(s, in))
	out, err := compute(s, todo)
	if err != nil {
		return Committed{}, err
	}
	done := beam.ParDo(s, &commitFn{Dir: st.dir, Prefix: workdir.Results, Witnesses: st.witnesses, Calls: st.calls}, out)
	// Without a shuffle after it, Prism spins a core while it waits for a stage.
	keys := beam.Reshuffle(s, beam.Flatten(s, skipped, done))
	return Committed{keys, out.Type().Components()[1].Type()}, nil
}

// Saved lets a DoFn read what is committed.
func (st Stages) Saved() Saved { return Saved{Dir: st.dir} }

// Commit keeps each batch under its key, outside any checkpoint, and gives the keys. Saved.Load reads one.
func (st Stages) Commit(s beam.Scope, batches beam.PCollection) beam.PCollection {
	return st.commit(s, "", batches)
}

func (st Stages) commit(s beam.Scope, prefix string, batches beam.PCollection) beam.PCollection {
	return beam.Reshuffle(s, beam.ParDo(s, &commitFn{Dir: st.dir, Prefix: prefix}, batches))
}

// load reads what was committed under each key, after a prefix.
//
//	string → KV<string, batch>
func (st Stages) load(s beam.Scope, prefix string, c Committed) beam.PCollection {
	return beam.ParDo(s, &loadFn{st.dir, prefix, beam.EncodedType{T: c.batch}}, c.keys, valuesOf(c.batch))
}

// valuesOf tells Beam what a DoFn's beam.V outputs are.
func valuesOf(batch reflect.Type) beam.Option { return beam.TypeDefinition{Var: beam.VType, T: batch} }

func loadBatch(ctx context.Context, dir workdir.Dir, key string, batch reflect.Type) (reflect.Value, error) {
	loaded := reflect.New(batch)
	err := dir.Load(ctx, key, loaded.Interface())
	return loaded.Elem(), err
}

func init() {
	beam.RegisterDoFn(&skipFn{})
	beam.RegisterDoFn(&commitFn{})
	beam.RegisterDoFn(&loadFn{})
}

type skipFn struct{ Dir workdir.Dir }

func (f *skipFn) ProcessElement(ctx context.Context, key string, batch beam.V, todo func(string, beam.V), skipped func(string)) error {
	// Prism goes on delivering elements after a cancellation.
	if err := ctx.Err(); err != nil {
		return err
	}
	done, err := f.Dir.Has(ctx, workdir.Results+key)
	if err != nil {
		return fault.Mark(err)
	}
	if done {
		skipped(key)
	} else {
		todo(key, batch)
	}
	return nil
}

type commitFn struct {
	Dir    workdir.Dir
	Prefix string
	// Witnesses are asked before each commit, so that what is committed is all one model's.
	Witnesses []identity.Witness
	Calls     callLog
}

func (f *commitFn) ProcessElement(ctx context.Context, key string, batch beam.V) (string, error) {
	if err := identity.CheckUnchanged(ctx, f.Witnesses); err != nil {
		return key, fault.Mark(err)
	}
	return key, fault.Mark(f.Dir.Commit(ctx, f.Prefix+key, batch))
}

func (f *commitFn) FinishBundle(ctx context.Context) error {
	return fault.Mark(f.Calls.write(ctx, f.Dir))
}

type loadFn struct {
	Dir    workdir.Dir
	Prefix string
	Batch  beam.EncodedType
}

func (f *loadFn) ProcessElement(ctx context.Context, key string) (string, beam.V, error) {
	batch, err := loadBatch(ctx, f.Dir, f.Prefix+key, f.Batch.T)
	return key, batch.Interface(), fault.Mark(err)
}
