package rubbish

import (
	"context"
	"errors"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// A rowFault is the model's refusal of one of a row's texts. It ends only that row.
type rowFault struct{ error }

func (f *searchFn) searchRow(ctx context.Context, method search.Method, row schemas.Row, original score.Result) (schemas.Rubbish, error) {
	out := schemas.Rubbish{Example: original.Example}
	if out.Status != schemas.StatusOK {
		return out, nil
	}
	problem, read := f.problem(row.Text, original.Unread)
	predicted := f.model.Labels()[original.Predicted()]
	out.OriginalPredicted, out.Truncated = &predicted, &original.Truncated
	out.OriginalConfidence, out.OriginalMargin = f.top(original.Output)
	out.WordCount, out.Modifiable = new(int64(problem.Words)), new(int64(len(problem.Slots)))
	switch {
	case row.Label != "" && row.Label != predicted, predicted == f.RubbishLabel:
		out.Status, out.Reason = schemas.StatusMisclassified, new("the model says "+predicted)
	case len(problem.Slots) == 0:
		out.Status, out.Reason = schemas.StatusNoModifiableWords, new("the model reads no word that --modify "+f.Modify+" allows")
	}
	if len(problem.Slots) == 0 {
		return out, nil
	}
	model := asker(f.model, row.Context)
	oracle := search.NewOracle(problem, model, original.Output, f.MaxQueries)
	random, err := oracle.Score(ctx, oracle.Random(seed.Rand(f.Seed, "random", row.Text)))
	if err == nil {
		out.RandomPredicted = &f.model.Labels()[random[0].Predicted()]
		out.RandomConfidence, out.RandomMargin = f.top(random[0].Output)
	}
	if err == nil && out.Status == schemas.StatusOK {
		if f.Method == "reduction" {
			oracle.Turn(search.Removal(row.Text, read))
		}
		err = f.fill(ctx, &out, oracle, problem.Slots, method, asker(f.scout, row.Context))
	}
	if refusal, ok := errors.AsType[rowFault](err); ok {
		out.Status, out.Reason, err = schemas.StatusError, new(refusal.Error()), nil
	}
	return out, err
}

// problem also gives all the words that the model reads.
func (p Params) problem(text string, unread int) (_ *search.Problem, read []words.Word) {
	// What the model never reads is not worth tagging, and may be most of a megabyte.
	all, end := words.Split(text), len(text)-unread
	read = slices.DeleteFunc(slices.Clone(all), func(w words.Word) bool { return w.End > end })
	slots := read
	if p.Modify == "content" {
		slots = words.Content(text[:end], read)
	}
	return &search.Problem{
		Text: text, Slots: slots, Words: len(all), Substitutes: p.Substitutes, Balance: p.Balance, Scale: p.FitnessScale,
	}, read
}

// fill searches the row. Only edits of modifiable words count as modifications.
func (p Params) fill(ctx context.Context, out *schemas.Rubbish, o *search.Oracle, modifiable []words.Word, method search.Method, scout search.Model) error {
	best, err := o.Search(ctx, method, scout, seed.Rand(p.Seed, "search", o.Text))
	if err != nil {
		return err
	}
	queries, capped := int64(o.Queries()), o.Capped()
	if p.Trace {
		if out.GenerationFitness, err = o.Trace(ctx); err != nil {
			return err
		}
	}
	var modified int64
	out.Edits = []schemas.Edit{}
	for slot, s := range best.Candidate {
		if w := o.Slots[slot]; s != search.Keep {
			out.Edits = append(out.Edits, schemas.Edit{StartByte: int64(w.Start), EndByte: int64(w.End), Original: w.Text, Replacement: o.Substitutes[s]})
			if _, counts := slices.BinarySearchFunc(modifiable, w.Start, func(m words.Word, start int) int { return m.Start - start }); counts {
				modified++
			}
		}
	}
	if len(out.Edits) > 0 {
		out.RubbishText = new(o.Render(best.Candidate))
		out.Confidence = &best.Probability
	} else {
		out.Status = schemas.StatusUnedited
		out.Reason = new("the search found no edit that keeps the label")
	}
	out.Modified, out.ModificationRate = &modified, new(float64(modified)/float64(len(modifiable)))
	out.Queries, out.Capped, out.Truncated = &queries, &capped, new(*out.Truncated || best.Unread > 0)
	return nil
}

// top is the predicted label's probability, and its logit's lead. Where that is
// the rubbish label they are of the next label, whose lead is then negative.
func (f *searchFn) top(o models.Output) (confidence, margin *float64) {
	scores := fmath.Handicap(o.Logits, o.Cutoff)
	best := fmath.Largest(scores, 2)
	if f.model.Labels()[best[0]] == f.RubbishLabel {
		best = best[1:]
	}
	return &fmath.Softmax(o.Logits)[best[0]], new(fmath.Margin(scores, best[0]))
}

// asker puts texts to the model, each after the pair's first text if there is one.
func asker(model models.Classifier, first string) search.Model {
	if model == nil {
		return nil
	}
	return func(ctx context.Context, texts []string) ([]models.Output, error) {
		inputs := make([]models.Input, len(texts))
		for i, text := range texts {
			inputs[i] = models.Input{Context: first, Text: text}
		}
		outputs, err := model.Classify(ctx, inputs)
		if err != nil {
			return nil, err
		}
		for _, o := range outputs {
			if o.Err != nil {
				return nil, rowFault{o.Err}
			}
		}
		return outputs, nil
	}
}
