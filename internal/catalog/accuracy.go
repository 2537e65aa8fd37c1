package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Accuracy is the kind of finding that is of real mistakes.
var Accuracy = findings.Declare(findings.Kind{Name: "accuracy", OfMistakes: true, Stakes: "These are ordinary mistakes: the model's answer differs from the right one in the data."})

const overallSubject = "overall"

// IsPlainAccuracy reports whether a finding says no more than the verdict's sentence on accuracy.
func IsPlainAccuracy(f schemas.Finding) bool {
	return f.Key == Accuracy.Key(overallSubject, "") && !findings.IsFault(f) && f.Status == nil
}

// mistakes are a run's answers against the gold labels.
type mistakes struct {
	*Facts
	sheet *findings.Sheet
	// all are the rows in the model's scope, and byGold those of each of their gold labels, which are in order.
	all    evidence.Count
	byGold map[string]evidence.Count
	gold   []string
}

// isOutOfScope reports whether a row's gold label is one that the model lacks.
func (r *Facts) isOutOfScope(a evidence.Answers) bool {
	return a.Gold != "" && !slices.Contains(r.Labels, a.Gold) && a.Gold != r.Setting("rubbish_label")
}

// inScope is wrong where the model's label is, and could have been right.
func (r *Facts) inScope(a evidence.Answers) (counts, isWrong bool) {
	return a.IsJudged() && !r.isOutOfScope(a), a.IsMistake()
}

func ofGold(label string) evidence.Rule {
	return evidence.Rule(evidence.ByGoldLabel).Only(func(a evidence.Answers) bool { return a.Gold == label })
}

// byFalseAlarm counts the rows that are given a label.
func byFalseAlarm(label string) evidence.Rule {
	return evidence.Rule(evidence.ByGoldLabel).Only(func(a evidence.Answers) bool { return a.Predicted == label })
}

var byAnswer evidence.Rule = func(a evidence.Answers) (counts, isWrong bool) { return true, a.Predicted != schemas.Abstained }

func findInPredictions(s *findings.Sheet, r *Facts) {
	rows := r.Evidence.Of(answered.Of(""))
	m := mistakes{Facts: r, sheet: s, all: rows.By(r.inScope), byGold: map[string]evidence.Count{}}
	for _, label := range slices.Sorted(slices.Values(r.Labels)) {
		if count := rows.By(ofGold(label)); count.Tried.N > 0 {
			m.byGold[label] = count
			m.gold = append(m.gold, label)
		}
	}
	for _, column := range keptColumns(r) {
		s.Cover("--keep " + column)
	}
	if r.Evidence.Of(cutShort.Of("")) != nil {
		findCutShort(s, r)
	}
	if len(m.gold) == 0 {
		suspectOneLabel(s, r)
		s.Untested("Accuracy, weak labels and weak slices, since no row has both a gold label and an answer.")
	} else {
		m.findOverall()
		m.findWeakLabels()
		m.findFalseAlarms()
		m.findConfusions()
		m.findWeakSlices()
		m.findLeads()
	}
	m.findOutOfScope()
	s.Figures = opening(r, s.Accuracy)
	findConflicts(s, r)
	findOverlap(s, r, rows.By(evidence.ByGoldLabel))
}

// suspectOneLabel is for rows without gold labels, where the model may be right.
func suspectOneLabel(s *findings.Sheet, r *Facts) {
	c := s.Add(findings.Doubt, "one label", "", "one label for every row")
	one := OneLabelIn(r.Evidence)
	if one == nil || r.Setting(MultiLabelSetting) != "" {
		return
	}
	s.Guesses = true
	c.Severity = findings.High
	c.N = one.Rows
	c.Headline = "The model gives every row the label " + say.Quote(one.Label)
	c.Evidence = fmt.Sprintf("All %s got it. If that is right, these rows show nothing of its other labels.", say.Count(one.Rows, "row"))
	c.Advise("Audit it on a file, MORE, that has rows of every label:", findings.Beside(s.Again("audit").On("MORE"), "more"))
}

