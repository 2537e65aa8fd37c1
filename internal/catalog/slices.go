package catalog

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// sliced has a subject for each kept column, and a part for each of its values. One with more values is an id or a measurement, and no way to slice.
var sliced = evidence.Declare(evidence.Test{Name: "slices", Shows: evidence.Answers.IsMistake, Examples: 2, OfEachOutcome: true, MostParts: 1000})

// byLength is in place of a column. No column has an empty name.
const byLength = ""

// leastSliceRows can show a slice to be far worse than the rest.
const leastSliceRows = 10

// lengthBand is one of a few that are fixed, so that a slice has the same key in every audit.
func lengthBand(text string) string {
	const longest = 320
	bands := [...]string{"0-4", "5-9", "10-19", "20-39", "40-79", "80-159", "160-319", "320+"}
	return bands[bits.Len(uint(words.Count(text, longest)/5))]
}

func trySlices(row schemas.Case, kept map[string]string, add func(evidence.Trial)) {
	if row.Label != nil {
		add(evidence.Trial{Key: evidence.Key{Test: sliced, Subject: byLength, Part: lengthBand(row.Text)}, Case: row})
	}
	for column, value := range kept {
		add(evidence.Trial{Key: evidence.Key{Test: sliced, Subject: column, Part: value}, Case: row})
	}
}

// A Slice is the rows that have one value in a kept column.
type Slice struct {
	Name       string
	Confusions []metrics.Confusion
}

// SliceName is as the table slices has it.
func SliceName(column, value string) string { return column + "=" + value }

// SlicesOf leaves out any column that has too many values.
func SlicesOf(e *evidence.Set) (all []Slice) {
	for _, column := range e.Subjects(sliced) {
		for _, key := range e.Parts(sliced, column) {
			if column != byLength {
				all = append(all, Slice{SliceName(column, key.Part), confusionsIn(e.Of(key))})
			}
		}
	}
	return all
}

// keptColumns are those that --keep named.
func keptColumns(r *Facts) []string { return settingsAs[struct{ Keep []string }](r.Settings).Keep }

// sliceNames are a slice's subject in a key, and its name in a sentence.
func sliceNames(slice evidence.Key) (subject, name string) {
	if slice.Subject == byLength {
		return slice.Part + " words", "rows of " + slice.Part + " words"
	}
	return SliceName(slice.Subject, slice.Part), fmt.Sprintf("rows whose %s is %s", slice.Subject, say.Quote(slice.Part))
}

// isWorthTesting leaves out a slice that is small, that is nearly all the rows, or that is just one label's rows by another name.
func (m mistakes) isWorthTesting(slice evidence.Key) bool {
	rows := m.Evidence.Of(slice).By(m.inScope).Tried.N
	isLabel := slices.ContainsFunc(m.gold, func(label string) bool {
		return m.byGold[label].Tried.N == rows && m.Evidence.Of(slice).By(ofGold(label)).Tried.N == rows
	})
	return min(rows, m.all.Tried.N-rows) >= leastSliceRows && !isLabel
}

