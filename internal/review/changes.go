package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/words"
)

// Changes are the rows of a run whose label differs from the baseline's. They fail nothing by themselves.
type Changes struct {
	Run    string `json:"run"`
	Paired int64  `json:"paired"`
	// Of the rows that Changed, Broken had their gold label and Mended have it now.
	Changed int64 `json:"changed"`
	Broken  int64 `json:"broken"`
	Mended  int64 `json:"mended"`
	// Rows are up to mostChanges of them, with the broken ones first.
	Rows []Change `json:"rows"`
}

// A Change is one such row.
type Change struct {
	RowIndex int64   `json:"row_index"`
	ID       *string `json:"id"`
	Text     string  `json:"text"`
	Label    *string `json:"label"`
	Was      string  `json:"was"`
	Now      string  `json:"now"`
	// IsBroken says that it was right before.
	IsBroken bool `json:"-"`
}

const (
	mostChanges = 1000
	longestText = 1000
)

func (c *Changes) add(row int64, gold, was, now string) {
	c.Paired++
	if was == now {
		return
	}
	c.Changed++
	switch gold {
	case was:
		c.Broken++
	case now:
		c.Mended++
	}
	c.Rows = append(c.Rows, Change{RowIndex: row, Was: was, Now: now, IsBroken: gold == was})
	if len(c.Rows) == 2*mostChanges {
		c.trim()
	}
}

func (c *Changes) trim() {
	slices.SortFunc(c.Rows, func(a, b Change) int {
		if a.IsBroken != b.IsBroken && a.IsBroken {
			return -1
		} else if a.IsBroken != b.IsBroken {
			return 1
		}
		return cmp.Compare(a.RowIndex, b.RowIndex)
	})
	c.Rows = append([]Change{}, c.Rows[:min(len(c.Rows), mostChanges)]...)
}

// fill gives the rows their texts. It reads the run only as far as the last of them.
func (c *Changes) fill(ctx context.Context, r *Run) error {
	c.trim()
	wanted := map[int64]*Change{}
	for i := range c.Rows {
		wanted[c.Rows[i].RowIndex] = &c.Rows[i]
	}
	for s, err := range r.Subjects(ctx) {
		if err != nil || len(wanted) == 0 {
			return err
		}
		if change := wanted[s.RowIndex]; change != nil {
			change.ID = s.ID
			change.Text = strings.Clone(words.Cut(optional.Value(s.Text), longestText))
			change.Label = s.Label
			delete(wanted, s.RowIndex)
		}
	}
	return nil
}

func (c Changes) String() string {
	told := fmt.Sprintf("%d of the %d rows paired have another label", c.Changed, c.Paired)
	if c.Broken+c.Mended > 0 {
		told += fmt.Sprintf(": %d were right before, and %d are right now", c.Broken, c.Mended)
	}
	return told + "."
}

// Shown are as many as a person would read.
func (c Changes) Shown() []Change {
	const most = 10
	return c.Rows[:min(len(c.Rows), most)]
}

func (c Change) String() string {
	name := fmt.Sprint("row ", c.RowIndex)
	if c.ID != nil {
		name = fmt.Sprintf("id %.60s", *c.ID)
	}
	return fmt.Sprintf("%s, %.60s → %.60s: %s", name, c.Was, c.Now, text.Snip(c.Text, 120, "…"))
}
