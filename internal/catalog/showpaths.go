package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// A page has mostPaths, and none whose few words lie among much else.
const mostPaths, mostPathBytes = 12, 1000

func listPaths(r *Facts) (Listing, error) {
	l := Listing{
		Title: "Attribution paths", Columns: []string{"Text", "Label", "Edits"}, Names: 2,
		Note: "Each text is made into rubbish an edit at a time, with the newest outlined. A word in blue speaks for the label, and one in orange against it. " +
			"Shades and bars go by log-odds, against the path's largest.",
	}
	var paths [][]schemas.Step
	err := scan(r, Paths, func(s *schemas.Step) {
		switch last := len(paths) - 1; {
		case s.Step == 0 && len(paths) < mostPaths && len(s.Text) <= mostPathBytes:
			paths = append(paths, []schemas.Step{*s})
		case s.Step == 0:
			l.Unlisted++
		case last >= 0 && paths[last][0].RowIndex == s.RowIndex:
			paths[last] = append(paths[last], *s)
		}
	})
	// The first should be long enough to show something, and short enough to read.
	odd := func(path []schemas.Step) float64 { return math.Abs(float64(len(path) - 7)) }
	slices.SortStableFunc(paths, func(a, b []schemas.Step) int { return cmp.Compare(odd(a), odd(b)) })
	for _, path := range paths {
		row := Listed{Cells: []string{path[0].Text, path[0].Label, fmt.Sprint(len(path) - 1)}, Labels: []string{path[0].Label}, Path: stagesOf(path)}
		if context := path[0].Context; context != nil {
			row.Caption = fmt.Sprintf("In answer to: %.360s", *context)
		}
		l.Rows = append(l.Rows, row)
	}
	return l, err
}

// stagesOf goes by log-odds, in which a path that stays near 99.9% moves as plainly as any.
func stagesOf(path []schemas.Step) (stages []Stage) {
	var surest, heaviest float64
	for _, s := range path {
		surest = max(surest, math.Abs(leadOf(s)))
		for _, w := range s.Words {
			heaviest = max(heaviest, math.Abs(weightOf(s, w)))
		}
	}
	for _, s := range path {
		stage := Stage{Answer: say.FinePercent(s.Confidence), Strength: math.Abs(leadOf(s)) / cmp.Or(surest, 1), IsLost: s.Predicted != s.Label}
		if s.Score != nil {
			stage.Answer = Brief("score", s.Score)
		} else if s.Confidence > 0.999 {
			stage.Answer = fmt.Sprintf("%.3f%%", min(99.999, 100*s.Confidence))
		}
		var done int64
		for _, w := range s.Words {
			if w.StartByte < done || w.EndByte < w.StartByte || w.EndByte > int64(len(s.Text)) {
				break
			}
			isNew := s.Edit != nil && w.StartByte >= s.Edit.StartByte && w.StartByte < s.Edit.StartByte+int64(len(s.Edit.Replacement))
			stage.Pieces = append(stage.Pieces, Piece{Text: s.Text[done:w.StartByte]}, Piece{w.Word, isNew, weightOf(s, w) / cmp.Or(heaviest, 1)})
			done = w.EndByte
		}
		stage.Pieces = append(stage.Pieces, Piece{Text: s.Text[done:]})
		stages = append(stages, stage)
	}
	return stages
}

func logOdds(p float64) float64 {
	const least = 1e-9
	return fmath.Log(max(p, least) / max(1-p, least))
}

// leadOf is close to the log-odds of a sure answer, and is never negative for a probability.
func leadOf(s schemas.Step) float64 {
	if s.Score != nil {
		return *s.Score
	}
	return fmath.Log(1 / max(1-s.Confidence, 1e-9))
}

func weightOf(s schemas.Step, w schemas.Attribution) float64 {
	if s.Score != nil {
		return w.Importance
	}
	return logOdds(s.Confidence) - logOdds(s.Confidence-w.Importance)
}
