package catalog

import (
	"cmp"
	"context"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// rows declares a table whose rows are of type T, which embeds schemas.Run. Only Name is always needed.
type rows[T any] struct {
	Name string
	// Optional says that a run may lack it.
	Optional bool
	// Subject says what a row of a main table is about.
	Subject func(*T) Subject
	// Edited gives any other text that a row was put to the classifier as, with the answer to that.
	Edited func(*T) Subject
	// Observe tells what a row gives to the metrics. ObserveTogether does so for all the rows that come from one input row.
	Observe         func(*T, Observer)
	ObserveTogether func([]T, Observer)
	// Count adds straight to the run's tally, for what the gate never pairs row by row, such as the uses of each cue.
	Count func(*T, metrics.Tally)
}

// A Subject is an input row, and the classifier's answer to it as it stands.
type Subject struct {
	schemas.Example
	Predicted  *string
	Confidence *float64
	// Score is a regression head's, which has no Confidence.
	Score *float64
	// Model names the classifier, where a run has several.
	Model string
}

// Defaults are labels to which nonsense may rightly fall. Rows that the model gives one of
// them say nothing of rubbish, and a random text that gets one counts as refused.
type Defaults map[string]bool

// An Observer takes what rows give to the metrics.
type Observer struct {
	Defaults Defaults
	see      func(metrics.Observation)
}

// Under is where a row counts: overall, and under the first of the labels that is not null.
func (o Observer) Under(labels ...*string) metrics.Group {
	for _, label := range labels {
		if label != nil {
			return metrics.Group{Label: *label, See: o.see}
		}
	}
	return metrics.Group{See: o.see}
}

// A Table is a declared one, for code that does not know its type of row. A batch is a slice of those.
type Table struct {
	Name     string
	Optional bool
	Row      reflect.Type
	untyped
}

type untyped interface {
	// Write stamps batches with their run, adds them to a tally, and writes them as one file.
	Write(w io.Writer, format string, run schemas.Run, tally metrics.Tally, batches iter.Seq2[any, error]) (rows int64, _ error)
	// CountRows reads the table of a run whole.
	CountRows(ctx context.Context, run string) (rows int64, _ error)
	// Subjects reads a run's main table, and gives one for each of its rows.
	Subjects(ctx context.Context, run string) iter.Seq2[Subject, error]
	// Answers gives the texts of a run's table that the classifier answered, edited ones too. Some tables have none.
	Answers(ctx context.Context, run string) iter.Seq2[Subject, error]
	// Replay reads a run's main table, and tells again what each input row gives to the metrics.
	Replay(ctx context.Context, run string, defaults Defaults, see func(*Subject, metrics.Observation)) (rows int64, _ error)
}

// OneBatch is the batches of a small table.
func OneBatch(rows any) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) { yield(rows, nil) }
}

func declareTable[T any](r rows[T]) *Table {
	return &Table{Name: r.Name, Optional: r.Optional, Row: reflect.TypeFor[T](), untyped: r}
}

func (r rows[T]) Write(w io.Writer, format string, run schemas.Run, tally metrics.Tally, batches iter.Seq2[any, error]) (written int64, _ error) {
	err := columnar.Write(w, format, func(yield func([]T, error) bool) {
		for untypedBatch, err := range batches {
			batch, _ := untypedBatch.([]T) // there is none beside an error
			batch = slices.Clone(batch)    // Beam may have given it to others too
			for i := range batch {
				any(&batch[i]).(interface{ Stamp(schemas.Run) }).Stamp(run)
			}
			r.add(batch, tally)
			written += int64(len(batch))
			if !yield(batch, err) {
				return
			}
		}
	})
	return written, err
}

// add needs the rows that come from one input row to lie together, in one batch.
func (r rows[T]) add(batch []T, tally metrics.Tally) {
	observer := Observer{see: tally.Record}
	for rest := batch; len(rest) > 0; {
		n := 1
		for r.ObserveTogether != nil && n < len(rest) && r.sameInputRow(&rest[0], &rest[n]) {
			n++
		}
		r.observe(rest[:n], observer)
		rest = rest[n:]
	}
	for i := 0; r.Count != nil && i < len(batch); i++ {
		r.Count(&batch[i], tally)
	}
}

func (r rows[T]) sameInputRow(a, b *T) bool { return r.Subject(a).RowIndex == r.Subject(b).RowIndex }

func (r rows[T]) observe(together []T, o Observer) {
	if r.ObserveTogether != nil {
		r.ObserveTogether(together, o)
	}
	for i := 0; r.Observe != nil && i < len(together); i++ {
		r.Observe(&together[i], o)
	}
}

func (r rows[T]) Subjects(ctx context.Context, run string) iter.Seq2[Subject, error] {
	return func(yield func(Subject, error) bool) {
		for row, err := range columnar.Read[T](ctx, run, r.Name+"/part-*") {
			if !yield(r.Subject(&row), err) {
				return
			}
		}
	}
}

func (r rows[T]) Answers(ctx context.Context, run string) iter.Seq2[Subject, error] {
	views := slices.DeleteFunc([]func(*T) Subject{r.Subject, r.Edited}, func(view func(*T) Subject) bool { return view == nil })
	return func(yield func(Subject, error) bool) {
		if len(views) == 0 {
			return
		}
		for row, err := range columnar.Read[T](ctx, run, r.Name+"/part-*") {
			if err != nil {
				yield(Subject{}, err)
				return
			}
			for _, view := range views {
				s := view(&row)
				isAnswered := s.Text != nil && s.Predicted != nil && cmp.Or(s.Confidence, s.Score) != nil
				if isAnswered && !yield(s, nil) {
					return
				}
			}
		}
	}
}

// answer is for an Edited.
func answer(context, text, predicted *string, confidence, score *float64) Subject {
	return Subject{Example: schemas.Example{Context: context, Text: text}, Predicted: predicted, Confidence: confidence, Score: score}
}

func (r rows[T]) Replay(ctx context.Context, run string, defaults Defaults, see func(*Subject, metrics.Observation)) (read int64, _ error) {
	var together []T
	var subject Subject
	observer := Observer{defaults, func(o metrics.Observation) { see(&subject, o) }}
	flush := func() {
		if len(together) > 0 {
			subject = r.Subject(&together[0])
			r.observe(together, observer)
			together = together[:0]
		}
	}
	for row, err := range columnar.Read[T](ctx, run, r.Name+"/part-*") {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return read, err
		}
		if len(together) > 0 && !r.sameInputRow(&together[0], &row) {
			flush()
		}
		together = append(together, row)
		read++
	}
	flush()
	return read, nil
}

func (r rows[T]) CountRows(ctx context.Context, run string) (n int64, _ error) {
	for _, err := range columnar.Read[T](ctx, run, r.Name+"/part-*") {
		if err != nil {
			return n, err
		}
		n++
	}
	return n, nil
}
