package shortcuts

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/schemas"
)

// rowsNamed is how many of the rows that hold a term are named.
const rowsNamed = 10

// A Count is of the rows that hold a term.
type Count struct {
	Rows int64
	// Gold is by label, in order.
	Gold []LabelCount `json:",omitempty"`
	// First are the indexes of the first few.
	First []int64 `json:",omitempty"`
}

// A LabelCount is of rows with one gold label.
type LabelCount struct {
	Label int
	Rows  int64
}

// Merge adds the count of other rows.
func (c *Count) Merge(other Count) {
	c.Rows += other.Rows
	for _, gold := range other.Gold {
		at, has := slices.BinarySearchFunc(c.Gold, gold.Label, func(g LabelCount, label int) int { return cmp.Compare(g.Label, label) })
		if !has {
			c.Gold = slices.Insert(c.Gold, at, LabelCount{Label: gold.Label})
		}
		c.Gold[at].Rows += gold.Rows
	}
	for _, row := range other.First {
		if at, _ := slices.BinarySearch(c.First, row); at < rowsNamed {
			c.First = slices.Insert(c.First[:min(len(c.First), rowsNamed-1)], at, row)
		}
	}
}

// withLabel counts the rows that have one gold label, and those that have any.
func (c Count) withLabel(label int) (with, labelled int64) {
	for _, gold := range c.Gold {
		labelled += gold.Rows
		if gold.Label == label {
			with = gold.Rows
		}
	}
	return with, labelled
}

// shareOf is that of one gold label among the rows that have any.
func (c Count) shareOf(label int) float64 {
	with, labelled := c.withLabel(label)
	return float64(with) / float64(max(1, labelled))
}

// A Counter makes the second pass. It holds no counts itself.
type Counter struct {
	matcher matcher
	terms   int
	labels  map[string]int
}

// NewCounter needs no rows of the nominees.
func NewCounter(n Nominees) *Counter {
	return &Counter{newMatcher(n.Terms), len(n.Terms), indexOf(n.Labels)}
}

func indexOf(labels []string) map[string]int {
	index := map[string]int{}
	for i, label := range labels {
		index[label] = i
	}
	return index
}

// NewCounts has one for each term, and then one for all the rows.
func (c *Counter) NewCounts() []Count { return make([]Count, c.terms+1) }

// NewCounts is that of their Counter.
func (n Nominees) NewCounts() []Count { return make([]Count, len(n.Terms)+1) }

// Add counts a row.
func (c *Counter) Add(counts []Count, row schemas.Row) {
	if !isUsable(row) {
		return
	}
	one := Count{Rows: 1, First: []int64{row.RowIndex}}
	if label, has := c.labels[row.Label]; has {
		one.Gold = []LabelCount{{label, 1}}
	}
	for _, term := range c.matcher.find(row) {
		counts[term].Merge(one)
	}
	counts[c.terms].Merge(one)
}
