package html

import (
	"context"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

const turnsEach = 3

type shortcutsView struct {
	Title string
	// Words are the first finalists, without the variants.
	Words        []shortcutRow
	Flags, Tried int64
	BlindSpots   []string
}

type shortcutRow struct {
	schemas.Shortcut
	Whereabouts string
	Examples    [][]terminal.Line
}

func (v *shortcutsView) read(ctx context.Context, r *review.Run, most int) error {
	v.Flags = r.Count("flags")
	v.Tried = r.Count("candidates_tried")
	v.BlindSpots = r.BlindSpots()
	shortcuts, err := review.First(review.Rows[schemas.Shortcut](ctx, r, catalog.ShortcutRows), most)
	if err != nil {
		return err
	}
	turns, err := terminal.Turns(turnsEach, review.Rows[schemas.Insertion](ctx, r, catalog.Insertions))
	if err != nil {
		return err
	}
	for _, s := range shortcuts {
		if s.VariantOf != nil {
			continue
		}
		row := shortcutRow{Shortcut: s, Whereabouts: review.Whereabouts(s)}
		for _, turn := range turns[s.Word] {
			row.Examples = append(row.Examples, terminal.InsertionLines(&turn))
		}
		v.Words = append(v.Words, row)
	}
	return nil
}
