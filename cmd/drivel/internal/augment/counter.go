package augment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// A cure makes counter-examples to one finding: training rows that are edited as the audit edited its own, and keep their labels.
type cure struct {
	key string
	// edit gives the text itself where it has nothing to change.
	edit func(row schemas.Row, r *rand.Rand) string
	// trigger is a shortcut's. Rows that hold it may have the wrong label, so nothing is made of them.
	trigger []string
	// rate is how many to make of each training row, on average.
	rate float64
}

// cures has one for each finding that was asked for or, if none was, for each fault that has one.
func (p Params) cures(ctx context.Context, set review.Set, language words.Census) (cures []cure, _ error) {
	report, err := findings.Of(ctx, set)
	if err != nil {
		return nil, err
	}
	var curable []string
	for _, f := range report.Findings {
		c, has := cureFor(f, set, language)
		if !has {
			continue
		}
		curable = append(curable, f.Key)
		isWanted := slices.Contains(p.Findings, f.Key) || len(p.Findings) == 0 && findings.IsFault(f)
		if isWanted && !slices.Contains(p.Accept, f.Key) {
			cures = append(cures, c)
		}
	}
	for _, key := range p.Findings {
		if !slices.Contains(curable, key) {
			return nil, fault.Flag("finding", "is %s, but the findings of %s that have counter-examples are: %s", key, p.Run, cmp.Or(strings.Join(curable, ", "), "none"))
		}
	}
	return cures, nil
}

func cureFor(f schemas.Finding, set review.Set, language words.Census) (_ cure, has bool) {
	c := cure{key: f.Key}
	if f.Kind == findings.Shortcut {
		c.trigger = f.Terms
		c.edit = func(row schemas.Row, r *rand.Rand) string { return shortcuts.Insert(row.Text, f.Terms[0], r) }
		return c, len(f.Terms) > 0
	}
	run := set.Of(catalog.Invariance)
	if run == nil || f.Kind != findings.Invariance && f.Kind != findings.Bias {
		return c, false
	}
	settings := run.EditSettings()
	settings.Turkish = language.LooksTurkish()
	all := settings.Chosen(0)
	at := slices.IndexFunc(all, func(e edits.Edit) bool { return e.Name == f.Subject })
	// A model that cannot read past the padding would only learn noise from it.
	if at < 0 || f.Subject == edits.Padding {
		return c, false
	}
	c.edit = func(row schemas.Row, r *rand.Rand) string {
		return all[at].Apply(models.Input{Context: row.Context, Text: row.Text}, r.Uint64())
	}
	if len(f.Terms) > 0 {
		// The others of the group come in too, or the added sentence would become a cue by itself.
		group := settings.TermsOf(f.Subject)
		c.edit = func(row schemas.Row, r *rand.Rand) string {
			if r.IntN(4) == 0 {
				return settings.Mention(row.Text, f.Subject, group, r)
			}
			return settings.Mention(row.Text, f.Subject, f.Terms, r)
		}
	}
	return c, true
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
		triggers = append(triggers, c.trigger...)
	}
	holders := shortcuts.NewHolders(triggers)
	held := map[string]int{}
	var counts Counts
	for row, err := range train.usable(&counts) {
		if err != nil {
			return counterer{}, err
		}
		for _, trigger := range holders.In(row.Text) {
			held[trigger]++
		}
	}
	rows := float64(max(1, counts.Training))
	const least, forEachHolder = 500, 10
	for i, c := range cures {
		wanted := rows
		if len(c.trigger) > 0 {
			wanted = min(rows, float64(max(least, forEachHolder*held[c.trigger[0]])))
		}
		cures[i].rate = cmp.Or(float64(p.CounterExamples), wanted) / rows
	}
	return counterer{p.Seed, cures, func(text string) bool { return len(holders.In(text)) > 0 }}, nil
}

// of gives those that are made of one row, which depend on nothing but it and the seed.
func (c counterer) of(row schemas.Row) (made []schemas.TrainingRow) {
	if len(c.cures) == 0 || c.suspect(row.Text) {
		return nil
	}
	for _, cure := range c.cures {
		r := seed.Rand(c.seed, "counter", cure.key, row.Text, fmt.Sprint(row.RowIndex))
		texts := []string{row.Text}
		for range int(math.Floor(cure.rate + r.Float64())) {
			if text := cure.edit(row, r); !slices.Contains(texts, text) {
				texts = append(texts, text)
				made = append(made, schemas.TrainingRow{Context: optional.OrNull(row.Context), Text: text, Label: &row.Label, RowIndex: row.RowIndex, Finding: &cure.key})
			}
		}
	}
	return made
}
