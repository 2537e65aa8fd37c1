package review

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// The subjects of the doubts that the gate checks by itself, to the user's own limits.
const (
	labelOrderSubject = "label order"
	errorsSubject     = "errors"
	unjudgedSubject   = "unjudged"
	// Unsteady is that of a model that wavers as much as any edit moves it.
	Unsteady = "unsteady"
)

// IsOfHealth reports whether a finding is one of those.
func IsOfHealth(f schemas.Finding) bool {
	return f.Kind == findings.Doubt.Name && slices.Contains([]string{labelOrderSubject, errorsSubject, unjudgedSubject, Unsteady}, f.Subject)
}

// doubt enters what would make the other findings doubtful, whether or not it holds.
func (s Set) doubt(sheet *findings.Sheet) {
	// However few the user's cases are, they say what they say. One that ends in an error has failed.
	s = slices.DeleteFunc(slices.Clone(s), func(r *Run) bool { return r.Kind.HasCases() })
	if len(s) == 0 || s.Main().HasSeveralModels() {
		return
	}
	s.doubtLabelOrder(sheet)
	s.doubtErrors(sheet)
	s.doubtUnjudged(sheet)
	c := sheet.Add(findings.Doubt, Unsteady, "", "a model that wavers")
	if how := s.Unsteadiness(); how != "" {
		c.Severity = findings.High
		c.Headline = how
		c.Evidence = "So an edit need not be the cause of a changed label. The model may add noise, as dropout does, or give a batch's answers in another order."
		c.Advise(sheet.Retest("Make it give one text the same answer each time."))
	}
	s.doubtSize(sheet)
}

func (s Set) doubtLabelOrder(sheet *findings.Sheet) {
	r := s.Main()
	accuracy := r.Metric("accuracy", "").Value
	if accuracy == nil {
		return
	}
	c := sheet.Add(findings.Doubt, labelOrderSubject, "", "gold labels in another order")
	if r.SuggestedLabelMap == "" {
		return
	}
	c.Severity = findings.High
	c.Headline = "The gold labels seem to be in another order than the model's"
	c.Evidence = fmt.Sprintf("Accuracy on %s is only %s, and far higher with the labels renamed. Every figure that uses gold labels rests on the wrong ones.", r.DataName(), say.Percent(*accuracy))
	c.Advise("If that is so, start again with:", findings.Beside(sheet.Again("audit").With("--label-map="+r.SuggestedLabelMap), "relabelled"))
}

// firstThat gives the run of the most authority of which something is true, or nil. It also says where that is, unless it is the main one.
func (s Set) firstThat(holds func(*Run) bool) (_ *Run, where string) {
	all := s.ByAuthority()
	switch at := slices.IndexFunc(all, holds); at {
	case -1:
		return nil, ""
	case 0:
		return all[at], ""
	default:
		return all[at], " in " + all[at].Command
	}
}

func (s Set) doubtErrors(sheet *findings.Sheet) {
	c := sheet.Add(findings.Doubt, errorsSubject, "", "rows that end in an error")
	r, where := s.firstThat(func(r *Run) bool {
		rate, _ := r.Errors()
		return rate > MostErrorRate
	})
	g := findings.Grading{Least: findings.High}
	if r == nil {
		r, g = s.Main(), findings.Grading{Most: findings.Info}
	}
	rate, count := r.Errors()
	c.Measure(findings.ShareOf(evidence.Plain(int64(math.Round(rate*float64(r.SelectedRows))), r.SelectedRows), 1), g)
	if rate > 0 && !c.IsFault() {
		sheet.Untested("%s, which ended in an error.", count)
	}
	c.Headline = count + " ended in an error" + where
	c.Evidence = fmt.Sprintf("That is %.1f%% of the rows tried from %s, and no figure counts them. A sound run has at most %s.", 100*rate, r.DataName(), say.Percent(MostErrorRate))
	line := r.showingReasons(sheet.Commands).With("--sample", fmt.Sprint(min(r.SelectedRows, 1000)))
	c.Advise("This prints the first reasons:", findings.Beside(line, "errors"))
}

