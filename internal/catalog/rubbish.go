package catalog

import (
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Rubbish replaces each row's words while its label stays.
var Rubbish = declare(Kind{
	Name:  "rubbish",
	Title: "Rubbish",
	Lead: "Each text had its words replaced by meaningless ones, or removed, while the model kept its label. " +
		"A model that knew nonsense for what it is would be far less sure of that than of real text.",
	Place:  1,
	Tables: []*Table{RubbishRows, Cues, Paths},
	Metrics: []Metric{
		allRows,
		okRows.titled("Rows made rubbish"),
		{Name: "rows_unedited", Estimator: metrics.Count, Title: "that lost their label with every edit", Status: true, Meaning: "Those that lost their label with every edit"},
		{Name: "rows_misclassified", Estimator: metrics.Count, Title: "misclassified", Status: true, Meaning: "Those that the model got wrong, which are not searched"},
		{Name: "rows_no_modifiable_words", Estimator: metrics.Count, Title: "with no modifiable words", Status: true, Unjudged: true, Meaning: "Those with no word to replace"},
		emptyRows, errorRows, truncatedRows,
		{Name: "rows_capped", Estimator: metrics.Count, Title: "stopped by the query cap", Status: true, Meaning: "Those whose search --max-queries-per-row cut short"},
		accuracy,
		{Name: "original_confidence", Estimator: metrics.Fraction, Title: "Confidence on originals", Meaning: "The mean confidence on the searched texts as they stand"},
		{
			Name: "confidence", Estimator: metrics.Fraction, Title: "Confidence on rubbish", Better: Lower,
			Meaning: "The mean confidence on the rubbish that was found. The AGPS paper calls it Con",
		},
		{
			Name: "random_confidence", Estimator: metrics.Fraction, Title: "  on random rubbish", Better: Lower,
			Meaning: "The mean confidence on texts whose words were replaced at random",
		},
		{
			Name: "modification_rate", Estimator: metrics.Fraction, Title: "Modifiable words changed", Better: Lower,
			Meaning: "The mean share of a searched text's modifiable words that were replaced or removed. The AGPS paper calls it Mod",
		},
		{Name: "words_changed", Estimator: metrics.Fraction, Title: "All words changed", Better: Lower, Meaning: "The same share of all its words"},
		{
			Name: "similarity", Estimator: metrics.Cosine, Title: "Similarity to the original", Better: Higher, Instrument: "similarity-model",
			Meaning: "The mean cosine of a text's embedding with its rubbish's. The AGPS paper calls it Sim",
		},
		{
			Name: "confident_rubbish_rate", Estimator: metrics.Rate, Title: "Confident rubbish", Better: Lower,
			Meaning: "The share of searched texts that lost every modifiable word, and kept their label at 90% or more, or with no smaller a margin. Rubbish that keeps even one such word does not count, however confident, so a reduction seldom does",
		},
		{
			Name: "rubbish_auroc", Estimator: metrics.AUROC, Title: "Rubbish AUROC", Better: Higher, Footnote: explainAUROC,
			Meaning: "The chance that the model is surer of a real text than of random nonsense. At 0.5 it cannot tell them apart",
		},
		{Name: "queries", Estimator: metrics.Amount, Title: "Queries a row", Meaning: "The mean number of texts put to the model for a searched row"},
	},
	Show:           showRubbish,
	Find:           findNonsense,
	InAudit:        true,
	Authority:      4,
	IsSeldomAFault: true,
	Work:           Work{Title: "rows searched", Metric: "confident_rubbish_rate"},
	Usual:          []string{"accuracy", "rubbish_auroc", "confident_rubbish_rate"},
	ReportColumns: []Column{
		{Metric: "accuracy", Meaning: "on the sampled rows"},
		{Metric: "rubbish_auroc", Meaning: "1 tells nonsense from text, 0.5 cannot"},
		{Metric: "confident_rubbish_rate", Meaning: "texts made nonsense at 90% or more", ForScores: "texts made nonsense, with no smaller a margin"},
		{Metric: "original_confidence", Title: "Confidence on text"},
		{Metric: "confidence", NoMerit: true},
		{Metric: "modification_rate", Title: "Modified", NoMerit: true},
		{Metric: "similarity", Title: "Similarity"},
		{Metric: "queries", Title: "Queries"},
	},
	// These are the paper's names.
	SweepColumns: []Column{
		{Metric: "rows_ok", Title: "Rows"},
		{Metric: "confidence", Title: "Con"},
		{Metric: "modification_rate", Title: "Mod"},
		{Metric: "similarity", Title: "Sim"},
		{Metric: "queries", Title: "Queries"},
	},
	Harmless:    []string{"paths", "short_paths", "trace"},
	HasDefaults: true,
})

func explainAUROC(float64) string {
	return "Rubbish AUROC is 1 if the model is always surer of real text than of random rubbish, and 0.5 if it cannot tell them apart."
}

// Its tables.
var (
	RubbishRows = declareTable(rows[schemas.Rubbish]{
		Name: "rubbish",
		Subject: func(r *schemas.Rubbish) Subject {
			return Subject{Example: r.Example, Predicted: r.OriginalPredicted, Confidence: r.OriginalConfidence, Score: r.OriginalScore}
		},
		Edited: func(r *schemas.Rubbish) Subject {
			return answer(r.Context, r.RubbishText, r.OriginalPredicted, r.Confidence, r.Score)
		},
		Observe: observeRubbish,
		Count:   func(r *schemas.Rubbish, t metrics.Tally) { t.CountCues(r) },
		Try:     tryRubbish,
	})
	Cues  = declareTable(rows[schemas.Cue]{Name: "cues", Optional: true, IsSmall: true})
	Paths = declareTable(rows[schemas.Step]{Name: "paths", Optional: true})
)

// Confident is the probability from which fully replaced rubbish counts as confident.
const Confident = 0.9

func observeRubbish(r *schemas.Rubbish, o Observer) {
	g := observeExample(o, r.Example, r.OriginalPredicted, r.Truncated)
	g.AddIf("rows_unedited", r.Status == schemas.StatusUnedited)
	g.AddIf("rows_misclassified", r.Status == schemas.StatusMisclassified)
	g.AddIf("rows_no_modifiable_words", r.Status == schemas.StatusNoModifiableWords)
	g.AddIf("rows_capped", optional.Value(r.Capped))
	if o.Defaults.Refuse(optional.Value(r.OriginalPredicted)) {
		return
	}
	if r.RandomPredicted != nil {
		observeRandomText(r, o.Defaults, g)
	}
	if !Searched(r) {
		return
	}
	addIfKnown(g, "original_confidence", r.OriginalConfidence)
	g.Add("modification_rate", *r.ModificationRate)
	g.Add("words_changed", float64(len(r.Edits))/float64(*r.WordCount))
	g.Add("queries", float64(*r.Queries))
	g.AddIf("confident_rubbish_rate", isConfidentRubbish(r))
	// A run with no versions calls an unedited row ok, so the edits decide.
	if len(r.Edits) == 0 {
		return
	}
	addIfKnown(g, "confidence", r.Confidence)
	addIfKnown(g, "similarity", r.Similarity)
}

// isConfidentRubbish is of a row that was searched. A regression head gives no confidence,
// so its rubbish must lie at least as far from the threshold as the real text did.
func isConfidentRubbish(r *schemas.Rubbish) bool {
	if len(r.Edits) == 0 || *r.Modified < *r.Modifiable {
		return false
	}
	if r.Score != nil {
		return *r.Margin >= *r.OriginalMargin
	}
	return *r.Confidence >= Confident
}

func observeRandomText(r *schemas.Rubbish, defaults Defaults, g metrics.Group) {
	if defaults.Refuse(*r.RandomPredicted) && *r.RandomMargin > 0 {
		// The next label trails by as much as the default leads.
		g.AddMargins("rubbish_auroc", *r.OriginalMargin, -*r.RandomMargin)
		return
	}
	addIfKnown(g, "random_confidence", r.RandomConfidence)
	g.AddMargins("rubbish_auroc", *r.OriginalMargin, *r.RandomMargin)
}

// Searched reports whether a row was searched, whatever came of that.
func Searched(r *schemas.Rubbish) bool {
	return r.Status == schemas.StatusOK || r.Status == schemas.StatusUnedited
}
