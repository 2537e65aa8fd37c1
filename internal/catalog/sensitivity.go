package catalog

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Sensitivity ranks the words that labels hang on.
var Sensitivity = declare(Kind{
	Name:  "sensitivity",
	Title: "Sensitive words",
	Lead: "How often the label changes when a word is replaced by another that fits. " +
		"A flip can be the right answer, as from “good” to “bad”. It is a fault where the word should not matter.",
	Place:  2,
	Tables: []*Table{Perturbations, Words},
	Metrics: []Metric{
		allRows.overall(), emptyRows.overall(), errorRows.overall(),
		{Name: "words", Estimator: metrics.Total, Title: "Words", Meaning: "The frequent words that the run may try"},
		{Name: "words_tried", Estimator: metrics.Total, Title: "Words tried", Meaning: "The words that it did try"},
		{Name: "sentences_tried", Estimator: metrics.Total, Meaning: "The sentences that gave a result, over all words"},
		{Name: "sentences_skipped", Estimator: metrics.Total, Footnote: explainSkipped, Meaning: "Those whose word lay past what the model reads, or that got no answer"},
		{Name: "model_calls", Estimator: metrics.Total, Title: "Budget spent", Meaning: "The calls that count against --budget"},
		{Name: "rounds", Estimator: metrics.Total, Meaning: "The rounds that the bandit played"},
		{Name: "pulls", Estimator: metrics.Total, Meaning: "The times that it chose a word"},
		{Name: "pulls_per_draw", Estimator: metrics.Total, Meaning: "How many words it chose each time that it looked at them all"},
		{Name: "perturbations", Estimator: metrics.Count, Title: "Replacements", Meaning: "The replacements that were tried, under the label of their original"},
		{Name: "flips", Estimator: metrics.Count, Title: "Flips", Meaning: "Those that changed the label"},
		// A few long texts give it many sentences. Its interval is still as wide as those few rows make it.
		{
			Name: "flip_rate", Estimator: metrics.Ratio, Title: "Weighted flip rate", Better: Lower, RestsOnWork: true,
			Meaning: "The weighted share of replacements that change the label. Each input row counts as one observation",
		},
		{
			Name: "meaning_kept_rate", Estimator: metrics.Ratio, Title: "Flips that keep the meaning", Better: Lower, Instrument: "judge",
			Meaning: "The share of flips in which the judge found the meaning kept",
		},
		{
			Name: "sasr", Estimator: metrics.Share, Title: "Words that flip here too (SASR)", Needs: "verify",
			Meaning: "Under --verify, the share of the words that flip held-out text too",
		},
	},
	Show:      showHangingWords,
	Find:      findHangingWords,
	InAudit:   true,
	Authority: 2,
	Work: Work{
		Title: "sentences tried", Metric: "sentences_tried",
		Skipped: "sentences_skipped", Units: "sentences", Why: "had their word past what the model reads, or got no answer",
	},
	Usual: []string{"flip_rate"},
	ReportColumns: []Column{
		{Metric: "flip_rate", Title: "Flip rate", Meaning: "replacements that change the label"},
		{Metric: "sasr", Title: "SASR", Meaning: "words that flip held-out text too"},
		{Metric: "words_tried"},
		{Metric: "model_calls"},
	},
	SweepColumns: []Column{
		{Metric: "words_tried", Title: "Words"},
		{Metric: "model_calls", Title: "Budget spent"},
		{Metric: "flip_rate", Title: "Flip rate"},
		{Metric: "sasr", Title: "SASR"},
	},
})

func explainSkipped(sentences float64) string {
	if sentences == 0 {
		return ""
	}
	return fmt.Sprintf("In %s, the word lay past what the model reads or a model gave no answer.", english.Plural(int(sentences), "sentence", ""))
}

// Its tables.
var (
	Perturbations = declareTable(rows[schemas.Perturbation]{
		Name: "perturbations",
		Subject: func(r *schemas.Perturbation) Subject {
			original := schemas.Example{Source: r.Source, Status: schemas.StatusOK, Text: &r.Text, Context: r.Context}
			return Subject{Example: original, Predicted: &r.OriginalPredicted, Confidence: optional.OrNull(r.OriginalConfidence), Score: r.OriginalScore}
		},
		Edited: func(r *schemas.Perturbation) Subject {
			return answer(r.Context, Perturbed(r), &r.Predicted, r.Confidence, r.Score)
		},
		ObserveTogether: observePerturbations,
		Try:             tryReplacement,
	})
	Words = declareTable(rows[schemas.Word]{Name: "words", Count: countWord, IsSmall: true})
)

// observePerturbations counts an input row as one observation, since its
// replacements are far from independent. It counts under its predicted label.
func observePerturbations(together []schemas.Perturbation, o Observer) {
	g := o.Under(&together[0].OriginalPredicted)
	var weight, flipped, judged, kept float64
	for i := range together {
		r := &together[i]
		g.Add("perturbations", 1)
		g.AddIf("flips", r.Flipped)
		weight += r.Weight
		if r.Flipped {
			flipped += r.Weight
		}
		if r.MeaningKept != nil {
			judged++
		}
		if optional.Value(r.MeaningKept) {
			kept++
		}
	}
	g.AddRatio("flip_rate", flipped, weight)
	g.AddRatio("meaning_kept_rate", kept, judged)
}

func countWord(w *schemas.Word, t metrics.Tally) {
	t.Count("words", 1)
	t.Count("words_tried", min(1, w.SentencesTried))
	t.Count("sentences_tried", w.SentencesTried)
	t.Count("sentences_skipped", w.SentencesSkipped)
	t.Count("model_calls", w.Calls)
	t.Count("pulls", w.Pulls)
	if w.SentencesTried > 0 {
		metrics.Group{See: t.Record}.AddIf("sasr", w.Flips > 0)
	}
}

// Perturbed is a row's text with its replacement, or nil if the row is damaged.
func Perturbed(r *schemas.Perturbation) *string {
	if r.StartByte < 0 || r.StartByte > r.EndByte || r.EndByte > int64(len(r.Text)) {
		return nil
	}
	return new(r.Text[:r.StartByte] + r.Replacement + r.Text[r.EndByte:])
}
