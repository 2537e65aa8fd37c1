package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// mostLabels is how many labels the summary shows.
const mostLabels = 8

// A line is a metric and what a reader would call it.
type line struct{ metric, title string }

var (
	statusLines = []line{
		{"rows_unedited", "that lost their label with every edit"}, {"rows_misclassified", "misclassified"}, {"rows_no_modifiable_words", "with no modifiable words"},
		{"rows_empty", "empty"}, {"rows_error", "with errors"},
		{"rows_truncated", "longer than the model reads"}, {"rows_capped", "stopped by the query cap"},
	}
	metricLines = map[string][]line{
		"predict": {{"rows", "Rows"}, {"accuracy", "Accuracy"}, {"confidence", "Confidence"}},
		"sensitivity": {
			{"words", "Words"}, {"words_tried", "Words tried"}, {"model_calls", "Model calls"},
			{"perturbations", "Replacements"}, {"flips", "Flips"}, {"flip_rate", "Flip rate"}, {"meaning_kept_rate", "Flips that keep the meaning"},
			{"sasr", "Words that flip here too (SASR)"},
		},
		"rubbish": {
			{"rows_ok", "Rows made rubbish"}, {"accuracy", "Accuracy"},
			{"original_confidence", "Confidence on originals"}, {"confidence", "Confidence on rubbish"},
			{"random_confidence", "  on random rubbish"},
			{"modification_rate", "Modifiable words changed"}, {"words_changed", "All words changed"}, {"similarity", "Similarity to the original"},
			{"confident_rubbish_rate", "Confident rubbish"}, {"rubbish_auroc", "Rubbish AUROC"}, {"queries", "Queries a row"},
		},
	}
)

type summary []schemas.Metric

func (s summary) find(metric, label string) schemas.Metric { return Find(s, metric, label) }

// Find gives a row of a summary, by a label that is empty for all rows, or else the zero Metric.
func Find(s []schemas.Metric, metric, label string) schemas.Metric {
	i := slices.IndexFunc(s, func(m schemas.Metric) bool { return m.Metric == metric && value(m.Label) == label })
	if i < 0 {
		return schemas.Metric{}
	}
	return s[i]
}

// labels lists the labels, those with the most rows first if some must be left out.
func (s summary) labels() (shown []string, hidden int) {
	rows := slices.DeleteFunc(slices.Clone(s), func(m schemas.Metric) bool {
		return m.Label == nil || m.Metric != "rows" && m.Metric != "perturbations"
	})
	slices.SortStableFunc(rows, func(a, b schemas.Metric) int { return cmp.Compare(b.N, a.N) })
	for _, m := range rows[:min(len(rows), mostLabels)] {
		shown = append(shown, *m.Label)
	}
	slices.Sort(shown)
	return shown, len(rows) - len(shown)
}

// Summary prints a command's metrics, overall and by label.
func (p Printer) Summary(command string, all []schemas.Metric) {
	s := summary(all)
	labels, hidden := s.labels()
	lines := slices.DeleteFunc(slices.Clone(metricLines[command]), func(l line) bool { return s.find(l.metric, "").Value == nil })
	rows := []table.Row{{"", "All", "95% interval"}}
	for _, l := range lines {
		m := s.find(l.metric, "")
		rows = append(rows, table.Row{l.title, Figure(l.metric, m.Value), Interval(m)})
	}
	for i, label := range labels {
		wider := slices.Clone(rows)
		wider[0] = append(slices.Clip(wider[0]), text.Snip(Clean(label), 20, "…"))
		for j, l := range lines {
			var cell string
			if m := s.find(l.metric, label); m.Metric != "" {
				cell = Figure(l.metric, m.Value)
			}
			wider[j+1] = append(slices.Clip(wider[j+1]), cell)
		}
		if text.LongestLineLen(grid(1, wider)) > p.Width {
			hidden += len(labels) - i
			break
		}
		rows = wider
	}
	p.table(1, rows)
	if hidden > 0 {
		p.Note("The summary table has %s.", english.Plural(hidden, "more label", ""))
	}
	var others []string
	for _, l := range statusLines {
		if n := value(s.find(l.metric, "").Value); n > 0 {
			others = append(others, humanize.Comma(int64(n))+" "+l.title)
		}
	}
	if len(others) > 0 {
		p.Note("Of %s rows: %s.", Figure("rows", s.find("rows", "").Value), strings.Join(others, ", "))
	}
	if n := value(s.find("sentences_skipped", "").Value); n > 0 {
		p.Note("In %s, the word lay past what the model reads or a model gave no answer.", english.Plural(int(n), "sentence", ""))
	}
	if s.find("rubbish_auroc", "").Value != nil {
		p.Note("Rubbish AUROC is 1 if the model is always surer of real text than of random rubbish, and 0.5 if it cannot tell them apart.")
	}
}

// Figure writes a metric's value as a reader expects it.
func Figure(metric string, v *float64) string {
	switch {
	case v == nil:
		return "–"
	case metrics.IsCount(metric):
		return humanize.Comma(int64(*v))
	case metric == "queries":
		return humanize.FormatFloat("#,###.#", *v)
	case metric == "rubbish_auroc", metric == "similarity":
		return fmt.Sprintf("%.3f", *v)
	}
	return percent(*v)
}

func percent(v float64) string { return fmt.Sprintf("%.2f%%", 100*v) }

// Interval writes a metric's interval, if it has one.
func Interval(m schemas.Metric) string {
	if m.Low == nil {
		return ""
	}
	return strings.TrimSuffix(Figure(m.Metric, m.Low), "%") + "–" + Figure(m.Metric, m.High)
}

func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
