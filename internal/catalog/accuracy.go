package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Accuracy is the kind of finding that is of real mistakes.
var Accuracy = findings.Declare(findings.Kind{Name: "accuracy", Stakes: "These are ordinary mistakes: the model's answer differs from the right one in the data."})

const overallSubject = "overall"

// IsPlainAccuracy reports whether a finding says no more than the verdict's sentence on accuracy.
func IsPlainAccuracy(f schemas.Finding) bool {
	return f.Key == Accuracy.Key(overallSubject, "") && !findings.IsFault(f) && f.Status == nil
}

// mistakes are a run's answers against the gold labels.
type mistakes struct {
	*Facts
	all evidence.Count
	// sizes count the rows of each gold label.
	sizes map[string]int64
}

func findInPredictions(s *findings.Sheet, r *Facts) {
	m := mistakes{r, r.Evidence.Of(answered.Of("")).By(evidence.ByGoldLabel), map[string]int64{}}
	for _, c := range Confusions(r.Evidence) {
		if c.Gold != "" {
			m.sizes[c.Gold] += c.N
		}
	}
	for _, column := range keptColumns(r) {
		s.Cover("--keep " + column)
	}
	findCutShort(s, r)
	if m.all.Tried == 0 {
		suspectOneLabel(s, r)
		s.Untested("Accuracy, weak labels and weak slices, since no row has both a gold label and an answer.")
	} else {
		m.findOverall(s)
		m.findWeakLabels(s)
		m.findWeakSlices(s)
	}
	findConflicts(s, r)
	findOverlap(s, r, m.all)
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

func (m mistakes) findOverall(s *findings.Sheet) {
	commonest := mostFirst(m.sizes)[0]
	right := m.all.Tried - m.all.Wrong
	accuracy, guessing := float64(right)/float64(m.all.Tried), float64(m.sizes[commonest])/float64(m.all.Tried)
	low, high := metrics.Wilson(right, m.all.Tried)
	s.Accuracy = fmt.Sprintf("Accuracy is %.1f%% (%s) on %s, against %.1f%% for always guessing %s.",
		100*accuracy, say.Between(low, high), say.Count(m.all.Tried, "row"), 100*guessing, say.Quote(commonest))

	c := s.Add(Accuracy, overallSubject, "", "accuracy that is no better than guessing")
	c.IsNotable = true
	c.Headline = fmt.Sprintf("The model gets %s of rows wrong", say.Percent(1-accuracy))
	g := findings.Grading{Most: findings.Info}
	switch one := OneLabelIn(m.Evidence); {
	case one != nil:
		g = findings.Grading{Least: findings.High}
		c.Headline = "The model gives every row the label " + say.Quote(one.Label)
	case len(m.sizes) == 1, m.all.Tried < tellingRows:
	case accuracy <= guessing && m.all.Tried >= findings.EnoughRows:
		g = findings.Grading{Least: findings.High}
		c.Headline = "The model does no better than always guessing " + say.Quote(commonest)
	case low <= guessing:
		g = findings.Grading{Least: findings.Low, Most: findings.Low}
		c.Headline = "The model is not clearly better than always guessing " + say.Quote(commonest)
	}
	// Its severity depends on all the rows, so no sample of them is replayed.
	c.Measure(findings.ShareOf(m.all, 1), g)
	c.Examples = evidence.ExamplesOf(evidence.ByGoldLabel, m.Evidence.Of(answered.Of("")))
	c.Evidence = s.Accuracy
	s.Guesses = c.Severity == findings.High
	c.Advise(findings.HoldLater())
	if c.IsFault() {
		c.Advise(s.Retest("Check that the model is for this task, and that its labels are the data's."))
	}
}

// elsewhere is the share of the other rows that is wrong.
func (m mistakes) elsewhere(some evidence.Count) findings.Share {
	return findings.ShareOf(m.all.Less(some), 1)
}

func (m mistakes) findWeakLabels(s *findings.Sheet) {
	if len(m.sizes) == 1 {
		s.Tested("Accuracy on %s, which all have one label.", say.Count(m.all.Tried, "row"))
		return
	}
	takenFor := map[string]map[string]int64{}
	for label := range m.sizes {
		takenFor[label] = map[string]int64{}
	}
	for _, c := range Confusions(m.Evidence) {
		if c.Gold != "" && c.Gold != c.Predicted {
			takenFor[c.Gold][c.Predicted] = c.N
		}
	}
	var all []*findings.Candidate
	for _, label := range slices.Sorted(maps.Keys(m.sizes)) {
		ofLabel := func(a evidence.Answers) (counts, isWrong bool) { return a.Gold == label, a.IsMistake() }
		c := s.Add(Accuracy, "label", label, "the weak label "+say.Quote(label))
		c.OfOneLabel = true
		usual := m.elsewhere(m.Evidence.Of(answered.Of("")).By(ofLabel))
		rows := c.Count(m.Evidence, answered.Of(""), ofLabel, findings.Grading{Among: len(m.sizes), Usual: usual})
		c.Headline = fmt.Sprintf("The model gets %s of the rows of %s wrong", c.Share.Percent(), say.Quote(label))
		c.Evidence = fmt.Sprintf("That is %d of %s (%s), against %s of the other rows.", rows.Wrong, say.Count(rows.Tried, "row"), c.Share.Interval(), usual.Percent())
		if len(m.Labels) > 2 && rows.Wrong > 0 {
			c.Evidence += " It takes them for " + say.Series(withCounts(takenFor[label]), 3) + "."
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
	s.Tested("Accuracy on %s, and for each of %s. %s", say.Count(m.all.Tried, "row"), say.Count(len(all), "label"),
		g.Power(m.all.Tried/int64(len(all)), "A label of average size would show with %s of its rows wrong."))
}

// mostFirst orders labels by their counts.
func mostFirst(counts map[string]int64) []string {
	labels := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(labels, func(x, y string) int { return cmp.Compare(counts[y], counts[x]) })
	return labels
}

func withCounts(counts map[string]int64) (told []string) {
	for _, label := range mostFirst(counts) {
		told = append(told, fmt.Sprintf("%s (%d)", say.Quote(label), counts[label]))
	}
	return told
}
