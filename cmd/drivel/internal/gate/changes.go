package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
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
}

const (
	mostChanges = 1000
	longestText = 1000
)

// ChangedRows has one entry for each audit or run that shares rows with its baseline.
func (r Rules) ChangedRows(ctx context.Context, runs, baselines []*review.Run) ([]Changes, error) {
	all := []Changes{}
	for _, set := range review.Sets(runs) {
		inBoth := slices.DeleteFunc(slices.Clone(set), func(run *review.Run) bool {
			return counterpart(run, baselines) == nil || run.HasSeveralModels() || run.Kind.DrawsOwnRows
		})
		if len(inBoth) == 0 {
			continue
		}
		run := inBoth.Main()
		changes, err := changesOf(ctx, run, counterpart(run, baselines), r.LabelMap)
		if err != nil {
			return nil, err
		}
		all = append(all, changes)
	}
	return all, nil
}

func changesOf(ctx context.Context, run, baseline *review.Run, same map[string]string) (Changes, error) {
	c := Changes{Run: run.Location, Rows: []Change{}}
	names, err := run.MatchLabels(baseline, same)
	if err != nil {
		return c, err
	}
	byID := run.PairsByID(baseline)
	earlier := map[uint64]string{}
	for p, err := range baseline.Predictions(ctx, byID) {
		if err != nil {
			return c, err
		}
		earlier[p.Key] = cmp.Or(names[p.Predicted], p.Predicted)
	}
	var others []Change
	for p, err := range run.Predictions(ctx, byID) {
		if err != nil {
			return c, err
		}
		was, isPaired := earlier[p.Key]
		if isPaired {
			c.Paired++
		}
		if !isPaired || was == p.Predicted {
			continue
		}
		c.Changed++
		list := &others
		switch p.Gold {
		case was:
			c.Broken++
			list = &c.Rows
		case p.Predicted:
			c.Mended++
		}
		if len(*list) < mostChanges {
			*list = append(*list, Change{p.Row.RowIndex, p.Row.ID, words.Cut(optional.Value(p.Row.Text), longestText), p.Row.Label, was, p.Predicted})
		}
	}
	c.Rows = append(c.Rows, others[:min(len(others), mostChanges-len(c.Rows))]...)
	return c, nil
}

func (c Changes) String() string {
	told := fmt.Sprintf("%d of the %d rows paired have another label", c.Changed, c.Paired)
	if c.Broken+c.Mended > 0 {
		told += fmt.Sprintf(": %d were right before, and %d are right now", c.Broken, c.Mended)
	}
	return told + "."
}

// shown are as many as a person would read.
func (c Changes) shown() []Change {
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
