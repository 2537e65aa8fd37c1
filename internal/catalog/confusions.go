package catalog

import (
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// surest has only mistakes. One is clear if the model was confident of it.
var surest = evidence.Declare(evidence.Test{
	Name:    "mistakes",
	IsClear: func(t *evidence.Trial) bool { return *t.Confidence >= Confident },
	Shows:   evidence.Any, Examples: 10, Interest: func(c *schemas.Case) float64 { return *c.Confidence },
})

// SurestMistakes has the surest first.
func (r *Facts) SurestMistakes() []schemas.Case { return r.Evidence.Of(surest.Of("")).All() }

// findConfusions tells where to start reading. Neither finding is a fault by itself.
func (m mistakes) findConfusions() {
	s, rows, onlyInfo := m.sheet, m.Evidence.Of(answered.Of("")), findings.Grading{Most: findings.Info}
	everyRow := findings.Beside(s.Again("predict").Without("sample", "cover-labels"), "rows")
	if sure := m.Evidence.Of(surest.Of("")).By(func(a evidence.Answers) (_, _ bool) { return true, a.Clear }); sure.Wrong.N > 0 {
		c := s.Add(Accuracy, "surest mistakes", "", "mistakes that the model is sure of")
		c.IsNotable = true
		c.Measure(findings.ShareOf(evidence.Count{Tried: rows.By(evidence.ByGoldLabel).Tried, Wrong: sure.Wrong}, 1), onlyInfo)
		c.Examples = m.SurestMistakes()
		c.Headline = fmt.Sprintf("The model is at least 90%% sure of %d of its %s", sure.Wrong.N, say.Count(sure.Tried.N, "mistake"))
		c.Evidence = "No floor on confidence catches those. The surest are often rows whose gold label is wrong."
		c.Advise("Read them, and mend any wrong labels. This writes every row with its confidence:", everyRow)
	}

	const most = 5
	pairs := m.ConfusedPairs()
	pairs = pairs[:min(len(pairs), most)]
	if len(m.Labels) <= fewLabels || len(pairs) == 0 {
		return
	}
	c := s.Add(Accuracy, "confused pairs", "", "pairs of labels that are confused")
	c.IsNotable = true
	var names []string
	for _, p := range pairs {
		names = append(names, p.String())
		examples := evidence.ExamplesOf(ofGold(p.Gold).Only(func(a evidence.Answers) bool { return a.Predicted == p.Predicted }), rows)
		c.Examples = append(c.Examples, examples[:min(1, len(examples))]...)
	}
	inPairs := rows.Where(func(a evidence.Answers) bool {
		return slices.ContainsFunc(pairs, func(p Pair) bool {
			return a.Gold == p.Gold && a.Predicted == p.Predicted || a.Gold == p.Predicted && a.Predicted == p.Gold
		})
	})
	c.Measure(findings.ShareOf(evidence.Count{Tried: m.all.Tried, Wrong: inPairs}, 1), onlyInfo)
	c.Headline = fmt.Sprintf("%s of labels make %d of the model's %s", say.Count(len(pairs), "pair"), inPairs.N, say.Count(m.all.Wrong.N, "mistake"))
	c.Evidence = "It confuses " + say.Series(names, most) + ". The table confusions has every pair."
	c.Advise("Join labels that mean the same, and add training rows that tell the others apart. This writes every row:", everyRow)
}
