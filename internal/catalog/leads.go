package catalog

import (
	"fmt"
	"math"
	"strings"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/edits"
	search "github.com/drivel-go/drivel/internal/method/mistakes"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// These have a subject for each word, phrase or group of like rows. A trial is clear if it has its whole text.
var (
	// leads has all its rows among those that were searched. The subject with no name has every one of those.
	leads = evidence.Declare(evidence.Test{Name: "leads"})
	// confirmed has those of them that did not bring it up, if they too have more mistakes than is usual.
	confirmed = evidence.Declare(evidence.Test{
		Name:    "confirmed leads",
		IsClear: func(t *evidence.Trial) bool { return t.RowIndex != nil },
		Shows:   func(a evidence.Answers) bool { return a.IsMistake() && a.Clear }, Examples: 3, OfEachOutcome: true,
	})
)

// How a lead's subject starts.
const (
	ofWord  = "word="
	ofGroup = "rows like "
)

func searchMistakes(drawn []evidence.Ticket, labels []string, runSettings map[string]any, to *evidence.Set) {
	var rows []search.Row
	var tickets []evidence.Ticket
	isSeen := map[uint64]bool{}
	keys := make([]uint64, len(drawn))
	pool.Loop(len(drawn), func(i int) { keys[i] = words.RowKey("", drawn[i].Text) })
	for i, t := range drawn {
		// A copy in the other half would confirm its own lead.
		if isSeen[keys[i]] {
			continue
		}
		isSeen[keys[i]] = true
		row := search.Row{Text: t.Text, IsWrong: t.Predicted != *t.Label && t.Predicted != schemas.Abstained}
		if len(labels) <= fewLabels {
			row.Stratum = *t.Label
		}
		rows = append(rows, row)
		tickets = append(tickets, t)
		to.Add(&evidence.Trial{Key: leads.Of(""), Weight: t.Weight, Case: t.Case})
	}
	add := func(key evidence.Key, places []int32) {
		for _, at := range places {
			to.Add(&evidence.Trial{Key: key, Weight: tickets[at].Weight, Case: tickets[at].Case})
		}
	}
	settings := edits.Settings{Terms: settingsAs[edits.Settings](runSettings).Terms}
	var terms []string
	for _, group := range settings.Groups() {
		terms = append(terms, settings.TermsOf(group)...)
	}
	for _, l := range search.Find(rows, terms) {
		subject := ofWord + l.Words[0]
		if l.IsGroup {
			subject = ofGroup + strings.Join(l.Words, ", ")
		}
		if to.Of(leads.Of(subject)) == nil {
			add(leads.Of(subject), l.Rows)
			add(confirmed.Of(subject), l.Unseen)
		}
	}
}

// findLeads holds each against the other rows that were searched. Only one that is confirmed can be a fault.
func (m mistakes) findLeads() {
	searched := m.Evidence.Of(leads.Of(""))
	n := searched.Where(evidence.Any).N
	if n < findings.EnoughRows {
		return
	}
	m.all = searched.By(m.inScope)
	m.byGold = map[string]evidence.Count{}
	for _, label := range m.gold {
		m.byGold[label] = searched.By(ofGold(label))
	}
	// Other rows fall into other groups.
	name := fmt.Sprint("mistakes in ", n, " rows")
	if m.SelectedRows < m.InputRows {
		name += " drawn with the seed " + m.Setting("seed")
	}
	m.sheet.Searched(name)
	// Thousands were looked at, but rows that the search did not see bear this one out.
	const among = 100
	for _, subject := range m.Evidence.Subjects(leads)[1:] {
		term, isWord := strings.CutPrefix(subject, ofWord)
		what, terms := "rows that say "+say.Quote(term), []string{term}
		if !isWord {
			terms = strings.Split(strings.TrimPrefix(subject, ofGroup), ", ")
			what = "rows with words like " + say.Series(say.Quotes(terms), len(terms))
		}
		c := m.addRows(subject, what, leads.Of(subject), among)
		c.Search = name
		c.Terms = terms
		for _, term := range terms {
			c.Causes = append(c.Causes, wordCause(term))
		}
		unseen := m.Evidence.Of(confirmed.Of(subject))
		if unseen == nil {
			c.Severity = findings.Info
			continue
		}
		count := unseen.By(c.Rule)
		c.IsNotable = count.Wrong.N > 0
		c.Examples = evidence.ExamplesOf(c.Rule, unseen)
		if count.Tried.N < c.N {
			c.Evidence += fmt.Sprintf(" Of %s that did not bring it up, %d are wrong.", say.Count(count.Tried.N, "such row"), count.Wrong.N)
		}
		m.explainLabels(c, m.Evidence.Of(leads.Of(subject)))
	}
	m.sheet.Tested("Words, phrases and groups of like rows that go with mistakes, in %s. Each is found in one half of them, and confirmed in the other.", say.Count(n, "different text"))
}

// explainLabels puts a lead or a slice above the weak labels whose mistakes are mostly among its rows, if there are several. One topic is then one fault.
func (m mistakes) explainLabels(lead *findings.Candidate, rows *evidence.Counter) {
	var weak []*findings.Candidate
	var names []string
	for _, label := range m.gold {
		c := m.sheet.Find(Accuracy.Key("label", label))
		if c != nil && c.IsFault() && 2*rows.By(ofGold(label)).Wrong.N > m.byGold[label].Wrong.N {
			weak = append(weak, c)
			names = append(names, label)
		}
	}
	if len(weak) < 2 || len(m.gold) <= fewLabels || !lead.IsFault() {
		return
	}
	lead.Evidence += fmt.Sprintf(" They hold most of the mistakes in %s.", say.Series(say.Quotes(names), 3))
	for i, c := range weak {
		lead.Causes = append(lead.Causes, labelCause(names[i]))
		if findings.WorstFirst(c.Finding, lead.Finding) <= 0 {
			lead.Severity, lead.Harm = c.Severity, math.Nextafter(c.Harm, 1)
		}
	}
}

// wordCause is that of any fault which lies in one word.
func wordCause(word string) string { return "word " + words.TermName(word) }
