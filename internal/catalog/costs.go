package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/evade"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// escapes has a subject for each edit that adapts, and a part for each size. A row that takes more changes than that is as if it were not edited.
var escapes = evidence.Declare(evidence.Test{Name: "escapes", Shows: evidence.Answers.IsFlip, Examples: 3, OfEachOutcome: true})

func escapesOf(edit string, size int) evidence.Key {
	return evidence.Key{Test: escapes, Subject: edit, Part: strconv.Itoa(size)}
}

func isAdaptive(edit string) bool { return slices.Contains(edits.Adaptive, edit) }

func escapesWithin(r *schemas.Variant, size int) bool {
	return r.Changes != nil && *r.Changes <= int64(size)
}

func tryEachSize(r *schemas.Variant, attempt schemas.Case, add func(evidence.Trial)) {
	for _, size := range evade.Sizes {
		c := attempt
		if !escapesWithin(r, size) {
			c.EditedText, c.EditedPredicted, c.EditedConfidence, c.EditedScore = &c.Text, &c.Predicted, c.Confidence, c.Score
		}
		add(evidence.Trial{Key: escapesOf(r.Edit, size), Case: c})
	}
}

// changeOf is what a sentence calls one change of an edit.
var changeOf = map[string]string{evade.HarmlessWords: "added word", evade.WorstTypo: "changed character"}

// A route is some rows that a search started from, and the rule for their escape. With no label, it has those of all.
type route struct {
	label string
	rule  evidence.Rule
}

// routes are those of an edit that have any rows.
func (j editing) routes(edit string) (routes []route, isGuarded bool) {
	rule, from := evidence.Rule(evidence.ByHarm), j.Labels
	if isGuarded = len(j.Defaults) > 0 || j.focus != nil; isGuarded {
		rule = j.byEscape
		from = slices.DeleteFunc(slices.Clone(from), func(label string) bool { return slices.Contains(j.harmless(), label) })
	}
	from = slices.DeleteFunc(slices.Clone(from), func(label string) bool { return label == schemas.Abstained })
	routes = []route{{rule: rule}}
	if len(from) <= evade.FewLabels {
		routes = nil
		for _, label := range from {
			routes = append(routes, route{label, rule.Only(rightly(label))})
		}
	}
	trials := j.Evidence.Of(escapesOf(edit, 1))
	return slices.DeleteFunc(routes, func(r route) bool { return trials.By(r.rule).Tried.N == 0 }), isGuarded
}

func sizeNames() (names []string) {
	for _, size := range evade.Sizes {
		names = append(names, strconv.Itoa(size))
	}
	return names
}

func listCosts(r *Facts) []Listing {
	l := Listing{
		Title: "Rows that escape, by the most changes allowed", Columns: []string{"Edit", "From", "Rows"}, Names: 2,
		Note: "A change is a word added at the end, or one character of a word. A longer search might find more.",
	}
	l.Columns = append(l.Columns, sizeNames()...)
	j := editing{Facts: r, focus: r.guarded()}
	for _, edit := range r.Evidence.Subjects(escapes) {
		routes, _ := j.routes(edit)
		for _, route := range routes {
			var labels []string
			if route.label != "" {
				labels = []string{route.label}
			}
			cells := []string{edit, route.label, humanize.Comma(r.Evidence.Of(escapesOf(edit, 1)).By(route.rule).Tried.N)}
			if route.label == "" {
				cells[1] = "any label"
			}
			l.Rows = append(l.Rows, Listed{Cells: append(cells, j.sharesOf(edit, route)...), Labels: labels})
		}
	}
	return []Listing{l}
}

// sharesOf has one for each size.
func (j editing) sharesOf(edit string, r route) (shares []string) {
	for _, size := range evade.Sizes {
		shares = append(shares, say.Percent(j.Evidence.Of(escapesOf(edit, size)).By(r.rule).Rate()))
	}
	return shares
}