// addRows enters some rows that have a thing in common. Among few labels, it also holds each label's rows against that label's others.
func (m mistakes) addRows(subject, name string, trials evidence.Key, among int) *findings.Candidate {
	own := m.Evidence.Of(trials)
	parts := []findings.Part{{Trials: trials, Rule: m.inScope, Grading: findings.Grading{Among: among, Usual: m.usualFor(own)}}}
	for i := 0; len(m.gold) > 1 && len(m.gold) <= fewLabels && i < len(m.gold); i++ {
		label := m.gold[i]
		if others := m.byGold[label].Less(own.By(ofGold(label))); others.Tried.N >= leastSliceRows {
			g := findings.Grading{Among: among * len(m.gold), Usual: findings.ShareOf(others, 1)}
			parts = append(parts, findings.Part{Of: label, Trials: trials, Rule: ofGold(label), Grading: g})
		}
	}
	c := m.sheet.Add(Accuracy, subject, "", "errors in "+name)
	c.CountWorst(m.Evidence, parts...)
	c.Headline = fmt.Sprintf("The model gets %s of %s wrong", c.Share.Percent(), name)
	others := "like rows elsewhere"
	if c.Of != "" {
		c.Headline = fmt.Sprintf("The model gets %s of the %s %s wrong", c.Share.Percent(), say.Quote(c.Of), name)
		others = "that label's other rows"
	}
	// Where one label is the harmless one, its mistakes are false alarms.
	if focus := m.Focus(); c.Of != "" && len(focus) == 1 && len(m.Labels) == 2 && c.Of != focus[0] {
		c.Headline = fmt.Sprintf("The model wrongly gives %s to %s of the %s %s", say.Quote(focus[0]), c.Share.Percent(), say.Quote(c.Of), name)
	}
	c.Evidence = fmt.Sprintf("That is %s, against %s of %s.", c.Counts(), c.Grading.Usual.Percent(), others)
	c.Advise(m.sheet.Retest("Check the labels of such rows, and add some to the training set."))
	return c
}

// usualFor is the share of the other rows that is wrong or, if that is more, of others with the same mix of labels. So a hard label does not make its rows a finding again.
func (m mistakes) usualFor(some *evidence.Counter) findings.Share {
	all := some.By(m.inScope)
	usual := findings.ShareOf(m.all.Less(all), 1)
	// A label with few other rows is taken to be as hard as the rest.
	const doubt = 5
	var expected float64
	for _, label := range m.gold {
		own := some.By(ofGold(label))
		others := m.byGold[label].Less(own)
		n := float64(others.Tried.N)
		expected += own.Tried.Weight * (float64(n*others.Rate()) + float64(doubt*usual.Value)) / (n + doubt)
	}
	if all.Tried.N > 0 {
		usual.Value = max(usual.Value, expected/all.Tried.Weight)
	}
	return usual
}

func (m mistakes) findWeakSlices() {
	s := m.sheet
	var worth []evidence.Key
	for _, column := range m.Evidence.Subjects(sliced) {
		worth = append(worth, slices.DeleteFunc(m.Evidence.Parts(sliced, column), func(slice evidence.Key) bool { return !m.isWorthTesting(slice) })...)
	}
	var columns []string
	var sizes []int64
	for _, slice := range worth {
		subject, name := sliceNames(slice)
		c := m.addRows(subject, name, slice, len(worth))
		c.Name = "the weak slice of " + name
		rows := m.Evidence.Of(slice).By(m.inScope).Tried
		c.Evidence += fmt.Sprintf(" The slice is %s of all rows.", say.Percent(rows.Weight/m.all.Tried.Weight))
		if slice.Subject != byLength {
			m.explainLabels(c, m.Evidence.Of(slice))
		}
		sizes = append(sizes, rows.N)
		columns = append(columns, cmp.Or(slice.Subject, "length"))
	}
	if len(worth) > 0 {
		slices.Sort(sizes)
		g := findings.Grading{Among: len(worth), Usual: findings.ShareOf(m.all, 1)}
		s.Tested("%s of %d rows or more, by %s. %s", say.Count(len(worth), "slice"), leastSliceRows, say.Series(slices.Compact(slices.Clone(columns)), 5),
			g.Power(sizes[len(sizes)/2], "One of middling size would show with %s of its rows wrong."))
	}
	kept := keptColumns(m.Facts)
	if len(kept) == 0 {
		s.Untested("Slices by source, language or the like. Name such a column with --keep.")
	}
	if unused := slices.DeleteFunc(kept, func(column string) bool { return slices.Contains(columns, column) }); len(unused) > 0 {
		s.Untested("Slices by %s, whose values are too many, too rare, all alike or just the labels.", say.Series(unused, 5))
	}
}
