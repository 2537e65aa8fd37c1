// Package findings ranks what is wrong with a model, and says what has changed between two. It reads no file, and knows no job.
//
// Each job enters all that it tested on a Sheet, as candidates. Rank makes findings of those that do harm.
// Diff holds one sheet against another, and is the only place that calls a fault new, worse or fixed.
package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// A Kind is the first part of a finding's key.
type Kind struct {
	Name string
	// Stakes say why it matters, to a reader who has never trained a model.
	Stakes string
	// Captions, if set, name an example before and after its edit.
	Captions func(schemas.Finding) (before, after string)
	// ByTerm says that a finding's Terms are its faulty parts, and that two faults with none in common are not the same.
	ByTerm bool
	// OfMistakes says that its shares are of real mistakes, which are held to their size.
	OfMistakes bool
	// IsOfCases says that the gate holds each of a finding's cases, and so not the finding.
	IsOfCases bool
	// Alike, if set, reports whether two faults with one label are the same although their subjects differ.
	Alike func(a, b schemas.Finding) bool
}

var kinds = map[string]*Kind{}

// Declare enters a kind.
func Declare(k Kind) *Kind {
	kinds[k.Name] = &k
	return &k
}

// KindOf is a finding's, or a bare one if this release does not know it.
func KindOf(f schemas.Finding) *Kind { return cmp.Or(kinds[f.Kind], &Kind{Name: f.Kind}) }

var keyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", "\n", "%0A", "\r", "%0D", "\t", "%09")

// Key is that of a finding of this kind. The label may be empty.
func (k *Kind) Key(subject, label string) string {
	key := k.Name + ":" + keyEscapes.Replace(subject)
	if label != "" {
		key += ":" + keyEscapes.Replace(label)
	}
	return key
}

// IsKey reports whether a text has the form of a finding's key.
func IsKey(text string) bool {
	kind, subject, _ := strings.Cut(text, ":")
	return kinds[kind] != nil && subject != ""
}

// A Sheet is all that has been tested of one model.
type Sheet struct {
	Commands
	Model, ModelDigest string
	// Accuracy is a sentence, or empty without gold labels. Figures are all that open the verdict, and may have that among them.
	Accuracy string
	Figures  []string
	// Guesses says that the model only guesses, and so lacks the faults of one that reads.
	Guesses bool

	candidates        []*Candidate
	tested, untested  []string
	covered, searches []string
}

// Tested says, for the verdict, what was.
func (s *Sheet) Tested(format string, args ...any) {
	s.tested = append(s.tested, fmt.Sprintf(format, args...))
}

// Untested says what was not.
func (s *Sheet) Untested(format string, args ...any) {
	s.untested = append(s.untested, fmt.Sprintf(format, args...))
}

// Cover names jobs, edits or inputs that were tried, and that another audit might go without.
func (s *Sheet) Cover(names ...string) { s.covered = append(s.covered, names...) }

// Searched enters a search, whatever it came up with.
func (s *Sheet) Searched(name string) { s.searches = append(s.searches, name) }

// Lacks gives those of some names that it does not cover.
func (s *Sheet) Lacks(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(s.covered, name) })
}

// Covered lists the names.
func (s *Sheet) Covered() []string { return s.covered }

// A Candidate is something that was tested. It is a finding if it is a fault, or notable.
type Candidate struct {
	schemas.Finding
	// Name is what a sentence calls it, as in "the weak label “spam”".
	Name      string
	IsNotable bool
	// Search names the one that came up with it, if any did. Its share is held only against that of the same search.
	// A sheet that made that search and lacks it is free of it, unless it IsElusive.
	Search    string
	IsElusive bool
	// OfOneLabel says that its share is of one label's rows, and so has that Tolerance.
	OfOneLabel bool
	// Causes name what may lie behind it. Faults that share one are shown together.
	Causes []string

	// Part is the one whose figures it has. parts are all that were tried, and faulty those that make a fault, with that one first.
	Part
	parts, faulty []Part
}

// A Part is some of a candidate's trials: those of one label or one term or, if it has no Of, all of them.
type Part struct {
	Of      string
	Trials  evidence.Key
	Rule    evidence.Rule
	Grading Grading
	// IsFitted says that its edits were fitted to the model, so that they would show little of another.
	IsFitted bool

	// Counted and Share are filled in when it is counted.
	Counted evidence.Count
	Share   Share
}

// NewCandidate has no figures yet, and is on no sheet.
func NewCandidate(kind *Kind, subject, label, name string) *Candidate {
	f := schemas.Finding{Key: kind.Key(subject, label), Kind: kind.Name, Subject: subject, Label: optional.OrNull(label), Severity: Info}
	return &Candidate{Finding: f, Name: name}
}

// Add enters a candidate, in place of any with its key.
func (s *Sheet) Add(kind *Kind, subject, label, name string) *Candidate {
	c := NewCandidate(kind, subject, label, name)
	s.candidates = append(slices.DeleteFunc(s.candidates, func(old *Candidate) bool { return old.Key == c.Key }), c)
	return c
}

