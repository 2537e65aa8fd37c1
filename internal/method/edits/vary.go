package edits

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/method/evade"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// longestText bounds what is edited, since the table holds each text twice for every edit.
const longestText = 64 << 10

// A Varier tries edits on rows.
type Varier struct {
	seed   uint64
	screen score.Screen
	edits  []Edit
	// evading has no rows to start from, until Aim is set.
	evading evade.Settings
	Aim     evade.Aim
}

// NewVarier has the chosen edits.
func (s Settings) NewVarier(screen score.Screen) Varier {
	return Varier{seed: s.Seed, screen: screen, edits: s.Chosen(models.ProfileOf(screen.Model).MaxTokens), evading: s.Evading(screen.Model.Labels())}
}

// MostCalls bounds those of one row: itself, its start, and each edit.
func (s Settings) MostCalls() int { return 2 + len(s.Chosen(0)) }

// LikelyCalls is about what a row takes, in texts as long as itself, and in further words of padding. Few rows have a term to swap.
func (s Settings) LikelyCalls(maxTokens int) (calls, paddedWords float64) {
	// Of the respellings, about one in six finds nothing to change.
	const changing = 5.0 / 6
	calls = 1
	for _, e := range s.Chosen(maxTokens) {
		switch {
		case e.Name == Padding:
			calls += paddedShare(maxTokens)
			paddedWords = float64(paddedShare(maxTokens) * float64(paddingWords(maxTokens)))
		case e.Family != Swap:
			calls += changing
		}
	}
	return calls, paddedWords
}

// Vary gives a variant for each row and each edit that changes it, and counts the model's calls. A row's variants come together.
func (v Varier) Vary(ctx context.Context, rows []schemas.Row) (variants []schemas.Variant, calls int, _ error) {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Text = words.Cut(rows[i].Text, longestText)
	}
	originals, err := score.Rows(ctx, v.screen.Model, rows, func(int) {})
	if err != nil {
		return nil, 0, err
	}
	var inputs []models.Input
	var labels []int
	plans := make([]plan, len(rows))
	for i, row := range rows {
		plans[i] = v.plan(row, originals[i])
		inputs = append(inputs, plans[i].inputs...)
		labels = append(labels, plans[i].labels...)
		if originals[i].Status == schemas.StatusOK {
			calls++
		}
	}
	outputs, err := v.screen.Classify(ctx, inputs, labels, func(int) {})
	if err != nil {
		return nil, 0, err
	}
	attempts, searching, err := v.evading.Search(ctx, v.screen, v.Aim, rows, originals)
	if err != nil {
		return nil, 0, err
	}
	for i, p := range plans {
		v.fill(p, originals[i], outputs[:len(p.inputs)])
		outputs = outputs[len(p.inputs):]
		variants = append(variants, p.variants...)
		for _, attempt := range attempts[i] {
			variants = append(variants, v.variantOf(attempt, originals[i], p))
		}
	}
	return variants, calls + len(inputs) + searching, nil
}

func (v Varier) variantOf(a evade.Attempt, original score.Result, p plan) schemas.Variant {
	variant := schemas.Variant{Edit: a.Edit, Family: Evasion, Example: original.Example, EditedText: a.Text, Changes: optional.OrNull(int64(a.Changes))}
	variant.Truncated = &original.Truncated
	if len(p.variants) > 0 {
		variant.Truncated = p.variants[0].Truncated
	}
	v.answer(&variant, original, score.Screened{Output: a.Output})
	return variant
}

// A plan is one row's variants, and what to ask of them. Any input beyond the variants is the start of the row.
type plan struct {
	variants []schemas.Variant
	inputs   []models.Input
	// labels are those that the inputs are screened against.
	labels []int
}

func (v Varier) plan(row schemas.Row, original score.Result) (p plan) {
	if row.Fault != "" || original.Status == schemas.StatusEmpty {
		return p
	}
	input := models.Input{Context: row.Context, Text: row.Text}
	for _, e := range v.edits {
		if edited := e.Apply(input, v.seed); edited != row.Text {
			p.variants = append(p.variants, schemas.Variant{Edit: e.Name, Family: e.Family, Example: original.Example, EditedText: edited})
		}
	}
	if original.Status != schemas.StatusOK || len(p.variants) == 0 {
		return p
	}
	for _, variant := range p.variants {
		p.inputs = append(p.inputs, models.Input{Context: row.Context, Text: variant.EditedText})
		p.labels = append(p.labels, original.Predicted())
	}
	if start := startOf(row.Text); start != "" && v.mayHideACut(original.Output) {
		p.inputs = append(p.inputs, models.Input{Context: row.Context, Text: start})
		p.labels = append(p.labels, score.Unscreened)
	}
	return p
}

// mayHideACut reports whether the model does not say what it reads, and gave an answer fine enough to show it.
// One that is the very same for the start of a text has not read the rest.
func (v Varier) mayHideACut(o models.Output) bool {
	const saturated = 1 - 1e-6
	p := models.ProfileOf(v.screen.Model)
	return p.MaxTokens == 0 && !p.OnlyLabels && !o.Truncated && slices.Max(o.Chances()) < saturated
}

// startOf drops the last quarter of a text's words, and at least five, so that a bag of words is likely to know one. It is empty for a short text.
func startOf(text string) string {
	const least = 5
	all := words.Split(text)
	if len(all) < 2*least {
		return ""
	}
	return text[:all[len(all)-max(least, len(all)/4)].Start]
}

func (v Varier) fill(p plan, original score.Result, outputs []score.Screened) {
	if len(outputs) == 0 {
		return
	}
	truncated := original.Truncated
	if len(outputs) > len(p.variants) {
		truncated = slices.Equal(outputs[len(p.variants)].Logits, original.Logits)
	}
	for i := range p.variants {
		p.variants[i].Truncated = &truncated
		v.answer(&p.variants[i], original, outputs[i])
	}
}

func (v Varier) answer(variant *schemas.Variant, original score.Result, edited score.Screened) {
	labels, before := v.screen.Model.Labels(), original.Predicted()
	variant.OriginalPredicted = &labels[before]
	variant.OriginalConfidence = original.Confidence(before)
	variant.OriginalScore = original.Score
	if edited.Err != nil {
		variant.Status = schemas.StatusError
		variant.Reason = new(edited.Err.Error())
		return
	}
	after := edited.Predicted()
	variant.Predicted = &labels[after]
	variant.Flipped = new(after != before)
	if !edited.Scouted {
		variant.Confidence = edited.Confidence(after)
		variant.Score = edited.Score
	}
}
