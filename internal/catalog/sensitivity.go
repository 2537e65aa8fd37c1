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
	Name:   "sensitivity",
	Title:  "Sensitive words",
	Place:  2,
	Tables: []*Table{Perturbations, Words},
	Metrics: []Metric{
		allRows.overall(), emptyRows.overall(), errorRows.overall(),
		{Name: "words", Estimator: metrics.Total, Title: "Words"},
		{Name: "words_tried", Estimator: metrics.Total, Title: "Words tried"},
		{Name: "sentences_tried", Estimator: metrics.Total},
		{Name: "sentences_skipped", Estimator: metrics.Total, Footnote: explainSkipped},
		{Name: "model_calls", Estimator: metrics.Total, Title: "Budget spent"},
		{Name: "rounds", Estimator: metrics.Total},
		{Name: "pulls", Estimator: metrics.Total},
		{Name: "pulls_per_draw", Estimator: metrics.Total},
		{Name: "perturbations", Estimator: metrics.Count, Title: "Replacements"},
		{Name: "flips", Estimator: metrics.Count, Title: "Flips"},
		// A few long texts give it many sentences. Its interval is still as wide as those few rows make it.
		{Name: "flip_rate", Estimator: metrics.Ratio, Title: "Weighted flip rate", Better: Lower, RestsOnWork: true},
		{Name: "meaning_kept_rate", Estimator: metrics.Ratio, Title: "Flips that keep the meaning", Better: Lower, Instrument: "judge"},
		{Name: "sasr", Estimator: metrics.Share, Title: "Words that flip here too (SASR)", Needs: "verify"},
	},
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
