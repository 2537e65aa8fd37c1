package rubbish

import (
	"context"
	"errors"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/score"
	"github.com/drivel-go/drivel/internal/search"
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
	problem := f.problem(row.Text, original.Unread)
	predicted := f.model.Labels()[original.Predicted()]
	out.OriginalPredicted, out.Truncated = &predicted, &original.Truncated
	out.OriginalConfidence, out.OriginalMargin = top(answerOf(original.Output))
	out.WordCount, out.Modifiable = new(int64(problem.Words)), new(int64(len(problem.Slots)))
	switch {
	case row.Label != "" && row.Label != predicted:
		out.Status, out.Reason = schemas.StatusMisclassified, new("the model says "+predicted)
	case len(problem.Slots) == 0:
		out.Status, out.Reason = schemas.StatusNoModifiableWords, new("the model reads no word that --modify "+f.Modify+" allows")
	}
	if len(problem.Slots) == 0 {
		return out, nil
	}
	oracle := search.NewOracle(problem, asker(f.model, row.Context), answerOf(original.Output), f.MaxQueries)
	err := f.fill(ctx, &out, oracle, method, asker(f.scout, row.Context))
	if refusal, ok := errors.AsType[rowFault](err); ok {
		out.Status, out.Reason, err = schemas.StatusError, new(refusal.Error()), nil
	}
	return out, err
}

func (p Params) problem(text string, unread int) *search.Problem {
	// What the model never reads is not worth tagging, and may be most of a megabyte.
	all, read := words.Split(text), len(text)-unread
	slots := slices.DeleteFunc(slices.Clone(all), func(w words.Word) bool { return w.End > read })
	if p.Modify == "content" {
		slots = words.Content(text[:read], slots)
	}
	return &search.Problem{
		Text: text, Slots: slots, Words: len(all), Substitutes: p.Substitutes, Balance: p.Balance, Scale: p.FitnessScale,
	}
}

// fill scores the row's random text, and searches the row if it is still ok.
func (p Params) fill(ctx context.Context, out *schemas.Rubbish, o *search.Oracle, method search.Method, scout search.Model) error {
	random, err := o.Score(ctx, o.Random(seed.Rand(p.Seed, "random", o.Text)))
	if err != nil {
		return err
	}
	if out.RandomConfidence, out.RandomMargin = top(random[0].Answer); out.Status != schemas.StatusOK {
		return nil
	}
	best, err := o.Search(ctx, method, scout, seed.Rand(p.Seed, "search", o.Text))
	if err != nil {
		return err
	}
	out.Edits = []schemas.Edit{}
	for slot, s := range best.Candidate {
		if w := o.Slots[slot]; s != search.Keep {
			out.Edits = append(out.Edits, schemas.Edit{StartByte: int64(w.Start), EndByte: int64(w.End), Original: w.Text, Replacement: o.Substitutes[s]})
		}
	}
	out.RubbishText, out.Confidence = new(o.Render(best.Candidate)), &best.Probability
	out.Modified, out.ModificationRate = new(int64(len(out.Edits))), new(float64(len(out.Edits))/float64(len(o.Slots)))
	out.Queries, out.Capped, out.Truncated = new(int64(o.Queries())), new(o.Capped()), new(*out.Truncated || best.Unread > 0)
	return nil
}

// top is the predicted label's probability, and its logit's lead.
func top(a search.Answer) (confidence, margin *float64) {
	scores := fmath.Handicap(a.Logits, a.Cutoff)
	i := fmath.Argmax(scores)
	return &fmath.Softmax(a.Logits)[i], new(fmath.Margin(scores, i))
}

func answerOf(o models.Output) search.Answer {
	return search.Answer{Logits: o.Logits, Cutoff: o.Cutoff, Unread: o.Unread}
}

// asker puts texts to the model, each after the pair's first text if there is one.
func asker(model models.Classifier, first string) search.Model {
	if model == nil {
		return nil
	}
	return func(ctx context.Context, texts []string) ([]search.Answer, error) {
		inputs := make([]models.Input, len(texts))
		for i, text := range texts {
			inputs[i] = models.Input{Context: first, Text: text}
		}
		outputs, err := model.Classify(ctx, inputs)
		if err != nil {
			return nil, err
		}
		answers := make([]search.Answer, len(outputs))
		for i, o := range outputs {
			if o.Err != nil {
				return nil, rowFault{o.Err}
			}
			answers[i] = answerOf(o)
		}
		return answers, nil
	}
}
