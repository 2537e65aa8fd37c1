package html

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// A path is one text's way to rubbish.
type path struct {
	Title, Label, Context string
	Steps                 []step
	row                   int64
}

type step struct {
	Confidence float64
	Score      *float64
	// Lost says that the model gave another label at this step.
	Lost   bool
	Pieces []piece
}

// A piece is a word, or what lies between two.
type piece struct {
	Text       string
	Word, New  bool
	Importance float64
	// Shade is the root of the importance's size, so that small ones show.
	Shade float64
}

// mostPathBytes leaves out texts whose few words lie among much else.
const mostPathBytes = 1000

func (v *rubbishView) readPaths(ctx context.Context, r *review.Run, most int) error {
	for s, err := range review.Rows[schemas.Step](ctx, r, catalog.Paths) {
		if err != nil {
			return err
		}
		if s.Step == 0 && len(v.Paths) == most {
			break
		}
		if s.Step == 0 && len(s.Text) <= mostPathBytes {
			v.Paths = append(v.Paths, path{Title: short(s.Text), Label: s.Label, Context: fmt.Sprintf("%.360s", optional.Value(s.Context)), row: s.RowIndex})
		}
		if n := len(v.Paths) - 1; n >= 0 && v.Paths[n].row == s.RowIndex {
			v.Paths[n].Steps = append(v.Paths[n].Steps, stepOf(s))
		}
	}
	// The first one shown should be long enough to show something, and short enough to read.
	odd := func(p path) float64 { return math.Abs(float64(len(p.Steps) - 7)) }
	slices.SortStableFunc(v.Paths, func(a, b path) int { return cmp.Compare(odd(a), odd(b)) })
	return nil
}

func stepOf(s schemas.Step) step {
	out := step{Confidence: s.Confidence, Score: s.Score, Lost: s.Predicted != s.Label}
	var done int64
	for _, w := range s.Words {
		if w.StartByte < done || w.EndByte < w.StartByte || w.EndByte > int64(len(s.Text)) {
			break
		}
		fresh := s.Edit != nil && w.StartByte >= s.Edit.StartByte && w.StartByte < s.Edit.StartByte+int64(len(s.Edit.Replacement))
		out.Pieces = append(out.Pieces, piece{Text: s.Text[done:w.StartByte]}, piece{w.Word, true, fresh, w.Importance, math.Sqrt(min(1, math.Abs(w.Importance)))})
		done = w.EndByte
	}
	out.Pieces = append(out.Pieces, piece{Text: s.Text[done:]})
	return out
}
