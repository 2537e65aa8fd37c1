package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

func showErrors(r *Facts) ([]Listing, error) {
	point := PointListing(r.Points(r.Aims))
	point.Title, point.Charts = "The operating point", r.curves()
	if len(point.Rows) == 0 {
		point.Note = ""
	}
	columns := []Column{{Metric: "recall"}, {Metric: "precision"}, {Metric: "false_positive_rate"}, {Metric: "auroc"}, {Metric: "label_rate"}}
	return []Listing{point, r.byLabel(columns...), r.listPairs(), r.listSlices(), r.listSurest()}, nil
}

// curves are of the labels in focus, or of the second of two. Any other model has only its floor on confidence to set.
func (r *Facts) curves() (charts []Chart) {
	labels := r.Focus()
	if labels == nil && len(r.Labels) == 2 {
		labels = r.Labels[1:]
	}
	for _, label := range labels {
		if cuts := r.cuts(label); len(cuts) > 0 {
			charts = append(charts, r.curvesOf(label, cuts)...)
		}
	}
	if floors := r.cuts(""); charts == nil && len(floors) > 0 {
		at, _ := strconv.ParseFloat(r.Floor, 64) // with none, it is 0
		charts = append(charts, Chart{Title: "If it answers only from some confidence up", Axis: "floor on confidence", Series: slices.Concat(
			line("Accuracy of the answers", floors, func(t schemas.Threshold) *float64 { return t.Accuracy }),
			line("Rows answered", floors, func(t schemas.Threshold) *float64 { return t.Coverage }),
			line("Out of scope, and answered", floors, func(t schemas.Threshold) *float64 { return t.OutOfScopeRate }),
			[]Series{upright(fmt.Sprint("As it runs: ", at), at)},
		)})
	}
	return charts
}

func (r *Facts) curvesOf(label string, cuts []schemas.Threshold) []Chart {
	byThreshold := Chart{Title: say.Quote(label) + " at each threshold", Axis: "threshold", Series: slices.Concat(
		line("Recall", cuts, func(t schemas.Threshold) *float64 { return t.Recall }),
		line("Precision", cuts, func(t schemas.Threshold) *float64 { return t.Precision }),
		line("False alarms", cuts, func(t schemas.Threshold) *float64 { return t.FalsePositiveRate }),
	)}
	if byThreshold.Series == nil {
		byThreshold.Series = line("Given the label", cuts, func(t schemas.Threshold) *float64 { return t.LabelRate })
	}
	if len(r.Labels) == 2 {
		at, told := r.runningThreshold(label, cuts)
		byThreshold.Series = append(byThreshold.Series, upright("As it runs: "+told, at))
	}
	recall, precision := r.Metric("recall", label).Value, r.Metric("precision", label).Value
	if recall == nil || precision == nil {
		return []Chart{byThreshold}
	}
	curve := Series{Name: "Precision"}
	for _, t := range cuts {
		if t.Recall != nil && t.Precision != nil {
			curve.Points = append(curve.Points, [2]float64{fourPlaces(*t.Recall), fourPlaces(*t.Precision)})
		}
	}
	now := Series{Name: "As it runs", Points: [][2]float64{{fourPlaces(*recall), fourPlaces(*precision)}}, IsMark: true}
	return []Chart{byThreshold, {Title: "Its precision against its recall", Axis: "recall", Series: []Series{curve, now}}}
}

// runningThreshold is the user's, or else the roundest at which as many rows get the label as the model gives it to.
func (r *Facts) runningThreshold(label string, cuts []schemas.Threshold) (at float64, told string) {
	if given, err := strconv.ParseFloat(r.Threshold, 64); err == nil && label == cmp.Or(r.Target, r.Labels[1]) {
		return given, r.Threshold
	}
	usual, rate := 0.5, optional.Value(r.Metric("label_rate", label).Value)
	if r.Setting(RegressionSetting) != "" {
		usual = 0
	}
	gap := func(t schemas.Threshold) float64 { return max(rounding, math.Abs(optional.Value(t.LabelRate)-rate)) }
	nearest := slices.MinFunc(cuts, func(a, b schemas.Threshold) int {
		return cmp.Or(cmp.Compare(gap(a), gap(b)), cmp.Compare(math.Abs(a.Threshold-usual), math.Abs(b.Threshold-usual)))
	})
	if nearest.Threshold == usual && gap(nearest) == rounding {
		return usual, fmt.Sprint(usual)
	}
	return nearest.Threshold, fmt.Sprintf("about %.3g", nearest.Threshold)
}

// line is empty if no cut has the figure.
func line(name string, cuts []schemas.Threshold, figure func(schemas.Threshold) *float64) []Series {
	s := Series{Name: name}
	for _, t := range cuts {
		if share := figure(t); share != nil {
			s.Points = append(s.Points, [2]float64{t.Threshold, fourPlaces(*share)})
		}
	}
	if s.Points == nil {
		return nil
	}
	return []Series{s}
}

func upright(name string, at float64) Series {
	return Series{Name: name, Points: [][2]float64{{at, 0}, {at, 1}}, IsMark: true}
}

