package augment

import (
	"cmp"
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/words"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// A sourceRun is the finished run whose input is evaluation data or the training set, and that any rubbish is modelled on.
type sourceRun struct {
	*review.Run
	// searched has the key of each of its rows, and whether that became rubbish.
	searched map[uint64]bool
	// known has the keys of its rows, answered or not. starts has those of their starts, since some jobs cut a long text.
	known, starts keySet
	// A run by reduction has no mixer, and lends its own texts.
	byReduction bool
	mixer       mixer
}

// openRun takes the set's rubbish run if rubbish is to be added, and otherwise its main one.
func (p Params) openRun(ctx context.Context, set review.Set) (sourceRun, error) {
	run := sourceRun{Run: set.Main(), searched: map[uint64]bool{}, known: keySet{}, starts: keySet{}}
	if p.Count > 0 {
		run.Run = set.Of(catalog.Rubbish)
	}
	switch {
	case run.Run == nil && set[0].Audit != nil:
		return run, fault.Flag("count", "asks for rubbish, but %s was audited without that job", p.Run)
	case run.Run == nil, run.HasSeveralModels():
		return run, fault.Invalid("%s is a run of drivel %s; give one of drivel rubbish, or an audit", p.Run, set[0].Command)
	case labels.Index(run.RealLabels(), p.RubbishLabel) >= 0:
		return run, fault.Flag("rubbish-label", "is %q, which is one of the model's own labels; give a new one", p.RubbishLabel)
	}
	for s, err := range run.Subjects(ctx) {
		if err != nil {
			return run, err
		}
		run.known[keyOf(s.Example)] = true
		run.starts[startKey(optional.Value(s.Context), optional.Value(s.Text))] = true
		if s.Predicted != nil || run.Kind == catalog.Inspect && s.Status == schemas.StatusOK {
			run.searched[keyOf(s.Example)] = false
		}
	}
	if p.Count == 0 {
		return run, nil
	}
	return p.withRubbish(ctx, run)
}

func (p Params) withRubbish(ctx context.Context, run sourceRun) (_ sourceRun, err error) {
	for r, err := range run.rubbishRows(ctx) {
		if err != nil {
			return run, err
		}
		if len(r.Edits) > 0 {
			run.searched[keyOf(r.Example)] = true
		}
	}
	run.byReduction = run.Setting("method") == "reduction"
	if !run.byReduction {
		run.mixer, err = p.newMixer(ctx, run.Run)
		return run, err
	}
	if p.Substitutes != nil {
		return run, fault.Invalid("%s was made by reduction, which has no use for --substitutes", p.Run)
	}
	return run, nil
}

func (run sourceRun) rubbishRows(ctx context.Context) iter.Seq2[schemas.Rubbish, error] {
	return review.Rows[schemas.Rubbish](ctx, run.Run, catalog.RubbishRows)
}

func keyOf(e schemas.Example) uint64 {
	return words.RowKey(optional.Value(e.Context), optional.Value(e.Text))
}

func (p Params) newMixer(ctx context.Context, run *review.Run) (mixer, error) {
	m := mixer{Substitutes: slices.Clone(p.Substitutes), All: run.Setting("modify") == "all"}
	for c, err := range review.Rows[schemas.Cue](ctx, run, catalog.Cues) {
		if err != nil {
			return m, err
		}
		m.Cues = append(m.Cues, c)
		// Each label has a cue for every one of the run's substitutes.
		if p.Substitutes == nil && c.Label == run.Labels[0] {
			m.Substitutes = append(m.Substitutes, c.Substitute)
		}
	}
	slices.SortFunc(m.Substitutes, func(x, y string) int { return strings.Compare(strings.ToLower(x), strings.ToLower(y)) })
	m.Substitutes = slices.CompactFunc(m.Substitutes, strings.EqualFold)
	if len(m.Substitutes) < 3 {
		return m, fault.Invalid("a mix needs at least three substitutes; list some with --substitutes")
	}
	return m, nil
}

func (run sourceRun) labels() (dataset.Labels, error) {
	if run.GoldScheme.AreAsWritten || slices.Equal(run.GoldScheme.Names, run.RealLabels()) {
		return run.GoldScheme, nil
	}
	return dataset.Labels{Names: run.RealLabels()}, nil
}

type opener func(context.Context, string, dataset.Options, func() (dataset.Labels, error)) (*dataset.Dataset, []dataset.Split, error)

// openAlike takes the run's columns for any that are not given, if the dataset has them all.
func (run sourceRun) openAlike(ctx context.Context, open opener, input string, given dataset.Options) (*dataset.Dataset, []dataset.Split, error) {
	alike := given
	alike.TextColumn = cmp.Or(given.TextColumn, run.Setting("text_column"))
	alike.ContextColumn = cmp.Or(given.ContextColumn, run.Setting("context_column"))
	if !given.NoLabels {
		alike.LabelColumn = cmp.Or(given.LabelColumn, run.Setting("label_column"))
	}
	data, splits, err := open(ctx, input, alike, run.labels)
	if slices.Contains([]string{"text-column", "context-column", "label-column"}, fault.FlagOf(err)) {
		return open(ctx, input, given, run.labels)
	}
	return data, splits, err
}

// canMix reports whether rubbish can be made of a text that the run did not search.
func (run sourceRun) canMix(text string) bool {
	return !run.byReduction && len(run.mixer.slots(text)) > 0
}

// rubbishOf makes one rubbish text of a row. found is what the run made of that row, if anything.
func (run sourceRun) rubbishOf(row schemas.Row, found schemas.Rubbish, random *rand.Rand) string {
	if run.byReduction {
		return *found.RubbishText
	}
	return run.mixer.mix(random, row.Text, row.Label, run.mixer.slots(row.Text), found.Edits)
}
