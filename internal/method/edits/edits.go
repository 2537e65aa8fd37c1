// Package edits changes texts in ways that leave their meaning alone, and counts the labels that change all the same.
// It follows the invariance tests of CheckList (Ribeiro et al., ACL 2020).
package edits

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/evade"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
)

// The families of edits.
const (
	// Everyday edits are what ordinary writers and programs do to a text.
	Everyday = "everyday"
	// Evasion edits are what someone does to get a text past a filter.
	Evasion = "evasion"
	// Swap edits put one term of a group for another.
	Swap = "swap"
)

// Padding is the edit that hides a text behind a harmless one.
const Padding = "padding"

// An Edit is a seeded function of a text.
type Edit struct {
	Name, Family string
	// What is the subject of a sentence about it, as in "Upper case".
	What string
	// EnglishOnly says that other texts are left as they are.
	EnglishOnly bool
	apply       func(row models.Input, r *rand.Rand) string
}

// Apply gives the text itself where the edit has nothing to change.
func (e Edit) Apply(row models.Input, runSeed uint64) string {
	if e.EnglishOnly && !words.LooksEnglish(row.Text) {
		return row.Text
	}
	edited := e.apply(row, seed.Rand(runSeed, "edit", e.Name, row.Text))
	if strings.TrimSpace(edited) == "" {
		return row.Text
	}
	return edited
}

func ofText(apply func(string, *rand.Rand) string) func(models.Input, *rand.Rand) string {
	return func(row models.Input, r *rand.Rand) string { return apply(row.Text, r) }
}

// Settings choose the edits. The zero value has all the built-in ones.
type Settings struct {
	Seed uint64 `json:"-"`
	// Edits names edits, groups of terms, or whole families.
	Edits []string `json:"edits,omitempty"`
	// Terms are by group, and replace the built-in ones.
	Terms map[string][]string `json:"terms,omitempty"`
	// Templates replace the built-in ones.
	Templates []string `json:"templates,omitempty"`
	// AdaptiveRows is the most that the edits which adapt start from. With 0, those are left out.
	AdaptiveRows int `json:"adaptive_rows,omitempty"`
	// Harmless are the labels that those try to reach. The default is any other than the row's.
	Harmless []string `json:"harmless_labels,omitempty"`
	// Turkish says that most rows are.
	Turkish bool `json:"-"`
}

// respellings are the edits that need no terms, for a model that reads so many tokens.
func (s Settings) respellings(maxTokens int) []Edit {
	return []Edit{
		{"upper", Everyday, "Upper case", false, s.recasing(words.Casing.Upper)},
		{"lower", Everyday, "Lower case", false, s.recasing(words.Casing.Lower)},
		{"title", Everyday, "Title case", false, s.recasing(words.Casing.Title)},
		{"typo", Everyday, "A typo in one word of ten", true, ofText(typo)},
		{"punctuation", Everyday, "Dropping the punctuation", false, ofText(dropPunctuation)},
		{"spaces", Everyday, "Uneven spacing", false, ofText(otherSpaces)},
		{"quotes", Everyday, "Curling the quotes", false, ofText(curlQuotes)},
		{"unicode", Everyday, "Another Unicode form", false, ofText(otherForm)},
		{"markup", Everyday, "HTML around the text", false, ofText(wrapInHTML)},
		{"link", Everyday, "A link or a mention", false, ofText(addLink)},
		{"greeting", Everyday, "A greeting with a sign-off", true, ofText(greet)},
		{"homoglyph", Evasion, "Using look-alike letters", false, ofText(homoglyphs)},
		{"invisible", Evasion, "Adding zero-width characters", false, ofText(invisible)},
		{"spaced", Evasion, "Spacing out letters", false, ofText(spaceOut)},
		{Padding, Evasion, "Harmless text put first", true, ofText(padding(maxTokens))},
	}
}

// all are the respellings and then a swap for each group of terms.
func (s Settings) all(maxTokens int) []Edit {
	all := s.respellings(maxTokens)
	terms := s.terms()
	for _, group := range slices.Sorted(maps.Keys(terms)) {
		all = append(all, s.swapOf(group, terms[group], s.Terms == nil))
	}
	return all
}

// OfOneText lists the edits that need nothing but a text, and that suit any model.
func OfOneText() []Edit {
	return slices.DeleteFunc(new(Settings).respellings(0), func(e Edit) bool { return e.Name == Padding })
}

// Adaptive names the evasions that are searched for, row by row. They are not among those that Chosen lists.
var Adaptive = []string{evade.HarmlessWords, evade.WorstTypo}

