package metrics

import "github.com/drivel-go/drivel/schemas"

// confident is the probability from which fully replaced rubbish counts as confident.
const confident = 0.9

// The metrics of each table, in the summary's order.
var (
	Predictions = []Definition{
		{"rows", count}, {"rows_ok", count}, {"rows_empty", count}, {"rows_error", count}, {"rows_truncated", count},
		{"accuracy", rate}, {"confidence", fraction},
	}
	Rubbish = []Definition{
		{"rows", count}, {"rows_ok", count}, {"rows_unedited", count}, {"rows_misclassified", count}, {"rows_no_modifiable_words", count},
		{"rows_empty", count}, {"rows_error", count}, {"rows_truncated", count}, {"rows_capped", count},
		{"accuracy", rate}, {"original_confidence", fraction}, {"confidence", fraction}, {"random_confidence", fraction},
		{"modification_rate", fraction}, {"words_changed", fraction}, {"similarity", cosine},
		{"confident_rubbish_rate", rate}, {"rubbish_auroc", auroc}, {"queries", amount},
	}
)

var statuses = []string{"rows_ok", "rows_unedited", "rows_misclassified", "rows_no_modifiable_words", "rows_empty", "rows_error"}

// example counts a row under its gold label or, lacking one, its predicted label.
func example(see func(Observation), e schemas.Example, predicted *string, truncated *bool) group {
	g := groupOf(see, e.Label, predicted)
	g.add("rows", 1)
	for _, metric := range statuses {
		g.addIf(metric, e.Status == metric[len("rows_"):])
	}
	g.addIf("rows_truncated", truncated != nil && *truncated)
	if e.Label != nil && predicted != nil {
		g.addIf("accuracy", *e.Label == *predicted)
	}
	return g
}

func (d Defaults) rubbish(see func(Observation), r *schemas.Rubbish) {
	g := example(see, r.Example, r.OriginalPredicted, r.Truncated)
	g.addIf("rows_capped", r.Capped != nil && *r.Capped)
	if r.OriginalPredicted != nil && d[*r.OriginalPredicted] {
		return
	}
	if r.RandomConfidence != nil && d[*r.RandomPredicted] && *r.RandomMargin > 0 {
		// The next label trails by as much as the default leads.
		g.addMargins("rubbish_auroc", *r.OriginalMargin, -*r.RandomMargin)
	} else if r.RandomConfidence != nil {
		g.add("random_confidence", *r.RandomConfidence)
		g.addMargins("rubbish_auroc", *r.OriginalMargin, *r.RandomMargin)
	}
	if !Searched(r) {
		return
	}
	g.add("original_confidence", *r.OriginalConfidence)
	g.add("modification_rate", *r.ModificationRate)
	g.add("words_changed", float64(len(r.Edits))/float64(*r.WordCount))
	g.add("queries", float64(*r.Queries))
	// The first release called an unedited row ok, so the edits decide.
	isRubbish := len(r.Edits) > 0
	g.addIf("confident_rubbish_rate", isRubbish && *r.Modified == *r.Modifiable && *r.Confidence >= confident)
	if !isRubbish {
		return
	}
	g.add("confidence", *r.Confidence)
	if r.Similarity != nil {
		g.add("similarity", *r.Similarity)
	}
}

// Searched reports whether a row was searched, whatever came of that.
func Searched(r *schemas.Rubbish) bool {
	return r.Status == schemas.StatusOK || r.Status == schemas.StatusUnedited
}
