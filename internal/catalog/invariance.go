package catalog

import (
	"fmt"

	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/evade"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Invariance edits each row in ways that should leave its label alone.
var Invariance = declare(Kind{
	Name:   "invariance",
	Title:  "Invariance",
	Lead:   "How often the label changes with an edit that leaves the meaning alone. Some edits may rightly matter, as capitals do to a spam filter.",
	Place:  4,
	Tables: []*Table{Variants, Fillings, HarmlessWords},
	Metrics: append([]Metric{
		allRows.overall(), emptyRows.overall(), errorRows.overall(),
		{Name: "rows_read", Estimator: metrics.Total, Title: "Rows edited", Meaning: "The rows that were put to the model as they stand"},
		{Name: "rows_refused", Estimator: metrics.Total, Title: "that the model refused", Status: true, Meaning: "Those that got no answer"},
		{Name: "variants", Estimator: metrics.Total, Title: "Variants", Meaning: "The edited texts that got an answer"},
		{Name: "variants_skipped", Estimator: metrics.Total, Meaning: "Those that got none"},
		{Name: "templates_filled", Estimator: metrics.Total, Title: "Templates filled", Meaning: "The rows of the table templates"},
		{
			Name: "everyday_flip_rate", Estimator: metrics.Ratio, Title: "Flips by everyday edits", Better: Lower,
			Meaning: "The share of all texts with an everyday edit whose label changed, for better or worse",
		},
	}, editMetrics()...),
	Show:      showEdits,
	Find:      findBrittleLabels,
	List:      listCosts,
	Cure:      cureEdit,
	InAudit:   true,
	Authority: 3,
	Work:      Work{Title: "variants classified", Metric: "variants", Skipped: "variants_skipped", Units: "variants", Why: "got no answer"},
	Usual:     []string{},
	Harmless:  []string{"edits", "no_templates", "adaptive_rows", "harmless_labels"},
	ReportColumns: []Column{
		{Metric: "everyday_flip_rate", Meaning: "labels changed by case, typos and the like"},
	},
})

// editMetrics has a flip rate for each built-in edit, and the escapes at each size for those that adapt.
func editMetrics() (all []Metric) {
	const (
		ofEdited   = "Of the rows that the edit changed, the share whose label did, under the label of the original"
		ofSearched = "The same share of the rows searched. Up to four labels have equally many of those, so read each label's figure"
		ofEscapes  = "The share of the rows searched that escape with at most so many changes"
	)
	for _, e := range new(edits.Settings).Chosen(0) {
		all = append(all, Metric{Name: flipRateOf(e.Name), Estimator: metrics.Rate, Better: Lower, Meaning: ofEdited})
	}
	for _, edit := range edits.Adaptive {
		all = append(all, Metric{Name: flipRateOf(edit), Estimator: metrics.Rate, Better: Lower, Needs: adaptiveSetting, Meaning: ofSearched})
		for _, size := range evade.Sizes {
			all = append(all, Metric{Name: escapeRateOf(edit, size), Estimator: metrics.Rate, Better: Lower, Needs: adaptiveSetting, Meaning: ofEscapes})
		}
	}
	return all
}

const adaptiveSetting = "adaptive_rows"

func escapeRateOf(edit string, size int) string { return fmt.Sprintf("%s_escape_rate_%d", edit, size) }

func flipRateOf(edit string) string { return edit + "_flip_rate" }

// Its tables.
var (
	Variants = declareTable(rows[schemas.Variant]{
		Name: "variants",
		Subject: func(r *schemas.Variant) Subject {
			return Subject{Example: r.Example, Predicted: r.OriginalPredicted, Confidence: r.OriginalConfidence, Score: r.OriginalScore, Truncated: r.Truncated}
		},
		Edited: func(r *schemas.Variant) Subject {
			return answer(r.Context, &r.EditedText, r.Predicted, r.Confidence, r.Score)
		},
		ObserveTogether: observeVariants,
		Try:             tryVariant,
		Study:           countMentions,
	})
	Fillings = declareTable(rows[schemas.Filling]{
		Name:     "templates",
		Optional: true,
		Edited:   func(r *schemas.Filling) Subject { return answer(nil, &r.Text, &r.Predicted, r.Confidence, r.Score) },
		Count:    func(_ *schemas.Filling, t metrics.Tally) { t.Count("templates_filled", 1) },
		Try:      tryFilling,
	})
	HarmlessWords = declareTable(rows[schemas.HarmlessWord]{Name: "harmless_words", Optional: true, IsSmall: true})
)

// observeVariants counts a row under the label that it got as it stands.
func observeVariants(together []schemas.Variant, o Observer) {
	g := o.Under(together[0].OriginalPredicted)
	g.Weight = optional.Value(together[0].Weight)
	g.Add("rows_read", 1)
	if together[0].OriginalPredicted == nil {
		g.Add("rows_refused", 1)
		return
	}
	var everyday, flipped float64
	for _, v := range together {
		if v.Flipped == nil {
			g.Add("variants_skipped", 1)
			continue
		}
		g.Add("variants", 1)
		g.AddIf(flipRateOf(v.Edit), *v.Flipped)
		for i := 0; isAdaptive(v.Edit) && i < len(evade.Sizes); i++ {
			g.AddIf(escapeRateOf(v.Edit, evade.Sizes[i]), escapesWithin(&v, evade.Sizes[i]))
		}
		if v.Family == edits.Everyday {
			everyday++
		}
		if v.Family == edits.Everyday && optional.Value(v.Flipped) {
			flipped++
		}
	}
	g.AddRatio("everyday_flip_rate", flipped, everyday)
}
