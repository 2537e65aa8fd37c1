package suite

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/suggest"
)

// lists are by name. Their items go into gaps as they are written.
type lists map[string][]string

// A template alternates between plain text and the name of a gap, and starts and ends with text.
type template []string

// braces finds a doubled one, a gap, or one that is neither.
var braces = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]`)

// textGap stands for a case's own text, in a change.
const textGap = "text"

var errLoneBrace = errors.New("a brace has no partner; write {{ or }} for one that is part of the text")

// template reads a text whose gaps are among its names.
func (l lists) template(text string) (template, error) {
	t := template{""}
	done := 0
	for _, at := range braces.FindAllStringIndex(text, -1) {
		t[len(t)-1] += text[done:at[0]]
		done = at[1]
		found := text[at[0]:at[1]]
		if found == "{{" || found == "}}" {
			t[len(t)-1] += found[:1]
			continue
		}
		if len(found) == 1 {
			return nil, errLoneBrace
		}
		name := found[1 : len(found)-1]
		if l[name] == nil {
			return nil, fmt.Errorf("there is no list %.60q; write {{ and }} for braces that are part of the text%s", name, suggest.Ending(name, slices.Sorted(maps.Keys(l))))
		}
		t = append(t, name, "")
	}
	t[len(t)-1] += text[done:]
	return t, nil
}

// literally spells a text as a template.
var literally = strings.NewReplacer("{", "{{", "}", "}}").Replace

// gapsOf names those of some templates, each once.
func gapsOf(templates ...template) (names []string) {
	for _, t := range templates {
		for i := 1; i < len(t); i += 2 {
			if !slices.Contains(names, t[i]) {
				names = append(names, t[i])
			}
		}
	}
	return names
}

// A filling has an item for each gap.
type filling map[string]string

// fill gives up on a text once it is too long, and gives the start of it.
func (t template) fill(f filling) string {
	var b strings.Builder
	for i := 0; i < len(t) && b.Len() <= longestText; i++ {
		if i%2 == 0 {
			b.WriteString(t[i])
		} else {
			b.WriteString(f[t[i]])
		}
	}
	return b.String()
}

// count is the number of fillings of some gaps, as a float so that it cannot overflow.
func (l lists) count(gaps []string) float64 {
	n := 1.0
	for _, name := range gaps {
		n *= float64(len(l[name]))
	}
	return n
}

// fillings gives each, with the last gap changing fastest. One is good only until the next.
func (l lists) fillings(gaps []string) iter.Seq[filling] {
	return func(yield func(filling) bool) {
		f := filling{}
		for n := range int(l.count(gaps)) {
			for _, name := range slices.Backward(gaps) {
				f[name] = l[name][n%len(l[name])]
				n /= len(l[name])
			}
			if !yield(f) {
				return
			}
		}
	}
}
