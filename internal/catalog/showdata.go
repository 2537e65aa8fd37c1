package catalog

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

func showData(r *Facts) ([]Listing, error) {
	return []Listing{
		r.listSuspects(wrongLabels, "Labels that seem wrong", "Chance that it is"),
		r.listGroups(),
		r.listSuspects(disagreeing, "Near-copies of a row that has another label", ""),
		r.listSuspects(leaks, "Rows that have a near-copy in the other dataset", ""),
		r.listSuspects(outliers, "Outliers", ""),
		r.byLabel(r.Kind.ReportColumns...),
	}, nil
}

// listSuspects has a column of scores if that has a title.
func (r *Facts) listSuspects(subject, title, scores string) Listing {
	l := Listing{Title: title, Columns: []string{"Text", "Row"}, IsOfTexts: true}
	if scores != "" {
		l.Columns = append(l.Columns, scores)
	}
	rows := r.Evidence.Of(suspects.Of(subject))
	for _, c := range rows.All() {
		cells := []string{fmt.Sprint(optional.Value(c.RowIndex)), say.FinePercent(optional.Value(c.EditedScore))}
		c.RowIndex, c.EditedScore = nil, nil
		l.Rows = append(l.Rows, Listed{Cells: cells[:len(l.Columns)-1], Examples: []schemas.Case{c}})
	}
	l.Unlisted = rows.Where(evidence.Any).N - int64(len(l.Rows))
	return l
}

func (r *Facts) listGroups() Listing {
	l := Listing{
		Title: "Groups whose label follows a term or a form", Columns: []string{"In common", "Label", "Group", "Rows", "Have the label", "Should, by content"}, Names: 2,
		Note: "A group is flagged if its content does not bear its label out.",
	}
	for _, g := range smallRows[schemas.Group](r, Groups) {
		row := Listed{
			Cells:  []string{g.Description, g.Label, fmt.Sprint(g.Group), humanize.Comma(g.Rows), say.Percent(g.LabelShare), "–"},
			Labels: []string{g.Label}, Examples: r.suspects(groupSubject(g.Group)),
		}
		if g.ContentShare != nil {
			row.Cells[5] = say.Percent(*g.ContentShare)
		}
		if row.More = g.Rows - int64(len(row.Examples)); g.Flagged {
			row.Mark = "flagged"
		}
		l.Rows = append(l.Rows, row)
	}
	return l
}