// findOverall goes by balanced accuracy, which guessing cannot raise however rare a label is.
func (m mistakes) findOverall() {
	s, rows := m.sheet, m.Evidence.Of(answered.Of(""))
	commonest := slices.MaxFunc(m.gold, func(x, y string) int { return cmp.Compare(m.byGold[x].Tried.Weight, m.byGold[y].Tried.Weight) })
	all := rows.By(evidence.ByGoldLabel)
	accuracy := metrics.OfConfusions(Confusions(m.Evidence)).Metric("accuracy", "")
	s.Accuracy = fmt.Sprintf("Accuracy is %.1f%% (%s) on %s, against %.1f%% for always guessing %s.",
		100**accuracy.Value, findings.ShareIn(accuracy).Interval(), say.Count(accuracy.N, "row"), 100*m.byGold[commonest].Tried.Weight/all.Tried.Weight, say.Quote(commonest))
	judged := slices.DeleteFunc(Confusions(m.Evidence), func(c metrics.Confusion) bool {
		return c.Predicted == schemas.Abstained || m.byGold[c.Gold].Tried.N == 0
	})
	balanced := findings.ShareIn(metrics.OfConfusions(judged).Metric("balanced_accuracy", ""))

	c := s.Add(Accuracy, overallSubject, "", "accuracy that is no better than guessing")
	c.IsNotable = true
	c.Headline = fmt.Sprintf("The model gets %s of rows wrong", say.Percent(all.Rate()))
	g, guessing := findings.Grading{Most: findings.Info}, 1/float64(len(m.gold))
	const little = 0.05
	switch one := OneLabelIn(m.Evidence); {
	case one != nil:
		g = findings.Grading{Least: findings.High}
		c.Headline = "The model gives every row the label " + say.Quote(one.Label)
	case len(m.gold) == 1, m.all.Tried.N < tellingRows, balanced.Low > guessing, m.ranksWell():
	case m.all.Tried.N >= findings.EnoughRows && (balanced.Value <= guessing || balanced.High <= guessing+little):
		g = findings.Grading{Least: findings.High}
		c.Headline = "The model does no better than always guessing " + say.Quote(commonest)
	default:
		g = findings.Grading{Least: findings.Low, Most: findings.Low}
		c.Headline = "The model is not clearly better than always guessing " + say.Quote(commonest)
	}
	// Its severity depends on all the rows, so no sample of them is replayed.
	c.Measure(findings.ShareOf(all, 1), g)
	c.Examples = evidence.ExamplesOf(evidence.ByGoldLabel, rows)
	c.Evidence = fmt.Sprintf("%s With each label counted alike it is %s, where guessing gets %s.", s.Accuracy, balanced, say.Percent(guessing))
	for _, label := range m.gold {
		c.Causes = append(c.Causes, labelCause(label))
	}
	s.Guesses = c.Severity == findings.High
	c.Advise(findings.HoldLater())
	if c.IsFault() {
		c.Advise(s.Retest("Check that the model is for this task, and that its labels are the data's."))
	}
}

// ranksWell reports whether the scores tell each label from the rest, so that the fault is the threshold's.
func (m mistakes) ranksWell() bool {
	const clearly = 0.6
	return !slices.ContainsFunc(m.gold, func(label string) bool { return optional.Value(m.Metric("auroc", label).Low) < clearly })
}

// labelCause is that of any fault which lies in one gold label's rows.
func labelCause(label string) string { return "label " + label }

func (m mistakes) findWeakLabels() {
	s := m.sheet
	if len(m.gold) == 1 {
		s.Tested("Accuracy on %s, which all have one label.", say.Count(m.all.Tried.N, "row"))
		return
	}
	var all []*findings.Candidate
	pairs := m.ConfusedPairs()
	for _, label := range m.gold {
		c := s.Add(Accuracy, "label", label, "the weak label "+say.Quote(label))
		c.OfOneLabel = true
		c.Causes = []string{labelCause(label)}
		usual := findings.ShareOf(m.all.Less(m.byGold[label]), 1)
		rows := c.Count(m.Evidence, answered.Of(""), ofGold(label), findings.Grading{Among: len(m.gold), Usual: usual})
		c.Headline = fmt.Sprintf("The model gets %s of the rows of %s wrong", c.Share.Percent(), say.Quote(label))
		c.Evidence = fmt.Sprintf("That is %d of %s (%s), against %s of the other rows.", rows.Wrong.N, say.Count(c.N, "row"), c.Share.Interval(), usual.Percent())
		if len(m.Labels) > 2 && rows.Wrong.N > 0 {
			c.Evidence += " It takes them for " + m.takenFor(label) + "."
		}
		if at := slices.IndexFunc(pairs, func(p Pair) bool { return p.Gold == label || p.Predicted == label }); at >= 0 && len(m.gold) > 2 {
			c.Causes = append(c.Causes, "pair "+pairs[at].String())
		}
		if slices.Contains(m.Focus(), label) {
			c.Evidence += m.otherThreshold(label, true)
		}
		c.Advise("Read its mistakes, then mend or add training rows that tell those labels apart. This writes them to a table:",
			findings.Beside(s.Again("predict").With("--only-label="+label), "label"))
		all = append(all, c)
	}
	// Among many labels, the weakest few are worth knowing even where their rows are too few to prove much.
	const weakest = 3
	slices.SortStableFunc(all, func(x, y *findings.Candidate) int { return cmp.Compare(y.Share.Low, x.Share.Low) })
	for _, c := range all[:min(weakest, len(all)/weakest)] {
		c.IsNotable = c.Share.Value > c.Grading.Usual.Value
	}
	g := findings.Grading{Among: len(all), Usual: findings.ShareOf(m.all, 1)}
	s.Tested("Accuracy on %s, and for each of %s. %s", say.Count(m.all.Tried.N, "row"), say.Count(len(all), "label"),
		g.Power(m.all.Tried.N/int64(len(all)), "A label of average size would show with %s of its rows wrong."))
}

