package inspect

import (
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
)

// A Pouring is the content of another label's row, in an ordinary form and in a group's. A model that has learned the form tells them apart.
type Pouring struct {
	Context, Control, WithGroup string
}

// MostCalls is what the pourings of all the flagged groups can take.
const MostCalls = 1000

// pour inserts a term. For a form, it puts a row's content words into the skeletons of a member, and of any ordinary row.
func (s *search) pour(g *Group, ordinary []int, count int) (pourings []Pouring) {
	label, random := s.numberOf(g.Label), seed.Rand(0, "pour", g.Label, g.Term)
	for _, row := range ordinary {
		t := &s.texts[row]
		if len(pourings) == count || s.given[row] == label || len(s.Skeleton.content(t)) == 0 {
			continue
		}
		p := Pouring{Context: t.context, Control: t.body}
		if g.Form == nil {
			p.WithGroup = shortcuts.Insert(t.body, g.Term, random)
		} else {
			p.Control = s.Skeleton.fill(&s.texts[ordinary[random.IntN(len(ordinary))]], t)
			p.WithGroup = s.Skeleton.fill(&s.texts[g.Members[random.IntN(len(g.Members))]], t)
		}
		pourings = append(pourings, p)
	}
	return pourings
}

// fill puts one text's content words into another's blanks, in turn and each in its blank's case.
func (s skeleton) fill(form, with *text) string {
	content := s.content(with)
	var b strings.Builder
	var end int32
	for i, blank := range slices.DeleteFunc(s.content(form), func(p words.Piece) bool { return p.Shape == words.Numeric }) {
		b.WriteString(form.body[end:blank.Start])
		b.WriteString(words.Casing{}.Recase(with.spell(content[i%len(content)]), form.spell(blank)))
		end = blank.End
	}
	return b.String() + form.body[end:]
}
