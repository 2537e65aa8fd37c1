package findings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/words"
)

const (
	// leastSliceRows can show a slice to be far worse than the rest.
	leastSliceRows = 10
	// mostValues of a column are followed. One that has more is an id or a measurement, and no way to slice.
	mostValues = 1000
)

// A slice is the rows with one value of a kept column, or of one length.
type slice struct{ column, value string }

// byLength is in place of a column. No column has an empty name.
const byLength = ""

// lengthBand is one of a few that are fixed, so that a slice has the same key in every audit.
func lengthBand(text string) string {
	const enoughBytes = 16 << 10
	n := len(words.Split(words.Cut(text, enoughBytes)))
	from := 0
	for _, next := range []int{5, 10, 20, 40, 80, 160, 320} {
		if n < next {
			return fmt.Sprintf("%d-%d", from, next-1)
		}
		from = next
	}
	return fmt.Sprint(from, "+")
}

func (s slice) subject() string {
	if s.column == byLength {
		return s.value + " words"
	}
	return s.column + "=" + s.value
}

func (s slice) String() string {
	if s.column == byLength {
		return "rows of " + s.value + " words"
	}
	return fmt.Sprintf("rows whose %s is %s", s.column, quote(s.value))
}

// A slicer counts the mistakes of each slice.
type slicer struct {
	byColumn map[string]map[string]*counter
	// labelOf is a slice's gold label, or empty if it has several.
	labelOf map[slice]string
	// tooVaried are the columns that have over mostValues.
	tooVaried map[string]bool
}

func newSlicer() slicer {
	return slicer{map[string]map[string]*counter{}, map[slice]string{}, map[string]bool{}}
}

func (s slicer) add(t trial, kept map[string]string) {
	s.addTo(slice{byLength, lengthBand(t.Text)}, t)
	for column, value := range kept {
		if !s.tooVaried[column] {
			s.addTo(slice{column, value}, t)
		}
	}
}

func (s slicer) addTo(to slice, t trial) {
	if s.byColumn[to.column] == nil {
		s.byColumn[to.column] = map[string]*counter{}
	}
	values := s.byColumn[to.column]
	if values[to.value] == nil {
		values[to.value] = newCounter(byGoldLabel)
		s.labelOf[to] = *t.Label
	}
	if s.labelOf[to] != *t.Label {
		s.labelOf[to] = ""
	}
	values[to.value].add(t)
	if len(values) > mostValues {
		s.tooVaried[to.column] = true
		delete(s.byColumn, to.column)
	}
}

// worthTesting leaves out a slice that is small, that is nearly all the rows, or that is just one label's rows by another name.
func (p *predictions) worthTesting() (worth []slice) {
	for _, column := range slices.Sorted(maps.Keys(p.slices.byColumn)) {
		for _, value := range slices.Sorted(maps.Keys(p.slices.byColumn[column])) {
			s, rows := slice{column, value}, p.slices.byColumn[column][value].tried
			label := p.byLabel[p.slices.labelOf[s]]
			isLabel := label != nil && label.tried == rows
			if min(rows, p.all.tried-rows) >= leastSliceRows && !isLabel {
				worth = append(worth, s)
			}
		}
	}
	return worth
}

func (a *analysis) findWeakSlices(p *predictions) {
	worth := p.worthTesting()
	var columns []string
	var sizes []int64
	for _, s := range worth {
		rows := p.slices.byColumn[s.column][s.value]
		c := a.add(catalog.Predict, Accuracy, s.subject(), "")
		c.name = "the weak slice of " + s.String()
		c.count(rows, grading{among: len(worth), usual: p.elsewhere(rows)})
		c.Headline = fmt.Sprintf("The model gets %s of %s wrong", percent(*c.Value), s)
		c.Evidence = fmt.Sprintf("That is %d of %s (%s), against %s of the other rows. The slice is %s of all rows.",
			rows.wrong, counted(rows.tried, "row"), between(*c.Low, *c.High), percent(c.grading.usual.value), percent(float64(rows.tried)/float64(p.all.tried)))
		c.advise(a.retest("Check the labels of such rows, and add some to the training set."))
		sizes = append(sizes, rows.tried)
		columns = append(columns, cmp.Or(s.column, "length"))
	}
	if len(worth) > 0 {
		slices.Sort(sizes)
		g := grading{among: len(worth), usual: p.elsewhere(new(counter))}
		a.tested("%s of %d rows or more, by %s. %s", counted(len(worth), "slice"), leastSliceRows, series(slices.Compact(slices.Clone(columns)), 5),
			g.power(sizes[len(sizes)/2], "One of middling size would show with %s of its rows wrong."))
	}
	kept := p.run.KeptColumns()
	if len(kept) == 0 {
		a.untested("Slices by source, language or the like. Name such a column with --keep.")
	}
	if unused := slices.DeleteFunc(kept, func(column string) bool { return slices.Contains(columns, column) }); len(unused) > 0 {
		a.untested("Slices by %s, whose values are too many, too rare, all alike or just the labels.", series(unused, 5))
	}
}
