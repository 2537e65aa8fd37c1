package augment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A cure is that of one finding.
type cure struct {
	key string
	*catalog.Cure
	// turned is the share of rows that go wrong.
	turned float64
	// rate is how many to make of each training row, on average. rateOfLabels is that for the rows of its Labels.
	rate, rateOfLabels float64
}

// wants reports whether a finding was asked for or, if none was, whether it is a fault.
func (p Params) wants(f schemas.Finding) bool {
	isWanted := slices.Contains(p.Findings, f.Key) || len(p.Findings) == 0 && findings.IsFault(f)
	return isWanted && !slices.Contains(p.Accept, f.Key)
}

// cures has the counter-examples of each wanted finding, and the rows that those name.
func (p Params) cures(ctx context.Context, set review.Set, train trainingSet) (cures []cure, _ removals, _ error) {
	report, err := set.Findings(ctx)
	if err != nil {
		return nil, nil, err
	}
	namings, curable, err := p.namings(ctx, set, report.Findings)
	if err != nil {
		return nil, nil, err
	}
	facts := map[*catalog.Kind]*catalog.Facts{}
	for _, run := range set {
		if facts[run.Kind], err = run.Facts(ctx); err != nil {
			return nil, nil, err
		}
	}
	inspection := set.Of(catalog.Inspect)
	isWhole := inspection != nil && inspection.SelectedRows == inspection.InputRows
	for _, f := range report.Findings {
		// Without all of its rows, a model has nothing to unlearn.
		c, has := cureFor(f, facts, train.language)
		if !has || isWhole && slices.Contains(curable, f.Key) {
			continue
		}
		curable = append(curable, f.Key)
		if p.wants(f) {
			cures = append(cures, c)
		}
	}
	for _, key := range p.Findings {
		if !slices.Contains(curable, key) {
			return nil, nil, fault.Flag("finding", "is %s, but the findings of %s that have a cure are: %s", key, p.Run, cmp.Or(strings.Join(curable, ", "), "none"))
		}
	}
	named, err := p.removalsOf(ctx, inspection, namings, train)
	return cures, named, err
}

// cureFor asks each job, since an audit may hold a fault of its baseline's that none of its own runs tested.
func cureFor(f schemas.Finding, facts map[*catalog.Kind]*catalog.Facts, language words.Census) (_ cure, has bool) {
	for _, kind := range catalog.All() {
		if kind.Cure == nil {
			continue
		}
		if c := kind.Cure(f, cmp.Or(facts[kind], new(catalog.Facts)), language); c != nil {
			return cure{key: f.Key, Cure: c, turned: optional.Value(f.Value)}, true
		}
	}
	return cure{}, false
}

// A counterer makes the counter-examples of all the cures.
type counterer struct {
	seed  uint64
	cures []cure
	// suspect finds the shortcuts' triggers.
	suspect func(text string) bool
}

// newCounterer reads the training set, to see how many counter-examples it takes to outweigh each shortcut's rows.
func (p Params) newCounterer(cures []cure, train trainingSet) (counterer, error) {
	if len(cures) == 0 {
		return counterer{}, nil
	}
	var triggers []string
	for _, c := range cures {
		triggers = append(triggers, c.Trigger...)
	}
	holders := shortcuts.NewHolders(triggers)
	held, labelled := map[string]int{}, map[string]float64{}
	var counts Counts
	for row, err := range train.usable(&counts) {
		if err != nil {
			return counterer{}, err
		}
		labelled[row.Label]++
		for _, trigger := range holders.In(row.Text) {
			held[trigger]++
		}
	}
	rows := float64(max(1, counts.Training))
	for i, c := range cures {
		cures[i].rate = cmp.Or(float64(p.CounterExamples), c.size(held, rows)) / rows
		if c.Labels == nil {
			continue
		}
		// The other rows get as many, or the edit would become a sign of those labels.
		own := 0.0
		for _, label := range c.Labels {
			own += labelled[label]
		}
		half := cmp.Or(float64(p.CounterExamples)/2, c.Copies*own)
		cures[i].rate = half / max(1, rows-own)
		cures[i].rateOfLabels = half / max(1, own)
	}
	return counterer{p.Seed, cures, func(text string) bool { return len(holders.In(text)) > 0 }}, nil
}

// of gives those that are made of one row, which depend on nothing but it and the seed.
func (c counterer) of(row schemas.Row) (made []schemas.TrainingRow) {
	if len(c.cures) == 0 || c.suspect(row.Text) {
		return nil
	}
	for _, cure := range c.cures {
		rate := cure.rate
		if slices.Contains(cure.Labels, row.Label) {
			rate = cure.rateOfLabels
		}
		r := seed.Rand(c.seed, "counter", cure.key, row.Text, fmt.Sprint(row.RowIndex))
		texts := []string{row.Text}
		for range int(math.Floor(rate + r.Float64())) {
			if text := cure.Edit(row, r); !slices.Contains(texts, text) {
				texts = append(texts, text)
				made = append(made, schemas.TrainingRow{Context: optional.OrNull(row.Context), Text: text, Label: &row.Label, RowIndex: row.RowIndex, Finding: &cure.key})
			}
		}
	}
	return made
}

// size is the default number of counter-examples. A shortcut's must outweigh the rows that hold it, and an edit's go by the harm that it does.
// They are no more than that: each is a near-copy of a row, and a set that is mostly those makes a model surer of everything, out-of-scope text included.
func (c cure) size(held map[string]int, rows float64) (size float64) {
	const least, forEachHolder, forEachTurned = 500, 10, 1.25
	switch {
	case len(c.Trigger) > 0:
		size = float64(forEachHolder * held[c.Trigger[0]])
	case !c.AddsSentence:
		size = forEachTurned * c.turned * rows
	}
	return min(rows, max(least, size))
}
