package html

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

func comma(n any) string { return humanize.Comma(reflect.ValueOf(n).Int()) }

func percent(v float64) string {
	return fmt.Sprintf("%.1f%%", min(100*v, map[bool]float64{true: 99.9, false: 100}[v < 1]))
}

// brief is a metric's value to three figures.
func brief(metric string, v *float64) string {
	figure := terminal.Figure(metric, v)
	if strings.HasSuffix(figure, "%") {
		return percent(*v)
	}
	return figure
}

func range95(m schemas.Metric) string {
	if m.Low == nil {
		return ""
	}
	return strings.TrimSuffix(brief(m.Metric, m.Low), "%") + "–" + brief(m.Metric, m.High)
}

// short bounds a name that the user chose.
func short(s string) string { return fmt.Sprintf("%.400s", text.Snip(s, 60, "…")) }

// A column is a metric, what a reader would call it, and what it means.
type column struct{ Metric, Title, Meaning string }

var columns = map[string][]column{
	"rubbish": {
		{"accuracy", "Accuracy", "on the sampled rows"},
		{"rubbish_auroc", "Rubbish AUROC", "1 tells nonsense from text, 0.5 cannot"},
		{"confident_rubbish_rate", "Confident rubbish", "texts made nonsense at 90% or more"},
		{"original_confidence", "Confidence on text", ""}, {"confidence", "Confidence on rubbish", ""},
		{"modification_rate", "Modified", ""}, {"similarity", "Similarity", ""}, {"queries", "Queries", ""},
	},
	"sensitivity": {
		{"flip_rate", "Flip rate", "replacements that change the label"}, {"sasr", "SASR", "words that flip held-out text too"},
		{"words_tried", "Words tried", ""}, {"model_calls", "Model calls", ""},
	},
	"predict": {{"accuracy", "Accuracy", "on the sampled rows"}, {"confidence", "Confidence", "mean, in the predicted label"}},
}

// A tile is one headline figure.
type tile struct {
	column
	Of schemas.Metric
}

func distinct(runs []*review.Run, name func(*review.Run) string) (names []string) {
	for _, r := range runs {
		if n := short(name(r)); !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	return names
}

func listed(names []string, noun string) string {
	if len(names) > 2 {
		return english.Plural(len(names), noun, "")
	}
	return strings.Join(names, " and ")
}

func (v *view) heading() {
	v.Title = listed(distinct(v.Runs, (*review.Run).ModelName), "model")
	// A sweep may give one name to a model for each dataset.
	if models := distinct(v.Runs, func(r *review.Run) string { return r.Models["model"].Digest }); len(models) > 3 {
		v.Title = listed(slices.DeleteFunc(models, func(digest string) bool { return digest == "" }), "model")
	}
	v.Subtitle = "On " + listed(distinct(v.Runs, (*review.Run).DataName), "dataset")
	if len(distinct(v.Runs, func(r *review.Run) string { return r.Command })) < len(v.Runs) {
		v.Subtitle += fmt.Sprintf(", in %d runs", len(v.Runs))
		return
	}
	for i, r := range v.Runs {
		if i == 0 && r.SelectedRows < r.InputRows {
			v.Subtitle += fmt.Sprintf(": a sample of %s of its %s rows", comma(r.SelectedRows), comma(r.InputRows))
		} else if i == 0 {
			v.Subtitle += fmt.Sprintf(": all %s rows", comma(r.InputRows))
		}
		for _, c := range columns[r.Command] {
			if m := r.Metric(c.Metric, ""); c.Meaning != "" && m.Value != nil {
				v.Tiles = append(v.Tiles, tile{c, m})
			}
		}
	}
}

// about is where a run came from.
type about struct {
	Title, Command string
	Facts          [][2]string
}

func describe(r *review.Run, title string) about {
	a := about{Title: title, Command: r.Command}
	add := func(name, value string) {
		if value != "" {
			a.Facts = append(a.Facts, [2]string{name, fmt.Sprintf("%.600s", value)})
		}
	}
	add("Run", r.RunID)
	add("Rows", fmt.Sprintf("%s of %s in %s", comma(r.SelectedRows), comma(r.InputRows), r.DataName()))
	var statuses []string
	for _, status := range []string{"unedited", "misclassified", "no_modifiable_words", "empty", "error", "truncated", "capped"} {
		if n := r.Count("rows_" + status); n > 0 {
			statuses = append(statuses, comma(n)+" "+strings.ReplaceAll(status, "_", " "))
		}
	}
	add("Among them", strings.Join(statuses, ", "))
	add("Default labels, left out", strings.Join(slices.Sorted(maps.Keys(r.Defaults)), ", "))
	for _, role := range slices.Sorted(maps.Keys(r.Models)) {
		if m := r.Models[role]; role != "scout" {
			add(cmp.Or(map[string]string{"mlm": "Masked LM", "model": "Classifier"}[role], role), fmt.Sprintf("%s (%.19s)", review.ShortName(m.URI), m.Digest))
		}
	}
	var settings []string
	for _, name := range []string{"seed", "method", "modify", "max_queries_per_row", "policy", "budget", "exhaustive", "min_count", "only_label", "max_text_words", "text_column", "label_column"} {
		if value := r.Setting(name); value != "" && value != "false" && (value != "0" || name == "seed") {
			settings = append(settings, name+" "+value)
		}
	}
	add("Settings", strings.Join(settings, ", "))
	return a
}

// A labelTable has a run's metrics for each label.
type labelTable struct {
	Title   string
	Columns []column
	Rows    []labelRow
	// All counts the labels that occur, of which Rows are the most frequent.
	All int
}

type labelRow struct {
	Label   string
	Default bool
	Rows    int64
	Metrics []schemas.Metric
}

func byLabel(r *review.Run, title string, most int) labelTable {
	t, found := labelTable{Title: title}, map[review.Key]schemas.Metric{}
	for _, m := range r.Summary {
		if m.Label == nil {
			continue
		}
		if found[review.Key{Metric: m.Metric, Label: *m.Label}] = m; m.Metric == "rows" {
			t.Rows = append(t.Rows, labelRow{Label: *m.Label, Default: r.Defaults[*m.Label], Rows: m.N})
		}
	}
	slices.SortStableFunc(t.Rows, func(a, b labelRow) int { return cmp.Compare(b.Rows, a.Rows) })
	t.All, t.Rows = len(t.Rows), t.Rows[:min(len(t.Rows), most)]
	for _, c := range columns[r.Command][:min(5, len(columns[r.Command]))] {
		if r.Metric(c.Metric, "").Value == nil {
			continue
		}
		t.Columns = append(t.Columns, c)
		for i, row := range t.Rows {
			t.Rows[i].Metrics = append(row.Metrics, found[review.Key{Metric: c.Metric, Label: row.Label}])
		}
	}
	return t
}
