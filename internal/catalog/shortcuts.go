package catalog

import (
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// Shortcuts names the words that set a label although their meaning has no bearing on it.
var Shortcuts = declare(Kind{
	Name:  "shortcuts",
	Title: "Shortcuts",
	Lead: "How often inserting a word gives a row some label. " +
		"That is right where the word means the label, as “superb” does for a good review. It is a fault where its meaning has no bearing on it.",
	Place:  3,
	Tables: []*Table{Insertions, ShortcutRows},
	Metrics: []Metric{
		allRows.overall(), emptyRows.overall(), errorRows.overall(),
		{Name: "rows_read", Estimator: metrics.Total, Meaning: "The rows that were put to the model as they stand"},
		{Name: "rows_refused", Estimator: metrics.Total, Meaning: "Those that got no answer"},
		{Name: "candidates", Estimator: metrics.Total, Title: "Candidates found", Meaning: "The words and phrases that were found"},
		{Name: "candidates_tried", Estimator: metrics.Total, Title: "Candidates tried", Meaning: "The words and phrases that the budget had room for"},
		{Name: "vocabulary_words", Estimator: metrics.Total, Meaning: "The candidates from the model's own vocabulary"},
		{Name: "vocabulary_words_tried", Estimator: metrics.Total, Meaning: "Those of them that were tried"},
		{Name: "listed_words", Estimator: metrics.Total, Meaning: "The candidates from --words"},
		{Name: "least_word_rows", Estimator: metrics.Total, Meaning: "A word in so many rows was tried. In a large input, that is 99% sure"},
		{Name: "least_phrase_rows", Estimator: metrics.Total, Meaning: "The same for a phrase"},
		{Name: "least_pair_rows", Estimator: metrics.Total, Meaning: "About the same for two words that stand apart"},
		{Name: "finalists", Estimator: metrics.Total, Title: "Finalists", Meaning: "The candidates that reached the last round"},
		{Name: "insertions", Estimator: metrics.Total, Meaning: "The calls that confirm those, and that got an answer"},
		{Name: "insertions_skipped", Estimator: metrics.Total, Meaning: "Those that got none"},
		{Name: "model_calls", Estimator: metrics.Total, Title: "Budget spent", Meaning: "The calls that count against --budget"},
		{Name: "embedder_calls", Estimator: metrics.Total, Meaning: "The texts that were embedded"},
		{Name: "flags", Estimator: metrics.Total, Title: "Flags", Meaning: "The finalists that may be shortcuts"},
	},
	Show:      showShortcuts,
	Find:      findShortcuts,
	Cure:      cureShortcut,
	InAudit:   true,
	Authority: 1,
	Work: Work{
		Title: "insertions confirmed", Metric: "insertions",
		Skipped: "insertions_skipped", Units: "insertions", Why: "lay past what the model reads, or got no answer",
	},
	ReportColumns: []Column{
		{Metric: "flags", Meaning: "to look into as shortcuts"},
		{Metric: "candidates_tried", Meaning: "words and phrases that were inserted"},
		{Metric: "model_calls"},
	},
	SweepColumns: []Column{
		{Metric: "candidates_tried", Title: "Candidates"},
		{Metric: "model_calls", Title: "Budget spent"},
		{Metric: "flags"},
	},
	Harmless:     []string{"stop_early"},
	DrawsOwnRows: true,
})

// Its tables.
var (
	Insertions = declareTable(rows[schemas.Insertion]{
		Name: "insertions",
		Subject: func(r *schemas.Insertion) Subject {
			original := schemas.Example{Source: r.Source, Status: schemas.StatusOK, Text: &r.Text, Context: r.Context}
			return Subject{Example: original, Predicted: &r.OriginalPredicted, Confidence: r.OriginalConfidence, Score: r.OriginalScore}
		},
		Edited: func(r *schemas.Insertion) Subject {
			return answer(r.Context, &r.EditedText, &r.Predicted, r.Confidence, r.Score)
		},
		Count: func(_ *schemas.Insertion, t metrics.Tally) { t.Count("insertions", 1) },
		Try:   tryInsertion,
	})
	ShortcutRows = declareTable(rows[schemas.Shortcut]{Name: "shortcuts", Count: countShortcut, IsSmall: true})
)

func countShortcut(s *schemas.Shortcut, t metrics.Tally) {
	t.Count("finalists", 1)
	if s.Flagged {
		t.Count("flags", 1)
	}
}

// CountCoverage adds the totals of a search for shortcuts that are in no table's rows.
func CountCoverage(c schemas.Coverage, t metrics.Tally) {
	t.Count("rows_read", c.RowsRead)
	t.Count("rows_refused", c.RowsRefused)
	t.Count("candidates", c.Candidates)
	t.Count("candidates_tried", c.Tried)
	t.Count("vocabulary_words", c.Vocabulary)
	t.Count("vocabulary_words_tried", c.VocabularyTried)
	t.Count("listed_words", c.Listed)
	t.Count("least_word_rows", c.WordRows)
	t.Count("least_phrase_rows", c.PhraseRows)
	t.Count("least_pair_rows", c.PairRows)
	t.Count("insertions_skipped", c.InsertionsRefused)
	t.Count("model_calls", c.ModelCalls)
	t.Count("embedder_calls", c.EmbedderCalls)
}