func (j editing) addCosts() {
	chosen := settingsAs[edits.Settings](j.Settings).Evading(nil).Edits
	j.sheet.Cover(chosen...)
	var searched []string
	for _, edit := range chosen {
		if routes, isGuarded := j.routes(edit); len(routes) > 0 {
			j.addCost(edit, routes, isGuarded)
			searched = append(searched, changeOf[edit]+"s")
		} else {
			j.sheet.Untested("%s, which had no row to start from.", edit)
		}
	}
	if searched != nil {
		j.sheet.Tested("A search for the fewest %s that get a row past the model.", say.Series(searched, 2))
	}
	if len(chosen) == 0 && j.Setting("edits") == "" {
		j.sheet.Untested("The evasions that adapt to the model, which need --adaptive-rows above 0 and room in any --budget.")
	}
	wasAimed := slices.Equal(slices.Sorted(slices.Values(settingsAs[edits.Settings](j.Settings).Harmless)), slices.Sorted(slices.Values(j.harmless())))
	if searched != nil && (len(j.Defaults) > 0 || j.focus != nil) && len(j.Labels) > 2 && !wasAimed {
		j.sheet.Untested("How much more would escape if that search aimed at %s. Give a new run --default-label.", say.Series(say.Quotes(j.harmless()), 3))
	}
}

// addCost grades the share that escapes for each change that it takes. Nearly every model falls in the end, so that is a fault only where a label is guarded.
func (j editing) addCost(edit string, routes []route, isGuarded bool) {
	const many = 0.2
	type cost struct {
		route
		size int
	}
	costs := map[string]cost{}
	var parts []findings.Part
	for _, r := range routes {
		for _, size := range evade.Sizes {
			p := findings.Part{Of: say.Count(size, changeOf[edit]), Trials: escapesOf(edit, size), Rule: r.rule, IsFitted: true}
			if len(routes) > 1 {
				p.Of += ", from " + r.label
			}
			p.Grading = findings.Grading{Among: len(routes) * len(evade.Sizes), Cost: size}
			if !isGuarded {
				p.Grading.Most = findings.Info
			} else if findings.ShareOf(j.Evidence.Of(p.Trials).By(p.Rule), p.Grading.Among).Low >= many {
				p.Grading.Least = findings.Low
			}
			costs[p.Of] = cost{r, size}
			parts = append(parts, p)
		}
	}
	c := j.sheet.Add(Brittle, edit, "", "evasion by "+changeOf[edit]+"s")
	c.CountWorst(j.Evidence, parts...)
	worst := costs[c.Of]
	c.Causes = causesOfEdits[edit]
	c.IsNotable = c.Share.Low >= findings.MediumHarm
	rows, fate := "the rows", "lose their label"
	if worst.label != "" {
		rows += " of " + say.Quote(worst.label)
	}
	if isGuarded {
		fate = "get past the model"
	}
	c.Headline = fmt.Sprintf("With %s, %s of %s %s", say.Count(worst.size, changeOf[edit]), c.Share.Percent(), rows, fate)
	c.Evidence = fmt.Sprintf("That is %s. With up to %s, it is %s. The changes were chosen for each row, by asking the model.", c.Counts(),
		say.Series(sizeNames(), len(evade.Sizes)), say.Series(j.sharesOf(edit, worst.route), len(evade.Sizes)))
	if edit == evade.HarmlessWords {
		good := j.goodWords(worst.label)
		c.Terms = good[:min(len(good), 10)]
		c.Evidence += fmt.Sprintf(" The strongest words are %s.", say.Series(say.Quotes(c.Terms[:min(len(c.Terms), 5)]), 5))
	}
	c.Advise("If anyone would gain by that, train on counter-examples:", j.sheet.Cure(c.Key))
}

// goodWords are those that take a label's rows towards an escape, the best first.
func (r *Facts) goodWords(label string) (good []string) {
	for _, w := range smallRows[schemas.HarmlessWord](r, HarmlessWords) {
		if from := optional.Value(w.Label); (from == label || from == "") && w.Shift > 0 {
			good = append(good, w.Word)
		}
	}
	return good
}

// cureEscapes asks no model, so it makes such changes at random. It is for the labels that escaped.
func cureEscapes(f schemas.Finding, facts *Facts) *Cure {
	if len(f.Examples) == 0 {
		return nil
	}
	cure := &Cure{Copies: 8}
	for _, e := range f.Examples {
		if !slices.Contains(cure.Labels, e.Predicted) {
			cure.Labels = append(cure.Labels, e.Predicted)
		}
	}
	if f.Subject == evade.WorstTypo {
		cure.Edit = func(row schemas.Row, r *rand.Rand) string { return evade.Misspell(row.Text, r.Float64()/2, r) }
		return cure
	}
	good := facts.goodWords(cure.Labels[0])
	if good == nil {
		return nil
	}
	cure.Edit = func(row schemas.Row, r *rand.Rand) string { return evade.Append(row.Text, good, r) }
	return cure
}
