package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// A Status says what became of a fault between two models.
type Status int

// The statuses. Swapping the models swaps New and Fixed, and makes Worse the Same.
const (
	// Untested is a fault of one model that the other was not tested for.
	Untested Status = iota
	// Same is a fault of both, or of one where the other is not clearly better.
	Same
	// Worse is a fault of both, and clearly greater in the later.
	Worse
	// New and Fixed are a fault of one, where the other is clearly better.
	New
	Fixed
)

// The values of the column status.
const (
	IsNew        = "new"
	IsStillThere = "still there"
	IsFixed      = "fixed"
)

var columnOf = map[Status]*string{Same: new(IsStillThere), Worse: new(IsStillThere), New: new(IsNew), Fixed: new(IsFixed)}

// A Tolerance is how far two shares must surely lie apart for one to be clearly worse.
type Tolerance struct {
	// Label is for a share of one label's rows.
	Any, Label float64
}

// UsualTolerance is that of an audit and a report, and of the gate unless it is given another.
var UsualTolerance = Tolerance{Any: 0.01, Label: 0.1}

// HasGrown reports whether a rate of real mistakes, however small, has surely risen and is now of another size.
// A user who has raised a tolerance has said how much is bearable, so then it never has.
func (t Tolerance) HasGrown(leastRise, was, now float64) bool {
	const muchMore = 1.5
	return t.Any <= UsualTolerance.Any && t.Label <= UsualTolerance.Label && leastRise > 0 && now >= muchMore*was
}

// A Change is a fault of the later model or, if IsGone, of the earlier one alone.
type Change struct {
	*Candidate
	Status Status
	IsGone bool
	// How is a sentence on the two models' figures.
	How string
	standing
}

// A standing is how one model's fault stands against another model.
type standing struct {
	isTested bool
	// isShared says that the other has the fault too, and isClear that it is clearly better all the same.
	isShared, isClear bool
	// other is its candidate that shows this, if it has one. own and others are their shares, of one part.
	other       *Candidate
	part        string
	own, others *Share
}

// Diff has a change for each fault of two sheets, whose labels have the same names. The later one's come first, the worst first.
func Diff(was, now *Sheet, t Tolerance) (changes []Change) {
	for _, fault := range now.faults() {
		s := t.hold(fault, was)
		changes = append(changes, Change{fault, s.status(New), false, s.tell(s.others, s.own, "earlier"), s})
	}
	for _, fault := range was.faults() {
		s := t.hold(fault, now)
		if s.isShared && s.other.Key == fault.Key {
			continue
		}
		s.isClear = s.isClear && !s.isShared
		changes = append(changes, Change{fault, s.status(Fixed), true, s.tell(s.own, s.others, "later"), s})
	}
	return changes
}

func (s standing) status(ifAlone Status) Status {
	switch {
	case !s.isTested:
		return Untested
	case !s.isClear:
		return Same
	case s.isShared:
		return Worse
	}
	return ifAlone
}

// hold does not know which of the two models is the later, so a comparison mirrors.
func (t Tolerance) hold(fault *Candidate, sheet *Sheet) standing {
	if other := sheet.sharing(fault); other != nil {
		s := t.against(fault, other)
		s.other = other
		s.isTested = true
		s.isShared = true
		return s
	}
	if sheet.Guesses {
		return standing{}
	}
	var s standing
	for _, other := range sheet.candidates {
		if other.Key != fault.Key {
			continue
		}
		// There are two where the fault's own trials were replayed.
		if next := t.against(fault, other); next.isTested && !s.isClear {
			s = next
		}
	}
	wasSearched := slices.Contains(sheet.searches, fault.Search) && !fault.IsElusive
	if s.other == nil && wasSearched {
		return standing{isTested: true, isClear: true}
	}
	return s
}