// showingReasons is a command that prints why a run's rows failed. The tables of one that draws its own have no reasons, so predict reads them.
func (r *Run) showingReasons(commands findings.Commands) commandline.Line {
	if !r.Kind.DrawsOwnRows {
		return commands.Again(r.Command)
	}
	line := commands.Again("predict")
	if commands.Train == "" {
		return line
	}
	line = line.On(findings.Path(commands.Train)).Without("split", "keep", "id-column")
	// From a folder, the audit took the split train unasked. predict has to be told.
	file := r.Inputs[0].Name
	isFolder := !strings.HasSuffix(commands.Train, file)
	if isFolder && strings.Contains(strings.ToLower(file), "train") {
		return line.With("--split", "train")
	}
	return line
}

func (s Set) doubtUnjudged(sheet *findings.Sheet) {
	c := sheet.Add(findings.Doubt, unjudgedSubject, "", "rows that go unjudged")
	r, where := s.firstThat(func(r *Run) bool {
		rate, _ := r.Judged()
		errors, _ := r.Errors()
		return rate < LeastJudgedRate && errors < LeastJudgedRate
	})
	if r == nil {
		return
	}
	_, count := r.Judged()
	c.Severity = findings.High
	c.Headline = "Most of the rows went unjudged" + where
	c.Evidence = "It judged " + count + "."
	c.Advise("Check that the texts are in the column that was read. Then audit it on a file, MORE, whose rows all have one:", findings.Beside(sheet.Again(s.fullest()).On("MORE"), "more"))
}

// fullest is the command that can test the most of what these runs were given.
func (s Set) fullest() string {
	if s[0].Audit == nil && s[0].Kind.NeedsNoModel {
		return s[0].Kind.Name
	}
	return "audit"
}

// usualTests is about how many edits an audit tries.
const usualTests = 15

// doubtSize goes by the run that judged the fewest rows.
func (s Set) doubtSize(sheet *findings.Sheet) {
	c := sheet.Add(findings.Doubt, findings.TooLittleData, "", "having too little data")
	judged := func(r *Run) int64 {
		return r.SelectedRows - r.Count("rows_empty") - r.Count("rows_error") - r.Count("rows_refused")
	}
	runs := slices.DeleteFunc(slices.Clone(s), func(r *Run) bool { return r.Kind.IsSeldomAFault })
	if len(runs) == 0 {
		runs = s
	}
	r := slices.MinFunc(runs, func(x, y *Run) int { return cmp.Compare(judged(x), judged(y)) })
	// A few empty or failed rows do not undo a sample of just enough.
	hasRows := 10*judged(r) >= 9*findings.EnoughRows
	tested, untested := sheet.Scope()
	if hasRows && len(tested) > 0 {
		return
	}
	c.Severity = findings.Medium
	if hasRows {
		c.Headline = "Nothing could be tested on enough of these rows"
		c.Evidence = "Not tested: " + strings.Join(untested, " ")
		c.Advise("An audit tests more:", findings.Beside(sheet.Again("audit").Without("skip", "edits"), "audit"))
		return
	}
	c.N = judged(r)
	c.Headline = fmt.Sprintf("Only %s could be judged, which is too few to call a model clean", say.Count(c.N, "row"))
	if s.fullest() != "audit" {
		c.Headline = strings.Replace(c.Headline, "a model", "the data", 1)
	}
	c.Evidence = findings.Grading{Among: usualTests}.Power(c.N, "A fault that hurts under %s of rows could go unseen.")
	if statuses := r.Statuses(); statuses != "" {
		c.Evidence += fmt.Sprintf(" Of %s: %s.", say.Count(r.SelectedRows, "row"), statuses)
	}
	if r.SelectedRows < r.InputRows {
		c.Advise("Take a larger sample, with the default budget:", findings.Beside(sheet.Again(s.fullest()).Without("sample", "budget"), "more"))
		return
	}
	c.Advise(fmt.Sprintf("Audit it on a file like this one, MORE, of %d rows or more:", 3*findings.EnoughRows), findings.Beside(sheet.Again(s.fullest()).On("MORE").Without("split"), "more"))
}
