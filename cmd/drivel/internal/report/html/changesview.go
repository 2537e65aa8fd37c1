package html

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

type changesView struct {
	*Changes
	// Scope says which runs are compared.
	Scope string
	Lists []changedCards
	Pane  *pane
}

type changedCards struct {
	Title    string
	IsMended bool
	Cards    []card
}

// has reports whether a fault of the newest model is among them.
func (c *Changes) has(f schemas.Finding) bool {
	return slices.ContainsFunc(slices.Concat(c.New, c.Fixed, c.Remaining, c.Untested), func(change findings.Change) bool { return change.Key == f.Key })
}

func (c *Changes) view(page Page) *changesView {
	v := &changesView{Changes: c, Scope: fmt.Sprintf("This holds %s, the newest, against %s, the oldest.", c.After, c.Before), Pane: newPane(c.listMetrics(), c.listRows())}
	if c.Between != nil {
		v.Scope += fmt.Sprintf(" For %s, see the comparison below.", say.Series(c.Between, 3))
	}
	add := func(title string, changes []findings.Change) {
		list := changedCards{Title: title, IsMended: title == "Fixed"}
		for _, change := range changes {
			list.Cards = append(list.Cards, c.cardOf(page, change))
		}
		if list.Cards != nil {
			v.Lists = append(v.Lists, list)
		}
	}
	add("New", c.New)
	add("Remaining", c.Remaining)
	add("Fixed", c.Fixed)
	add("Not tested in one of the two", c.Untested)
	return v
}

// cardOf takes the next step from the page's own findings, whose commands have the folders filled in.
func (c *Changes) cardOf(page Page, change findings.Change) card {
	f, of := change.Finding, c.After
	f.Advice, f.Command = "", ""
	at := slices.IndexFunc(page.Findings, func(own schemas.Finding) bool { return own.Key == f.Key })
	if change.IsGone {
		of = c.Before
	} else if at >= 0 {
		f.Advice, f.Command = page.Findings[at].Advice, page.Findings[at].Command
	}
	shown := page.cardOf(f, of)
	shown.Of, shown.How = of, change.How
	return shown
}

func (c *Changes) listMetrics() catalog.Listing {
	l := catalog.Listing{
		Title: "Metrics", Columns: []string{"Metric", c.Before, c.After, "Change", "Is it clear?"}, Names: 1,
		Note: "A change is clear if its whole range lies more than a point from zero, which is the rule of drivel check. The ranges allow for the number of metrics.",
	}
	for _, m := range c.Metrics {
		row := catalog.Listed{Cells: []string{m.Title, m.before, m.after, m.change, "Small, or chance"}, IsWelcome: m.verdict == "better"}
		if m.verdict != "changed" {
			row.Mark = m.verdict
		}
		if m.verdict != "" {
			row.Cells[4] = "Yes"
		}
		l.Rows = append(l.Rows, row)
		l.Legend = append(l.Legend, m.Term)
	}
	return l
}

func (c *Changes) listRows() (l catalog.Listing) {
	if c.Rows == nil {
		return l
	}
	l = catalog.Listing{Title: "Rows whose label changed", Columns: []string{"Text", c.Before, c.After, "Gold label", "Row"}, Names: 3, IsOfTexts: true}
	l.Note = fmt.Sprintf("The two share %s, and %s got another label.", say.Count(c.Rows.Paired, "row"), humanize.Comma(c.Rows.Changed))
	if c.Rows.Broken+c.Rows.Mended > 0 {
		l.Note += fmt.Sprintf(" Of those, %s went from right to wrong, which come first, and %s from wrong to right.", humanize.Comma(c.Rows.Broken), humanize.Comma(c.Rows.Mended))
	}
	const most = 300
	for _, changed := range c.Rows.Rows[:min(len(c.Rows.Rows), most)] {
		gold := optional.Value(changed.Label)
		row := catalog.Listed{
			Cells:  []string{changed.Was, changed.Now, cmp.Or(gold, "–"), fmt.Sprint(changed.RowIndex)},
			Labels: []string{changed.Was, changed.Now, gold}, Examples: []schemas.Case{{Text: changed.Text}},
		}
		if changed.ID != nil {
			row.Cells[3] = "id " + *changed.ID
		}
		if changed.IsBroken {
			row.Mark = "right → wrong"
		} else if gold == changed.Now {
			row.Mark, row.IsWelcome = "wrong → right", true
		}
		l.Rows = append(l.Rows, row)
	}
	l.Unlisted = c.Rows.Changed - int64(len(l.Rows))
	return l
}
