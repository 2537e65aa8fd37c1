package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// enoughRows can show that under a tenth of rows go wrong, for each of the things that an audit tries.
const enoughRows = 100

const (
	tooLittleData     = "too little data"
	labelOrderSubject = "label order"
)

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
			a.untested("%s: %s.", kind.Title, cmp.Or(audit.Skipped[kind.Name], "this audit has no such run, which repeating its command adds"))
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
		c.advise("If that is so, start again with:",
			command("audit", inputAndModel(r), settingFlags(r, "label_column"), "--label-map="+r.SuggestedLabelMap, "--output", folderBeside("relabelled")))
	}
	if failed := r.Count("rows_error") + r.Count("rows_refused"); 20*failed > r.SelectedRows {
		c := a.doubt("errors", High)
		c.measure(shareOf(failed, r.SelectedRows, 1), grading{least: High})
		c.Headline = percent(*c.Value) + " of the rows could not be used"
		c.Evidence = fmt.Sprintf("Of %s of %s, %d ended in an error, and no figure counts them.", counted(r.SelectedRows, "row"), r.DataName(), failed)
		c.advise("This prints the first reasons:", command("predict", inputAndModel(r), labelFlags(r), "--sample", 200, "--output", folderBeside("errors")))
	}
	a.suspectSize()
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
		c.advise("An audit tests more:", command("audit", inputAndModel(r), labelFlags(r), "--output", folderBeside("audit")))
		return
	}
	c.N = judged(r)
	c.Headline = fmt.Sprintf("Only %s could be judged, which is too few to call a model clean", counted(c.N, "row"))
	c.Evidence = grading{among: usualTests}.power(c.N, "A fault that hurts under %s of rows could go unseen.")
	if statuses := r.Statuses(); statuses != "" {
		c.Evidence += fmt.Sprintf(" Of %s: %s.", counted(r.SelectedRows, "row"), statuses)
	}
	if r.SelectedRows < r.InputRows {
		c.advise("Take a larger sample, with the default budget:", command("audit", inputAndModel(r), labelFlags(r), "--output", folderBeside("more")))
		return
	}
	c.advise(fmt.Sprintf("Audit it on a file, MORE, of %d rows or more. They need no labels:", 3*enoughRows),
		command("audit", "MORE", inputAndModel(r)[1:], "--output", folderBeside("more")))
}

// usualTests is about how many edits an audit tries.
const usualTests = 15

func (a *analysis) doubt(subject, severity string) *candidate {
	c := a.add(a.set.Main().Kind, Run, subject, "")
	c.Severity = severity
	return c
}

func (a *analysis) conclude(found []schemas.Finding) review.Verdict {
	var faults, doubts int
	var counts []string
	for _, severity := range []string{High, Medium, Low} {
		n := 0
		for _, f := range found {
			switch {
			case f.Severity != severity:
			case f.Kind != Run:
				n++
			case f.Subject != tooLittleData:
				doubts++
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
	case doubts > 0:
		v.Status = "suspect"
		v.Headline = "The run itself is suspect, so mend that first."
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
