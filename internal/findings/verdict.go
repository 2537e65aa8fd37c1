package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// enoughRows can show that under a tenth of rows go wrong, for each of the things that an audit tries.
const enoughRows = 100

const (
	tooLittleData     = "too little data"
	labelOrderSubject = "label order"
	errorsSubject     = "errors"
	unjudgedSubject   = "unjudged"
	// Unsteady is the subject of a model that wavers as much as any edit moves it.
	Unsteady = "unsteady"
)

// RunKey is that of a doubt about the audit itself.
func RunKey(subject string) string { return keyOf(Run, subject, "") }

// IsOfHealth reports whether a finding only repeats what package review says of the runs.
func IsOfHealth(f schemas.Finding) bool {
	return f.Kind == Run && slices.Contains([]string{errorsSubject, unjudgedSubject, Unsteady}, f.Subject)
}

func (a *analysis) tested(format string, args ...any) {
	a.verdict.Tested = append(a.verdict.Tested, fmt.Sprintf(format, args...))
}

func (a *analysis) untested(format string, args ...any) {
	a.verdict.Untested = append(a.verdict.Untested, fmt.Sprintf(format, args...))
}

func (a *analysis) listSkipped() {
	audit := a.set[0].Audit
	if audit == nil {
		a.untested("Anything but what drivel %s tests. An audit runs all five jobs.", a.set[0].Command)
		return
	}
	for _, kind := range catalog.AuditParts() {
		if a.set.Of(kind) == nil {
			a.untested("%s: %s.", kind.Title, cmp.Or(audit.Skipped[kind.Name], "this audit has no such run"))
		}
	}
}

// suspectRuns finds what makes the other findings doubtful.
func (a *analysis) suspectRuns() {
	r := a.set.Main()
	if r.HasSeveralModels() {
		return
	}
	if r.SuggestedLabelMap != "" {
		c := a.doubt(labelOrderSubject, High)
		c.Headline = "The gold labels seem to be in another order than the model's"
		c.Evidence = fmt.Sprintf("Accuracy on %s is only %s, and far higher with the labels renamed. Every figure that uses gold labels rests on the wrong ones.",
			r.DataName(), percent(*r.Metric("accuracy", "").Value))
		c.advise("If that is so, start again with:", beside(a.again("audit").With("--label-map="+r.SuggestedLabelMap), "relabelled"))
	}
	a.suspectErrors()
	a.suspectUnjudged()
	if how := a.set.Unsteadiness(); how != "" {
		c := a.doubt(Unsteady, High)
		c.Headline = how
		c.Evidence = "So an edit need not be the cause of a changed label. The model may add noise, as dropout does, or give a batch's answers in another order."
		c.advise(a.retest("Make it give one text the same answer each time."))
	}
	a.suspectSize()
}

// firstThat gives the main run if something is true of it, or else any other of which it is, or nil.
func (a *analysis) firstThat(holds func(*review.Run) bool) *review.Run {
	for _, r := range append(review.Set{a.set.Main()}, a.set...) {
		if holds(r) {
			return r
		}
	}
	return nil
}

// ofRun says where some rows are, unless they are the main run's.
func (a *analysis) ofRun(r *review.Run) string {
	if r == a.set.Main() {
		return ""
	}
	return " in " + r.Command
}

func (a *analysis) suspectErrors() {
	r := a.firstThat(func(r *review.Run) bool {
		rate, _ := r.Errors()
		return rate > review.MostErrorRate
	})
	if r == nil {
		if rate, count := a.set.Main().Errors(); rate > 0 {
			a.untested("%s, which ended in an error.", count)
		}
		return
	}
	rate, count := r.Errors()
	c := a.doubt(errorsSubject, High)
	c.measure(shareOf(int64(math.Round(rate*float64(r.SelectedRows))), r.SelectedRows, 1), grading{least: High})
	c.Headline = fmt.Sprintf("%s ended in an error%s", count, a.ofRun(r))
	c.Evidence = fmt.Sprintf("That is %.1f%% of the rows tried from %s, and no figure counts them. A sound run has at most %s.", 100*rate, r.DataName(), percent(review.MostErrorRate))
	line := a.showingReasons(r).With("--sample", fmt.Sprint(min(r.SelectedRows, 1000)))
	c.advise("This prints the first reasons:", beside(line, "errors"))
}

