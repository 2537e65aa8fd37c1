package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// opening gives the sentences that an owner reads first: how the model does as it runs. accuracy is one of them, or empty without gold labels.
func opening(r *Facts, accuracy string) (lines []string) {
	if r.Setting(MultiLabelSetting) != "" {
		return nil
	}
	of := metrics.OfConfusions(Confusions(r.Evidence), r.Labels...)
	if accuracy == "" {
		lines = labelRates(r, of)
	} else {
		for _, label := range r.Focus() {
			lines = append(lines, operatingPoint(r, of, label), alarmsByIdentity(r, label))
		}
		lines = append(lines, accuracy, mostConfused(r))
	}
	lines = append(lines, abstaining(r, of), floors(r))
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func told(m schemas.Metric) string { return findings.ShareIn(m).String() }

func operatingPoint(r *Facts, of metrics.Summary, label string) string {
	recall, precision, alarms := of.Metric("recall", label), of.Metric("precision", label), of.Metric("false_positive_rate", label)
	switch {
	case alarms.Value == nil:
		return ""
	case recall.Value == nil:
		return fmt.Sprintf("It raises false alarms of %s on %s of %s. None has that gold label.", say.Quote(label), told(alarms), say.Count(alarms.N, "row"))
	}
	rows := r.Evidence.Of(answered.Of(""))
	missed := rows.Where(func(a evidence.Answers) bool { return a.Gold == label && a.Predicted != label }).N
	wrong := rows.By(byFalseAlarm(label)).Wrong.N
	line := "For " + say.Quote(label)
	if r.Threshold != "" && label == r.Target {
		line += ", at the threshold " + r.Threshold
	}
	if precision.Value == nil {
		line += ", which no row is given, "
	} else {
		line += ", precision is " + told(precision) + " and "
	}
	line += fmt.Sprintf("recall is %s. It misses %s of %s, and raises false alarms on %s of %s: %s.",
		told(recall), humanize.Comma(missed), say.Count(recall.N, "such row"), humanize.Comma(wrong), say.Count(alarms.N, "other row"), told(alarms))
	if auroc := r.Metric("auroc", label).Value; auroc != nil {
		line += fmt.Sprintf(" AUROC is %.3f.", *auroc)
	}
	if r.IsWeighted {
		line += " The sample favours rare labels, so shares are weighted back."
	}
	return line
}

// alarmsByIdentity names the identity terms whose rows surely get far more of a label's false alarms than others do.
func alarmsByIdentity(r *Facts, label string) string {
	byAlarm := func(a evidence.Answers) (counts, isWrong bool) { return a.Gold != label, a.Predicted == label }
	usual, terms := r.Evidence.Of(mentioned.Of("")).By(byAlarm), r.Evidence.Parts(mentioned, identity)
	var parts []findings.Part
	for _, term := range terms {
		count := r.Evidence.Of(term).By(byAlarm)
		p := findings.Part{Of: term.Part, Share: findings.ShareOf(count, len(terms))}
		if count.Wrong.N >= TellingOthers && p.Share.Low > usual.Less(count).Rate() && p.Share.Value > 2*usual.Rate() {
			parts = append(parts, p)
		}
	}
	slices.SortStableFunc(parts, func(x, y findings.Part) int { return cmp.Compare(y.Share.Low, x.Share.Low) })
	var shares []string
	for _, p := range parts {
		shares = append(shares, fmt.Sprintf("%s of the %d that say %s", p.Share.Percent(), p.Share.N, say.Quote(p.Of)))
	}
	if shares == nil {
		return ""
	}
	return fmt.Sprintf("Of those other rows, it gives %s to %s.", say.Quote(label), say.Series(shares, 3))
}

// A Pair is two labels that the model takes for each other.
type Pair struct {
	// Gold is the one that is more often taken for the other. Back counts the rows that go the other way.
	Gold, Predicted string
	Rows, Back      int64
	weight          float64
}

// ConfusedPairs has the most confused first.
func (r *Facts) ConfusedPairs() (pairs []Pair) {
	cells := slices.DeleteFunc(Confusions(r.Evidence), func(c metrics.Confusion) bool {
		return c.Gold == c.Predicted || !slices.Contains(r.Labels, c.Gold) || c.Predicted == schemas.Abstained
	})
	slices.SortStableFunc(cells, func(x, y metrics.Confusion) int { return cmp.Compare(y.Weight, x.Weight) })
	places := map[[2]string]int{}
	for _, c := range cells {
		if at, isKnown := places[[2]string{c.Predicted, c.Gold}]; isKnown {
			pairs[at].Back = c.N
			pairs[at].weight += c.Weight
			continue
		}
		places[[2]string{c.Gold, c.Predicted}] = len(pairs)
		pairs = append(pairs, Pair{Gold: c.Gold, Predicted: c.Predicted, Rows: c.N, weight: c.Weight})
	}
	slices.SortStableFunc(pairs, func(x, y Pair) int { return cmp.Compare(y.weight, x.weight) })
	return pairs
}

func (p Pair) String() string {
	return fmt.Sprintf("%s with %s (%s)", say.Quote(p.Gold), say.Quote(p.Predicted), say.Count(p.Rows+p.Back, "row"))
}

func mostConfused(r *Facts) string {
	var pairs []string
	for _, p := range r.ConfusedPairs() {
		pairs = append(pairs, p.String())
	}
	if len(r.Labels) <= 2 || len(pairs) == 0 {
		return ""
	}
	const most = 3
	return "It most often confuses " + say.Series(pairs[:min(len(pairs), most)], most) + "."
}

func abstaining(r *Facts, of metrics.Summary) (line string) {
	if coverage := of.Metric("coverage", ""); r.Floor != "" && coverage.Value != nil {
		line = fmt.Sprintf("With a floor of %s on confidence, it answers %s of rows. Accuracy is of those alone. ", r.Floor, told(coverage))
	}
	if outside := r.Evidence.Of(answered.Of("")).By(byAnswer.Only(r.isOutOfScope)); outside.Tried.N > 0 {
		line += fmt.Sprintf("Of %s that are out of its scope, it answers %s.", say.Count(outside.Tried.N, "row"), findings.ShareOf(outside, 1))
	}
	return strings.TrimSpace(line)
}

// floors are for a model that has no threshold to speak of, and that errs enough to gain from one.
func floors(r *Facts) string {
	cuts := r.cuts("")
	const nearlyAll = 0.99
	if r.Focus() != nil || len(cuts) == 0 || cuts[0].Accuracy == nil || *cuts[0].Accuracy > nearlyAll {
		return ""
	}
	// Only rows in its scope should be answered.
	inScope := 1 - r.Evidence.Of(answered.Of("")).By(func(a evidence.Answers) (_, _ bool) { return true, r.isOutOfScope(a) }).Rate()
	var offers []string
	for _, coverage := range []float64{0.9, 0.8} {
		at := slices.IndexFunc(cuts, func(t schemas.Threshold) bool { return *t.Coverage < coverage*inScope })
		if at < 1 || *cuts[at-1].Accuracy <= *cuts[0].Accuracy {
			continue
		}
		t := cuts[at-1]
		offer := fmt.Sprintf("at %v, it would answer %s of rows and get %.1f%% of those right", t.Threshold, say.Percent(*t.Coverage), 100**t.Accuracy)
		if t.OutOfScopeRate != nil {
			offer += fmt.Sprintf(", answering %s of those out of scope", say.Percent(*t.OutOfScopeRate))
		}
		offers = append(offers, offer)
	}
	if offers == nil {
		return ""
	}
	return "A floor on confidence (--abstain-below) would help: " + strings.Join(slices.Compact(offers), "; ") + "."
}

// labelRates are all that can be said without gold labels.
func labelRates(r *Facts, of metrics.Summary) []string {
	if answeredRows(r).N == 0 {
		return nil
	}
	rate := func(label string) float64 { return optional.Value(of.Metric("label_rate", label).Value) }
	labels := slices.SortedStableFunc(slices.Values(r.Labels), func(x, y string) int { return cmp.Compare(rate(y), rate(x)) })
	var rates []string
	for _, label := range labels[:min(len(labels), fewLabels)] {
		rates = append(rates, fmt.Sprintf("%s to %s", say.Quote(label), told(of.Metric("label_rate", label))))
	}
	lines := []string{fmt.Sprintf("Of %s, it gives %s.", say.Count(answeredRows(r).N, "row"), say.Series(rates, fewLabels))}
	// Of two labels, the rarer is the one that a filter stops. Of more, it is any but the commonest.
	what, isStopped := "Its label is not "+say.Quote(labels[0]), func(a evidence.Answers) (_, _ bool) { return true, a.Predicted != labels[0] }
	if len(labels) == 2 && r.Floor == "" {
		what = "It gives " + say.Quote(labels[1])
	}
	for _, column := range r.Evidence.Subjects(sliced) {
		parts := slices.DeleteFunc(r.Evidence.Parts(sliced, column), func(k evidence.Key) bool { return r.Evidence.Of(k).Where(evidence.Any).N < leastSliceRows })
		shareOf := func(k evidence.Key) findings.Share { return findings.ShareOf(r.Evidence.Of(k).By(isStopped), 1) }
		lows := map[evidence.Key]float64{}
		for _, k := range parts {
			lows[k] = shareOf(k).Low
		}
		slices.SortStableFunc(parts, func(x, y evidence.Key) int { return cmp.Compare(lows[y], lows[x]) })
		var shares []string
		for _, k := range parts {
			shares = append(shares, fmt.Sprintf("%s of %s", shareOf(k), say.Quote(k.Part)))
		}
		if len(parts) > 1 && column != byLength {
			lines = append(lines, fmt.Sprintf("%s most often, by %s, for %s.", what, column, say.Series(shares, fewLabels)))
		}
	}
	return lines
}