func (m mistakes) takenFor(label string) string {
	cells := slices.DeleteFunc(Confusions(m.Evidence), func(c metrics.Confusion) bool {
		return c.Gold != label || c.Predicted == label || c.Predicted == schemas.Abstained
	})
	slices.SortStableFunc(cells, func(x, y metrics.Confusion) int { return cmp.Compare(y.N, x.N) })
	var told []string
	for _, c := range cells {
		told = append(told, fmt.Sprintf("%s (%d)", say.Quote(c.Predicted), c.N))
	}
	return say.Series(told, 3)
}

// findFalseAlarms is for a label in focus, whose false alarms are few among all the other rows and many among those that get it.
func (m mistakes) findFalseAlarms() {
	focus := m.Focus()
	for _, label := range focus {
		given := m.Evidence.Of(answered.Of("")).By(byFalseAlarm(label).Only(func(a evidence.Answers) bool { return !m.isOutOfScope(a) }))
		if given.Tried.N == 0 || len(m.gold) == 1 || !slices.Contains(m.gold, label) {
			continue
		}
		c := m.sheet.Add(Accuracy, "false alarms", label, "false alarms of "+say.Quote(label))
		c.OfOneLabel = true
		if len(m.gold) == 2 {
			c.Causes = []string{labelCause(m.gold[1-slices.Index(m.gold, label)])}
		}
		usual := findings.ShareOf(m.all.Less(given), 1)
		share := findings.Share{Value: given.Rate(), N: given.Tried.N}
		share.Low, share.High = metrics.ExactAmong(share.Value, given.Tried.SizeAmong(m.all.Tried), len(focus))
		// Another model gives the label to other rows, so none is replayed.
		c.Measure(share, findings.Grading{Usual: usual})
		c.Counted = given
		c.Examples = evidence.ExamplesOf(byFalseAlarm(label), m.Evidence.Of(answered.Of("")))
		c.Headline = fmt.Sprintf("%s of the rows that the model calls %s are false alarms", share.Percent(), say.Quote(label))
		c.Evidence = fmt.Sprintf("That is %s, so precision is %s.%s", c.Counts(), say.Percent(1-share.Value), m.otherThreshold(label, false))
		c.Advise("Raise the threshold, or train on rows like these. This finds the threshold for a rate of false alarms that you can bear:",
			findings.Command("report", findings.Here, "--want-false-alarms", strconv.FormatFloat(given.Wrong.Weight/m.all.Less(m.byGold[label]).Tried.Weight/2, 'g', 1, 64), "--output", "thresholds.html"))
	}
}

// findOutOfScope is at most medium for a model that has no way to refuse, and so cannot do better.
func (m mistakes) findOutOfScope() {
	rule := byAnswer.Only(m.isOutOfScope)
	if m.Evidence.Of(answered.Of("")).By(rule).Tried.N == 0 {
		return
	}
	g := findings.Grading{Most: findings.Medium}
	if m.Floor != "" {
		g = findings.Grading{Usual: findings.ShareOf(m.all, 1)}
	}
	c := m.sheet.Add(Accuracy, "out of scope", "", "answers to rows that are out of scope")
	rows := c.Count(m.Evidence, answered.Of(""), rule, g)
	c.Headline = fmt.Sprintf("The model answers %s of the rows that are out of its scope", c.Share.Percent())
	c.Evidence = fmt.Sprintf("That is %d of %s (%s), whose gold label it lacks.", rows.Wrong.N, say.Count(c.N, "row"), c.Share.Interval())
	c.Advise("Train it on such rows under a label of their own, or raise its floor on confidence, P. The table thresholds has what each floor gives:",
		findings.Beside(m.sheet.Again("predict").With("--abstain-below", "P"), "floor"))
}