// showingReasons is a command that prints why a run's rows failed. The tables of shortcuts have no reasons, so predict reads its rows.
func (a *analysis) showingReasons(r *review.Run) commandline.Line {
	if r.Kind != catalog.Shortcuts {
		return a.again(r.Command)
	}
	line := a.again("predict")
	if r.Audit == nil || r.Audit.Train == "" {
		return line
	}
	line = line.On(unlikeHere(r.Audit.Train)).Without("split", "keep", "id-column")
	// From a folder, the audit took the split train unasked. predict has to be told.
	file := r.Inputs[0].Name
	isFolder := !strings.HasSuffix(r.Audit.Train, file)
	if isFolder && strings.Contains(strings.ToLower(file), "train") {
		return line.With("--split", "train")
	}
	return line
}

func (a *analysis) suspectUnjudged() {
	r := a.firstThat(func(r *review.Run) bool {
		rate, _ := r.Judged()
		errors, _ := r.Errors()
		return rate < review.LeastJudgedRate && errors < review.LeastJudgedRate
	})
	if r == nil {
		return
	}
	_, count := r.Judged()
	c := a.doubt(unjudgedSubject, High)
	c.Headline = "Most of the rows went unjudged" + a.ofRun(r)
	c.Evidence = "It judged " + count + "."
	c.advise("Check that the texts are in the column that was read. Then audit it on a file, MORE, whose rows all have one:", beside(a.again("audit").On("MORE"), "more"))
}

// suspectSize goes by the run that judged the fewest rows.
func (a *analysis) suspectSize() {
	judged := func(r *review.Run) int64 {
		return r.SelectedRows - r.Count("rows_empty") - r.Count("rows_error") - r.Count("rows_refused")
	}
	// Rubbish is seldom a fault, and so decides only where nothing else was run.
	runs := slices.DeleteFunc(slices.Clone(a.set), func(r *review.Run) bool { return r.Kind == catalog.Rubbish && len(a.set) > 1 })
	r := slices.MinFunc(runs, func(x, y *review.Run) int { return cmp.Compare(judged(x), judged(y)) })
	// A few empty or failed rows do not undo a sample of just enough.
	hasRows := 10*judged(r) >= 9*enoughRows
	if hasRows && len(a.verdict.Tested) > 0 {
		return
	}
	c := a.doubt(tooLittleData, Medium)
	if hasRows {
		c.Headline = "Nothing could be tested on enough of these rows"
		c.Evidence = "Not tested: " + strings.Join(a.verdict.Untested, " ")
		c.advise("An audit tests more:", beside(a.again("audit").Without("skip", "edits"), "audit"))
		return
	}
	c.N = judged(r)
	c.Headline = fmt.Sprintf("Only %s could be judged, which is too few to call a model clean", counted(c.N, "row"))
	c.Evidence = grading{among: usualTests}.power(c.N, "A fault that hurts under %s of rows could go unseen.")
	if statuses := r.Statuses(); statuses != "" {
		c.Evidence += fmt.Sprintf(" Of %s: %s.", counted(r.SelectedRows, "row"), statuses)
	}
	if r.SelectedRows < r.InputRows {
		c.advise("Take a larger sample, with the default budget:", beside(a.again("audit").Without("sample", "budget"), "more"))
		return
	}
	c.advise(fmt.Sprintf("Audit it on a file like this one, MORE, of %d rows or more:", 3*enoughRows), beside(a.again("audit").On("MORE").Without("split"), "more"))
}

// usualTests is about how many edits an audit tries.
const usualTests = 15

func (a *analysis) doubt(subject, severity string) *candidate {
	c := a.add(a.set.Main().Kind, Run, subject, "")
	c.Severity = severity
	return c
}

func (a *analysis) conclude(found []schemas.Finding) review.Verdict {
	var faults int
	var doubts []string
	var counts []string
	for _, severity := range []string{High, Medium, Low} {
		n := 0
		for _, f := range found {
			switch {
			case f.Severity != severity:
			case f.Kind != Run:
				n++
			case f.Subject != tooLittleData:
				doubts = append(doubts, lowerFirst(f.Headline))
			}
		}
		if n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", severity))
		}
		faults += n
	}
	isSmall := slices.ContainsFunc(found, func(f schemas.Finding) bool { return f.Key == keyOf(Run, tooLittleData, "") })
	v := a.verdict
	switch {
	case len(doubts) > 0:
		v.Status = "suspect"
		v.Headline = "The run itself is suspect, so mend that first: " + doubts[0] + "."
	case faults > 0:
		v.Status = "faults"
		v.Headline = fmt.Sprintf("%s: %s.", counted(faults, "fault"), series(counts, len(counts)))
		if isSmall {
			v.Headline += " There is too little data to rule out more."
		}
	case isSmall:
		v.Status = tooLittleData
		v.Headline = "There is too little data to say whether the model is clean."
	default:
		v.Status = "clean"
		v.Headline = "Clean: nothing that was tested shows a fault."
	}
	return v
}