// PointListing has a row for each threshold.
func PointListing(points []Point) Listing {
	l := Listing{
		Title: "Thresholds", Columns: []string{"For", "Threshold", "Recall", "False alarms", "Precision", "To be sure"}, Names: 1,
		Note: "Ranges are 95% intervals. A threshold that is chosen on these rows may fall short on others. The one to be sure meets the aim with its whole interval.",
	}
	hasOneLabel := len(points) > 0 && points[0].Label == points[len(points)-1].Label
	if hasOneLabel {
		l.Title += " for " + say.Quote(points[0].Label)
	}
	for _, p := range points {
		cells := []string{fmt.Sprintf("recall of %.4g%%", 100*p.Wanted), "none", "", "", "", "–"}
		if p.Aim != "recall" {
			cells[0] = fmt.Sprintf("false alarms of %.4g%%", 100*p.Wanted)
		}
		if !hasOneLabel {
			cells[0] = p.Label + ": " + cells[0]
		}
		if at := p.At; at != nil {
			cells[1] = strconv.FormatFloat(at.Threshold, 'g', -1, 64)
			cells[2] = Cell(schemas.Metric{Metric: "recall", Value: at.Recall, Low: at.RecallLow, High: at.RecallHigh})
			if at.FalsePositiveRate != nil {
				cells[3] = fmt.Sprintf("%.2f%% (%.2f–%.2f%%)", 100**at.FalsePositiveRate, 100**at.FalsePositiveRateLow, 100**at.FalsePositiveRateHigh)
			}
			cells[4] = Brief("precision", at.Precision)
		}
		if p.Sure != nil {
			cells[5] = strconv.FormatFloat(*p.Sure, 'g', -1, 64)
		}
		l.Rows = append(l.Rows, Listed{Cells: cells, Labels: []string{p.Label}})
	}
	return l
}

func (r *Facts) listPairs() Listing {
	l := Listing{Title: "Labels that it confuses", Columns: []string{"Gold label", "Taken for", "Rows", "The other way"}, Names: 2}
	rows := r.Evidence.Of(answered.Of(""))
	taken := func(gold, predicted string) []schemas.Case {
		return evidence.ExamplesOf(ofGold(gold).Only(func(a evidence.Answers) bool { return a.Predicted == predicted }), rows)
	}
	const most = 200
	pairs := r.ConfusedPairs()
	for _, p := range pairs[:min(len(pairs), most)] {
		row := Listed{Cells: []string{p.Gold, p.Predicted, humanize.Comma(p.Rows), humanize.Comma(p.Back)}, Labels: []string{p.Gold, p.Predicted}}
		row.Examples = append(taken(p.Gold, p.Predicted), taken(p.Predicted, p.Gold)...)
		row.More = p.Rows + p.Back - int64(len(row.Examples))
		l.Rows = append(l.Rows, row)
	}
	l.Unlisted = int64(len(pairs) - len(l.Rows))
	return l
}

// listSlices has the surely worst first. Without gold labels, it says how often each gets the label in focus.
func (r *Facts) listSlices() Listing {
	l := Listing{Title: "Slices", Columns: []string{"Slice", "Rows"}, Names: 1}
	hasGold := r.Metric("accuracy", "").Value != nil
	rule, label := evidence.Rule(r.inScope), ""
	if focus := r.Focus(); len(focus) == 1 {
		label = focus[0]
	}
	var columns []Column
	switch {
	case hasGold && label != "":
		columns = []Column{{Metric: "recall", Title: "Recall of " + say.Quote(label)}, {Metric: "false_positive_rate"}}
		fallthrough
	case hasGold:
		l.Columns = append(l.Columns, "Wrong")
	case len(r.Labels) > 0:
		label = cmp.Or(label, r.rarestLabel())
		rule = byGiving(label)
		l.Columns = append(l.Columns, "Given "+say.Quote(label))
	}
	r.Kind.AddColumns(&l, columns)
	for _, column := range r.Evidence.Subjects(sliced) {
		for _, key := range r.Evidence.Parts(sliced, column) {
			rows := r.Evidence.Of(key)
			name, _ := sliceNames(key)
			share := findings.ShareOf(rows.By(rule), 1)
			row := Listed{Cells: []string{name, humanize.Comma(share.N), share.String()}, Share: &share, Examples: evidence.ExamplesOf(rule, rows)}
			for _, c := range columns {
				row.Cells = append(row.Cells, Cell(metrics.OfConfusions(confusionsIn(rows)).Metric(c.Metric, label)))
			}
			if share.N > 0 {
				l.Rows = append(l.Rows, row)
			}
		}
	}
	slices.SortStableFunc(l.Rows, func(a, b Listed) int { return cmp.Compare(b.Share.Low, a.Share.Low) })
	if len(keptColumns(r)) == 0 {
		l.Note = "These go by length alone. --keep adds a column of your own, such as the source or the language."
	}
	return l
}

func (r *Facts) listSurest() Listing {
	l := Listing{Title: "Its surest mistakes", Note: "These are often rows whose gold label is wrong.", Columns: []string{"Text", "Row"}, IsOfTexts: true}
	for _, c := range r.SurestMistakes() {
		l.Rows = append(l.Rows, Listed{Cells: []string{fmt.Sprint(optional.Value(c.RowIndex))}, Examples: []schemas.Case{c}})
	}
	return l
}
