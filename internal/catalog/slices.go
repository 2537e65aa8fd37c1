package catalog

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// sliced has a subject for each kept column, and a part for each of its values. One with more values is an id or a measurement, and no way to slice.
var sliced = evidence.Declare(evidence.Test{Name: "slices", Shows: evidence.Answers.IsMistake, Examples: 3, MostParts: 1000})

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

func trySlices(r *schemas.Prediction, add func(evidence.Trial)) {
	if r.Predicted == nil || r.Label == nil && len(r.Kept) == 0 {
		return
	}
	row := CaseOf(r)
	if r.Label != nil {
		add(evidence.Trial{Key: evidence.Key{Test: sliced, Subject: byLength, Part: lengthBand(row.Text)}, Case: row})
	}
	for column, value := range r.Kept {
		add(evidence.Trial{Key: evidence.Key{Test: sliced, Subject: column, Part: value}, Case: row})
	}
}

// keptColumns are those that --keep named.
func keptColumns(r *Facts) []string { return settingsAs[struct{ Keep []string }](r.Settings).Keep }

// sliceNames are a slice's subject in a key, and its name in a sentence.
func sliceNames(slice evidence.Key) (subject, name string) {
	if slice.Subject == byLength {
		return slice.Part + " words", "rows of " + slice.Part + " words"
	}
	return slice.Subject + "=" + slice.Part, fmt.Sprintf("rows whose %s is %s", slice.Subject, say.Quote(slice.Part))
}

// isWorthTesting leaves out a slice that is small, that is nearly all the rows, or that is just one label's rows by another name.
func (m mistakes) isWorthTesting(slice evidence.Key) bool {
	labels := map[string]int64{}
	var rows int64
	for a, n := range m.Evidence.Of(slice).Outcomes() {
		if a.Gold != "" {
			labels[a.Gold] += n
			rows += n
		}
	}
	isLabel := len(labels) == 1 && m.sizes[mostFirst(labels)[0]] == rows
	return min(rows, m.all.Tried-rows) >= leastSliceRows && !isLabel
}

func (m mistakes) findWeakSlices(s *findings.Sheet) {
	var worth []evidence.Key
	for _, column := range m.Evidence.Subjects(sliced) {
		worth = append(worth, slices.DeleteFunc(m.Evidence.Parts(sliced, column), func(slice evidence.Key) bool { return !m.isWorthTesting(slice) })...)
	}
	var columns []string
	var sizes []int64
	for _, slice := range worth {
		subject, name := sliceNames(slice)
		c := s.Add(Accuracy, subject, "", "the weak slice of "+name)
		usual := m.elsewhere(m.Evidence.Of(slice).By(evidence.ByGoldLabel))
		rows := c.Count(m.Evidence, slice, evidence.ByGoldLabel, findings.Grading{Among: len(worth), Usual: usual})
		c.Headline = fmt.Sprintf("The model gets %s of %s wrong", c.Share.Percent(), name)
		c.Evidence = fmt.Sprintf("That is %d of %s (%s), against %s of the other rows. The slice is %s of all rows.",
			rows.Wrong, say.Count(rows.Tried, "row"), c.Share.Interval(), usual.Percent(), say.Percent(float64(rows.Tried)/float64(m.all.Tried)))
		c.Advise(s.Retest("Check the labels of such rows, and add some to the training set."))
		sizes = append(sizes, rows.Tried)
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
