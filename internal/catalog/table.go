package catalog

import (
	"cmp"
	"context"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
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
	// Verdict makes each row of a main table a case, which the gate holds by itself. It is nil for a row that is none.
	Verdict func(*T) *Verdict
	// Observe tells what a row gives to the metrics. ObserveTogether does so for all the rows that come from one input row.
	Observe         func(*T, Observer)
	ObserveTogether func([]T, Observer)
	// Count adds straight to the run's tally, for what the gate never pairs row by row, such as the uses of each cue.
	Count func(*T, metrics.Tally)

	// Try gives a row's trials. Those of a Subject as it stands are counted unasked.
	Try func(row *T, add func(evidence.Trial))
	// Score adds a row's probabilities to the curves.
	Score func(*T, *metrics.Scores)
	Study Study
	// IsSmall says that it does not grow with the input, and so is among a run's Facts.
	IsSmall bool
}

// A Study adds evidence that is too costly to take from every row. It gets a fair sample of those whose gold label is one of the model's.
type Study func(drawn []evidence.Ticket, labels []string, settings map[string]any, to *evidence.Set)

// A Subject is an input row, and the classifier's answer to it as it stands.
type Subject struct {
	schemas.Example
	Predicted  *string
	Confidence *float64
	// Score is a regression head's, which has no Confidence.
	Score *float64
	// Truncated says that the model left out some of it.
	Truncated *bool
	// Model names the classifier, where a run has several.
	Model string
}

// A Verdict is how one of the user's cases came out.
type Verdict struct {
	// Test is its group, and Key that of the group's finding.
	Test, Key string
	// Case and Label tell it from any other, in any run. Another model may have another name for the Label.
	Case  uint64
	Label string
	// IsKnown says that its failure is expected.
	HasPassed, IsKnown, IsAnswered bool
	// Told is a sentence that has its text.
	Told string
}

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
	Name      string
	Optional  bool
	IsSmall   bool
	HasTrials bool
	Row       reflect.Type
	// Study is nil for most.
	Study Study
	untyped
	hasVerdicts bool
}

type untyped interface {
	// Write stamps batches with their run, counts them, and writes them as one file.
	Write(w io.Writer, format string, run schemas.Run, counts Counts, batches iter.Seq2[any, error]) (rows int64, _ error)
	// ReadAll gives a run's table as one batch.
	ReadAll(ctx context.Context, run string) (batch any, rows int64, _ error)
	// Scan reads a run's table. A row is a pointer, and is good only until see returns.
	Scan(ctx context.Context, run string, see func(row any)) (rows int64, _ error)
	// Subjects reads a run's main table, and gives one for each of its rows.
	Subjects(ctx context.Context, run string) iter.Seq2[Subject, error]
	// Answers gives the texts of a run's table that the classifier answered, edited ones too. Some tables have none.
	Answers(ctx context.Context, run string) iter.Seq2[Subject, error]
	// Replay reads a run's main table, and tells again what each input row gives to the metrics.
	Replay(ctx context.Context, run string, defaults Defaults, see func(*Subject, []metrics.Observation)) (rows int64, _ error)
	// Verdicts reads the main table of a run that HasCases.
	Verdicts(ctx context.Context, run string, see func(*Verdict)) (rows int64, _ error)
	// Retry reads a run's table, and gives its trials again.
	Retry(ctx context.Context, run string, add func(*evidence.Trial)) (rows int64, _ error)
}

// OneBatch is the batches of a small table.
func OneBatch(rows any) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) { yield(rows, nil) }
}

func declareTable[T any](r rows[T]) *Table {
	return &Table{Name: r.Name, Optional: r.Optional, IsSmall: r.IsSmall, HasTrials: r.Try != nil || r.Subject != nil, Row: reflect.TypeFor[T](), Study: r.Study, untyped: r, hasVerdicts: r.Verdict != nil}
}

func (r rows[T]) Write(w io.Writer, format string, run schemas.Run, counts Counts, batches iter.Seq2[any, error]) (written int64, _ error) {
	try := r.trier(func(t *evidence.Trial) { count(t, counts.Evidence, r.Study != nil) })
	err := columnar.Write(w, format, func(yield func([]T, error) bool) {
		var batch []T
		for untypedBatch, err := range batches {
			given, _ := untypedBatch.([]T)      // there is none beside an error
			batch = append(batch[:0], given...) // Beam may have given it to others too
			for i := range batch {
				any(&batch[i]).(interface{ Stamp(schemas.Run) }).Stamp(run)
				try(&batch[i])
				if r.Score != nil {
					r.Score(&batch[i], counts.Scores)
				}
			}
			r.add(batch, counts.Metrics)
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

// trier gives the trials of each row that it is handed, in order. A trial is good only until add returns.
func (r rows[T]) trier(add func(*evidence.Trial)) func(*T) {
	var trial evidence.Trial
	subject := Subject{Example: schemas.Example{Source: schemas.Source{RowIndex: -1}}}
	addOne := func(t evidence.Trial) {
		trial = t
		trial.Weight = optional.Value(subject.Weight)
		add(&trial)
	}
	return func(row *T) {
		last := subject.RowIndex
		if r.Subject != nil {
			subject = r.Subject(row)
		}
		if r.Try != nil {
			r.Try(row, addOne)
		}
		if subject.RowIndex == last || !subject.IsAnswered() {
			return
		}
		addOne(evidence.Trial{Key: answered.Of(""), Case: subject.Case()})
		if optional.Value(subject.Truncated) {
			addOne(evidence.Trial{Key: cutShort.Of(""), Case: subject.Case()})
		}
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
				isAnswered := s.Text != nil && s.Predicted != nil && *s.Predicted != schemas.Abstained && cmp.Or(s.Confidence, s.Score) != nil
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

func (r rows[T]) Replay(ctx context.Context, run string, defaults Defaults, see func(*Subject, []metrics.Observation)) (int64, error) {
	var together []T
	var subject Subject
	var observations []metrics.Observation
	observer := Observer{defaults, func(o metrics.Observation) { observations = append(observations, o) }}
	flush := func() {
		if len(together) > 0 {
			subject = r.Subject(&together[0])
			r.observe(together, observer)
			see(&subject, observations)
			together = together[:0]
			observations = observations[:0]
		}
	}
	read, err := r.each(ctx, run, func(row *T) {
		together = append(together, *row)
		if last := len(together) - 1; !r.sameInputRow(&together[0], &together[last]) {
			together = together[:last]
			flush()
			together = append(together, *row)
		}
	})
	flush()
	return read, err
}

func (r rows[T]) Verdicts(ctx context.Context, run string, see func(*Verdict)) (int64, error) {
	return r.each(ctx, run, func(row *T) {
		if v := r.Verdict(row); v != nil {
			see(v)
		}
	})
}

func (r rows[T]) Retry(ctx context.Context, run string, add func(*evidence.Trial)) (int64, error) {
	return r.each(ctx, run, r.trier(add))
}

func (r rows[T]) ReadAll(ctx context.Context, run string) (any, int64, error) {
	var all []T
	read, err := r.each(ctx, run, func(row *T) { all = append(all, *row) })
	return all, read, err
}

func (r rows[T]) Scan(ctx context.Context, run string, see func(any)) (int64, error) {
	return r.each(ctx, run, func(row *T) { see(row) })
}

// each reads a run's table. A row is good only until use returns.
func (r rows[T]) each(ctx context.Context, run string, use func(*T)) (read int64, _ error) {
	var current T
	for row, err := range columnar.Read[T](ctx, run, r.Name+"/part-*") {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return read, err
		}
		current = row
		use(&current)
		read++
	}
	return read, nil
}