// Find is nil if nothing with that key was tested.
func (s *Sheet) Find(key string) *Candidate {
	for _, c := range s.candidates {
		if c.Key == key {
			return c
		}
	}
	return nil
}

// Count gives a candidate the figures, severity and examples of some trials.
func (c *Candidate) Count(all *evidence.Set, trials evidence.Key, rule evidence.Rule, g Grading) evidence.Count {
	c.CountWorst(all, Part{Trials: trials, Rule: rule, Grading: g})
	return c.Counted
}

// CountWorst gives it those of the worst of its parts. The part that has all the trials stands for any that is no more severe.
func (c *Candidate) CountWorst(all *evidence.Set, parts ...Part) {
	// Most parts may have the same count, and an exact interval is slow to find.
	known := map[evidence.Count]Share{}
	for i := range parts {
		p := &parts[i]
		p.Counted = all.Of(p.Trials).By(p.Rule)
		if _, isKnown := known[p.Counted]; !isKnown {
			known[p.Counted] = ShareOf(p.Counted, p.Grading.Among)
		}
		p.Share = known[p.Counted]
	}
	weight := func(p Part) float64 {
		if p.Of == "" {
			return math.Inf(1)
		}
		return p.Grading.excess(p.Share)
	}
	slices.SortStableFunc(parts, func(x, y Part) int {
		return cmp.Or(cmp.Compare(rankOf(x.severity()), rankOf(y.severity())), cmp.Compare(weight(y), weight(x)))
	})
	worst := parts[0]
	c.Measure(worst.Share, worst.Grading)
	c.Part = worst
	c.Examples = evidence.ExamplesOf(worst.Rule, all.Of(worst.Trials))
	c.parts = slices.DeleteFunc(parts, func(p Part) bool { return p.Share.N == 0 })
	c.faulty = slices.DeleteFunc(slices.Clone(c.parts), func(p Part) bool { return p.Of != worst.Of && p.severity() == Info })
}

func (p Part) severity() string { return p.Grading.SeverityOf(p.Share) }

// Faulty gives the worst part, and then any other that is a fault.
func (c *Candidate) Faulty() []Part {
	if len(c.faulty) == 0 {
		return []Part{c.Part}
	}
	return c.faulty
}

// Measure gives it figures and a severity. No trials are replayed for a share that is only measured.
func (c *Candidate) Measure(s Share, g Grading) {
	c.Part = Part{Share: s, Grading: g}
	c.Value = &s.Value
	c.Low = &s.Low
	c.High = &s.High
	c.N = s.N
	c.Harm = g.harmOf(s)
	c.Severity = g.SeverityOf(s)
}

// Advise takes a sentence that leads up to a command.
func (c *Candidate) Advise(advice, command string) {
	c.Advice = advice + " " + command
	c.Command = command
}

// IsFault reports whether it is more than information.
func (c *Candidate) IsFault() bool { return IsFault(c.Finding) }

// faults has the worst first, and each key once.
func (s *Sheet) faults() (faults []*Candidate) {
	isTaken := map[string]bool{}
	for _, c := range s.candidates {
		if c.IsFault() && !isTaken[c.Key] {
			isTaken[c.Key] = true
			faults = append(faults, c)
		}
	}
	slices.SortStableFunc(faults, func(x, y *Candidate) int { return WorstFirst(x.Finding, y.Finding) })
	return faults
}

// Renamed is a copy with another model's names for its labels. A label that has none keeps its own.
func (s *Sheet) Renamed(names map[string]string) *Sheet {
	renamed := *s
	renamed.candidates = nil
	for _, c := range s.candidates {
		own := *c
		if label := names[optional.Value(c.Label)]; label != "" {
			own.Label = &label
			own.Key = KindOf(c.Finding).Key(c.Subject, label)
		}
		if !KindOf(c.Finding).ByTerm || c.Label == nil {
			own.parts = renameParts(c.parts, names)
			own.faulty = renameParts(c.faulty, names)
		}
		renamed.candidates = append(renamed.candidates, &own)
	}
	return &renamed
}

func renameParts(parts []Part, names map[string]string) []Part {
	parts = slices.Clone(parts)
	for i, p := range parts {
		parts[i].Of = cmp.Or(names[p.Of], p.Of)
	}
	return parts
}

// Counts are as in "3 of 40 rows (2–20%)". They say so where weights make the share another.
func (p Part) Counts() string {
	counts := fmt.Sprintf("%s of %s", humanize.Comma(p.Counted.Wrong.N), say.Count(p.Share.N, "row"))
	if math.Abs(float64(p.Counted.Wrong.N)/float64(max(1, p.Share.N))-p.Share.Value) < 0.01 {
		return fmt.Sprintf("%s (%s)", counts, p.Share.Interval())
	}
	return fmt.Sprintf("%s, or %s once the sample is weighted back", counts, p.Share)
}
