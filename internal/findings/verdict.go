package findings

import (
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Doubt is the kind of finding that is about the audit itself. A high one makes the verdict suspect.
var Doubt = Declare(Kind{Name: "run", Stakes: "Until this is mended, the other figures may mislead."})

// EnoughRows can show that under a tenth of rows go wrong, for each of the things that an audit tries.
const EnoughRows = 100

// TooLittleData is the subject of a doubt, and the status of a verdict that has no other fault.
const TooLittleData = "too little data"

// A Report is a model's findings, the worst first, and what they come to.
type Report struct {
	Findings []schemas.Finding
	Verdict  Verdict
}

// A Verdict is what the findings come to, and what they rest on.
type Verdict struct {
	// Status is suspect, faults, too little data or clean.
	Status string `json:"status"`
	// Headline counts the faults.
	Headline string `json:"headline"`
	// Decision says whether to ship, and what to do first. Only --json has it, since with a baseline it is the gate's.
	Decision string `json:"decision,omitempty"`
	// Accuracy is a sentence, or empty without gold labels.
	Accuracy string `json:"accuracy"`
	// Figures are sentences on how the model does as it runs.
	Figures []string `json:"figures"`
	// Tested and Untested say what was looked for, and what was not.
	Tested   []string `json:"tested"`
	Untested []string `json:"not_tested"`
}

// Opening is what follows the headline.
func (v Verdict) Opening() []string {
	if len(v.Figures) == 0 && v.Accuracy != "" {
		return []string{v.Accuracy}
	}
	return v.Figures
}

// Rank makes findings of a sheet's faults and notes. Any changes since a baseline give them their statuses, and add the faults that are gone.
func Rank(s *Sheet, changes ...Change) Report {
	found := []schemas.Finding{}
	enter := func(f schemas.Finding) {
		if !slices.ContainsFunc(found, func(seen schemas.Finding) bool { return seen.Key == f.Key }) {
			found = append(found, f)
		}
	}
	var unknown []string
	for _, change := range changes {
		if change.IsGone && change.Status == Untested {
			unknown = append(unknown, change.Key)
		} else if !change.IsGone {
			enter(change.asFinding())
		}
	}
	for _, c := range s.faults() {
		enter(c.Finding)
	}
	for _, change := range changes {
		if change.IsGone && change.Status != Untested && !change.isShared {
			enter(change.asFinding())
		}
	}
	for _, c := range s.candidates {
		if c.IsNotable {
			enter(c.Finding)
		}
	}

	slices.SortStableFunc(found, WorstFirst)
	s.link(found)
	slices.SortStableFunc(found, WorstFirst)
	for i := range found {
		found[i].Rank = int64(i + 1)
		found[i].Model = s.Model
		found[i].ModelDigest = s.ModelDigest
	}
	v := Verdict{Accuracy: s.Accuracy, Figures: s.Figures, Tested: s.tested, Untested: slices.Clone(s.untested)}
	if len(unknown) > 0 {
		v.Untested = append(v.Untested, fmt.Sprintf("What became of the baseline's %s.", say.Series(unknown, 8)))
	}
	v.Status, v.Headline = conclude(found)
	v.Decision = s.Decide(found)
	if _, faults := CountFaults(found); v.Status == "faults" && len(Groups(found[:faults])) < faults {
		v.Headline += fmt.Sprintf(" They have %s.", say.Count(len(Groups(found[:faults])), "cause"))
	}
	return Report{found, v}
}

// CountFaults is as in "1 high and 2 low", with their sum.
func CountFaults(found []schemas.Finding) (told string, faults int) {
	bySeverity := map[string]int{}
	for _, f := range found {
		bySeverity[f.Severity]++
	}
	var counts []string
	for _, severity := range []string{High, Medium, Low} {
		if n := bySeverity[severity]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", severity))
			faults += n
		}
	}
	return say.Series(counts, len(counts)), faults
}

// conclude takes the worst first.
func conclude(found []schemas.Finding) (status, headline string) {
	told, faults := CountFaults(found)
	isSmall := slices.ContainsFunc(found, func(f schemas.Finding) bool { return f.Key == Doubt.Key(TooLittleData, "") && IsFault(f) })
	switch {
	case faults == 0:
		return "clean", "Clean: nothing that was tested shows a fault."
	case found[0].Kind == Doubt.Name && found[0].Severity == High:
		return "suspect", "The run itself is suspect, so mend that first: " + say.LowerFirst(found[0].Headline) + "."
	case isSmall && faults == 1:
		return TooLittleData, "There is too little data to rule out faults."
	case isSmall:
		return "faults", fmt.Sprintf("%s: %s. There is too little data to rule out more.", say.Count(faults, "fault"), told)
	}
	return "faults", fmt.Sprintf("%s: %s.", say.Count(faults, "fault"), told)
}

// Scope gives the sentences on what was tested so far, and what was not.
func (s *Sheet) Scope() (tested, untested []string) { return s.tested, s.untested }
