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
		{"rows", count}, {"rows_ok", count}, {"rows_misclassified", count}, {"rows_no_modifiable_words", count},
		{"rows_empty", count}, {"rows_error", count}, {"rows_truncated", count}, {"rows_capped", count},
		{"accuracy", rate}, {"original_confidence", fraction}, {"confidence", fraction}, {"random_confidence", fraction},
		{"modification_rate", fraction}, {"words_changed", fraction}, {"similarity", cosine},
		{"confident_rubbish_rate", rate}, {"rubbish_auroc", auroc}, {"queries", amount},
	}
)

var statuses = []string{
	schemas.StatusOK, schemas.StatusMisclassified, schemas.StatusNoModifiableWords, schemas.StatusEmpty, schemas.StatusError,
}

// Add counts a slice of rows of any table. One input row's perturbations must come together.
func (t Tally) Add(rows any) {
	switch rows := rows.(type) {
	case []schemas.Prediction:
		for _, r := range rows {
			if g := t.example(r.Example, r.Predicted, r.Truncated); r.Confidence != nil {
				g.add("confidence", *r.Confidence)
			}
		}
	case []schemas.Rubbish:
		for i, r := range rows {
			t.example(r.Example, r.OriginalPredicted, r.Truncated).rubbish(&rows[i])
		}
	case []schemas.Transfer:
		for _, r := range rows {
			t.transfer(r)
		}
	case []schemas.Word:
		for _, w := range rows {
			t.word(w)
		}
	case []schemas.Perturbation:
		t.perturbations(rows)
	}
}

// example counts a row under its gold label or, lacking one, its predicted label.
func (t Tally) example(e schemas.Example, predicted *string, truncated *bool) group {
	g := t.group(e.Label, predicted)
	g.add("rows", 1)
	for _, status := range statuses {
		g.addIf("rows_"+status, e.Status == status)
	}
	g.addIf("rows_truncated", truncated != nil && *truncated)
	if e.Label != nil && predicted != nil {
		g.addIf("accuracy", *e.Label == *predicted)
	}
	return g
}

func (g group) rubbish(r *schemas.Rubbish) {
	g.addIf("rows_capped", r.Capped != nil && *r.Capped)
	if r.RandomConfidence != nil {
		g.add("random_confidence", *r.RandomConfidence)
		g.addMargins("rubbish_auroc", *r.OriginalMargin, *r.RandomMargin)
	}
	if r.Status != schemas.StatusOK {
		return
	}
	g.add("original_confidence", *r.OriginalConfidence)
	g.add("confidence", *r.Confidence)
	g.add("modification_rate", *r.ModificationRate)
	g.add("words_changed", float64(len(r.Edits))/float64(*r.WordCount))
	if r.Similarity != nil {
		g.add("similarity", *r.Similarity)
	}
	g.addIf("confident_rubbish_rate", *r.Modified == *r.Modifiable && *r.Confidence >= confident)
	g.add("queries", float64(*r.Queries))
	g.cues(r)
}