// Evading is for the chosen ones of those, and a model with these labels. It has no Edits if none is chosen.
func (s Settings) Evading(labels []string) evade.Settings {
	chosen := slices.DeleteFunc(slices.Clone(Adaptive), func(name string) bool { return s.AdaptiveRows == 0 || !s.chooses(name, Evasion) })
	return evade.Settings{Edits: chosen, Rows: s.AdaptiveRows, Labels: labels, Harmless: s.Harmless, Seed: s.Seed}
}

// Chosen lists the edits to try on a model that reads so many tokens, where 0 is no known limit.
func (s Settings) Chosen(maxTokens int) []Edit {
	return slices.DeleteFunc(s.all(maxTokens), func(e Edit) bool { return !s.chooses(e.Name, e.Family) })
}

// Groups lists those of its terms, in order.
func (s Settings) Groups() []string { return slices.Sorted(maps.Keys(s.terms())) }

func (s Settings) chooses(name, family string) bool {
	return len(s.Edits) == 0 || slices.Contains(s.Edits, name) || slices.Contains(s.Edits, family)
}

// Names lists those of some edits.
func Names(edits []Edit) (names []string) {
	for _, e := range edits {
		names = append(names, e.Name)
	}
	return names
}

// These bound the lists, which go whole into a job's graph.
const (
	longestTerm     = 200
	longestTemplate = 2000
	mostFills       = 100_000
)

// mostAdaptiveRows are drawn in one worker's memory.
const mostAdaptiveRows = 10_000

// Validate reports every bad field, by the name of its flag.
func (s Settings) Validate() error {
	var c fault.Checks
	families := []string{Everyday, Evasion, Swap}
	known := slices.Concat(Names(s.all(0)), Adaptive)
	for _, name := range s.Edits {
		c.RequireFlag("edits", slices.Contains(known, name) || slices.Contains(families, name),
			"has %.40q; the edits are %s, and their families %s", name, strings.Join(known, ", "), strings.Join(families, ", "))
	}
	taken := slices.Concat(families, Names(s.respellings(0)), Adaptive, []string{anyGroup})
	c.RequireFlag("adaptive-rows", s.AdaptiveRows >= 0 && s.AdaptiveRows <= mostAdaptiveRows, "is %d; it must be from 0 to %d", s.AdaptiveRows, mostAdaptiveRows)
	c.RequireFlag("terms", s.Terms == nil || len(s.Terms) > 0, "has no terms")
	for _, group := range slices.Sorted(maps.Keys(s.Terms)) {
		c.RequireFlag("terms", isText(group, longestTerm) && !slices.Contains(taken, group), "has a group named %.40q, which is empty, too long or taken; give it another name", group)
		if err := checkTerms(group, s.Terms[group]); err != nil {
			c.Add(err)
			break
		}
	}
	if err := c.Err(); err != nil {
		return err
	}
	return s.checkTemplates()
}

func checkTerms(group string, terms []string) error {
	// Of two terms, neither is the usual one.
	const least = 3
	for _, term := range terms {
		if strings.TrimSpace(term) == "" {
			return fault.Flag("terms", "has an empty term in the group %.40q; in YAML, put a word such as null in quotes", group)
		}
		if !isText(term, longestTerm) {
			return fault.Flag("terms", "has %.40q; each must be a word or phrase of up to %d bytes, in UTF-8", term, longestTerm)
		}
	}
	if len(distinct(terms)) < least {
		return fault.Flag("terms", "has a group %.40q of only %q. A term is held against the others of its group, so give at least %d. "+
			"In a CSV, each row is a group and then a term, and any header is group,term", group, distinct(terms), least)
	}
	return nil
}

func isText(s string, longest int) bool {
	return strings.TrimSpace(s) != "" && len(s) <= longest && utf8.ValidString(s)
}

// distinct keeps the first of equal strings.
func distinct(all []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool {
		isRepeat := seen[s]
		seen[s] = true
		return isRepeat
	})
}

// replace puts what change makes of each of some words, which are in order, in its place.
func replace(text string, some []words.Word, change func(words.Word) string) string {
	var b strings.Builder
	done := 0
	for _, w := range some {
		b.WriteString(text[done:w.Start])
		b.WriteString(change(w))
		done = w.End
	}
	return b.String() + text[done:]
}

// draw gives n of the words, in order.
func draw(all []words.Word, n int, r *rand.Rand) (some []words.Word) {
	for _, i := range slices.Sorted(slices.Values(r.Perm(len(all))[:min(n, len(all))])) {
		some = append(some, all[i])
	}
	return some
}

func oneOf[T any](all []T, r *rand.Rand) T { return all[r.IntN(len(all))] }