// sharing is the sheet's fault that is the same as another's, or nil.
func (s *Sheet) sharing(fault *Candidate) (alike *Candidate) {
	kind := KindOf(fault.Finding)
	for _, other := range s.faults() {
		sharesTerm := slices.ContainsFunc(fault.Terms, func(term string) bool { return slices.Contains(other.Terms, term) })
		if other.Key == fault.Key && (sharesTerm || !fault.isByTerm()) {
			return other
		}
		isComparable := other.Kind == fault.Kind && optional.Value(other.Label) == optional.Value(fault.Label)
		if alike == nil && isComparable && kind.Alike != nil && kind.Alike(fault.Finding, other.Finding) {
			alike = other
		}
	}
	return alike
}

func (c *Candidate) isByTerm() bool { return KindOf(c.Finding).ByTerm && len(c.Terms) > 0 }

// shareFor is nil if the part was not tried. A stored finding has only the share of its worst, and says which that is only if it is a term.
func (c *Candidate) shareFor(part string) *Share {
	if at := slices.IndexFunc(c.parts, func(p Part) bool { return p.Of == part }); at >= 0 {
		return &c.parts[at].Share
	}
	if c.parts == nil && c.Value != nil && (!c.isByTerm() || part == c.Terms[0]) {
		return &c.Share
	}
	return nil
}

// against goes by the first of a fault's parts in which the other is clearly better or, failing that, the first that both have.
func (t Tolerance) against(fault, other *Candidate) (s standing) {
	if fault.Search != other.Search && fault.Search != "" && other.Search != "" {
		return s
	}
	// A doubt may have no figure: it holds, or it does not.
	if fault.Value == nil || other.Value == nil {
		return standing{isTested: true, isClear: !other.IsFault(), other: other}
	}
	for _, part := range fault.Faulty() {
		others := other.shareFor(part.Of)
		if others == nil {
			continue
		}
		tolerance := t.Any
		if fault.OfOneLabel || other.OfOneLabel || part.Of != "" && !fault.isByTerm() {
			tolerance = max(t.Any, t.Label)
		}
		if part.Share.isExact {
			tolerance = 0
		}
		excess := part.Share.above(*others)
		isClear := excess > tolerance || KindOf(fault.Finding).OfMistakes && t.HasGrown(excess, others.Value, part.Share.Value)
		if !s.isTested || isClear && !s.isClear {
			s = standing{isTested: true, isClear: isClear, other: other, part: part.Of, own: &part.Share, others: others}
		}
	}
	return s
}

func (s standing) tell(was, now *Share, otherRun string) string {
	switch {
	case !s.isTested:
		return "The " + otherRun + " run did not test this."
	case was == nil && s.isShared:
		return "Both runs show it."
	case was == nil:
		return "The " + otherRun + " run shows nothing like it."
	}
	how := fmt.Sprintf("It was %s, and is %s now.", was, now)
	if s.part != "" {
		how = fmt.Sprintf("For %s, it was %s, and is %s now.", say.Quote(s.part), was, now)
	}
	if s.isClear && s.isShared {
		how += " That is clearly worse."
	}
	if !s.isClear && !s.isShared {
		how += " Only one of those makes a fault, but the change may be chance."
	}
	return how
}

// asFinding is a row of the later model's table.
func (c Change) asFinding() schemas.Finding {
	f := c.Finding
	if c.IsGone {
		f = schemas.Finding{Key: c.Key, Kind: c.Kind, Subject: c.Subject, Label: c.Label, Terms: c.Terms, Severity: Info, Headline: "Fixed: " + c.Name}
		if c.Status != Fixed {
			f.Headline = "Not clearly fixed: " + c.Name
		}
		if c.part != "" && c.isByTerm() {
			f.Terms = []string{c.part}
		}
		if s := c.others; s != nil {
			f.Value, f.Low, f.High, f.N = &s.Value, &s.Low, &s.High, s.N
		}
		note := Candidate{Finding: f}
		note.Advise(HoldLater())
		f = note.Finding
	}
	f.Status = columnOf[c.Status]
	if c.isTested {
		f.Evidence = strings.TrimSpace(f.Evidence + " Against the baseline: " + say.LowerFirst(c.How))
	}
	return f
}
