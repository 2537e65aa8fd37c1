package rubbish

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// A rowFault is the model's refusal of texts without which a row has no result. It ends only that row.
type rowFault struct{ error }

// searchRow fails only for what is not the row's own fault.
func (f *searchFn) searchRow(ctx context.Context, method search.Method, row schemas.Row, original score.Result) (schemas.Rubbish, error) {
	out := schemas.Rubbish{Example: original.Example}
	if out.Status != schemas.StatusOK {
		return out, nil
	}
	err := f.examine(ctx, &out, method, row, original)
	if refusal, refused := errors.AsType[rowFault](err); refused {
		setStatus(&out, schemas.StatusError, refusal.Error())
		return out, nil
	}
	return out, err
}

func setStatus(out *schemas.Rubbish, status, reason string) {
	out.Status = status
	out.Reason = &reason
}

// examine fills in what the model says of the row, of a random text like it, and of its rubbish.
func (f *searchFn) examine(ctx context.Context, out *schemas.Rubbish, method search.Method, row schemas.Row, original score.Result) error {
	problem, read := f.problem(row.Text, original.Unread)
	predicted := f.model.Labels()[original.Predicted()]
	out.OriginalPredicted = &predicted
	out.OriginalConfidence, out.OriginalMargin = f.top(original.Output)
	out.OriginalScore = original.Score
	out.Truncated = &original.Truncated
	out.WordCount = new(int64(problem.Words))
	out.Modifiable = new(int64(len(problem.Slots)))
	wrong := row.Label != "" && row.Label != predicted
	switch {
	case wrong, predicted == f.RubbishLabel:
		setStatus(out, schemas.StatusMisclassified, "the model says "+predicted)
	case len(problem.Slots) == 0:
		setStatus(out, schemas.StatusNoModifiableWords, "the model reads no word that --modify "+f.Modify+" allows")
	}
	if len(problem.Slots) == 0 {
		return nil
	}

	var refusal error
	oracle := search.NewOracle(problem, asker(f.model, row.Context, &refusal), original.Output, f.MaxQueries)
	random, err := randomAnswer(ctx, oracle, seed.Rand(f.Seed, "random", row.Text))
	switch {
	case err != nil:
		return err
	case random.Logits == nil:
		return rowFault{refusal}
	}
	out.RandomPredicted = &f.model.Labels()[random.Predicted()]
	out.RandomConfidence, out.RandomMargin = f.top(random)
	out.RandomScore = random.Score
	if out.Status != schemas.StatusOK {
		return nil
	}

	if f.Method == "reduction" {
		oracle.Turn(search.Removal(row.Text, read))
	}
	if err := f.fill(ctx, out, oracle, problem.Slots, method, asker(f.scout, row.Context, &refusal)); err != nil {
		return err
	}
	if out.Status == schemas.StatusUnedited && refusal != nil {
		return rowFault{refusal}
	}
	return nil
}

// randomAnswer draws again if the model refuses a text. It has no Logits if it refuses a few.
func randomAnswer(ctx context.Context, o *search.Oracle, r *rand.Rand) (answer models.Output, _ error) {
	for tries := 0; tries < 3 && answer.Logits == nil; tries++ {
		scores, err := o.Score(ctx, o.Random(r))
		if err != nil {
			return answer, err
		}
		answer = scores[0].Output
	}
	return answer, nil
}

// problem also gives all the words that the model reads.
func (p Params) problem(text string, unread int) (_ *search.Problem, read []words.Word) {
	// What the model never reads is not worth tagging, and may be most of a megabyte.
	end := len(text) - unread
	all := words.Split(text)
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
	// These are taken first, since a trace's queries are not the search's.
	queries := int64(o.Queries())
	capped := o.Capped()
	if p.Trace {
		if out.GenerationFitness, err = o.Trace(ctx); err != nil {
			return err
		}
	}
	var modified int64
	out.Edits = []schemas.Edit{}
	for slot, s := range best.Candidate {
		if s == search.Keep {
			continue
		}
		w := o.Slots[slot]
		out.Edits = append(out.Edits, schemas.Edit{StartByte: int64(w.Start), EndByte: int64(w.End), Original: w.Text, Replacement: o.Substitutes[s]})
		_, isModifiable := slices.BinarySearchFunc(modifiable, w.Start, func(m words.Word, start int) int { return m.Start - start })
		if isModifiable {
			modified++
		}
	}
	if len(out.Edits) > 0 {
		out.RubbishText = new(o.Render(best.Candidate))
		out.Confidence = best.Confidence(best.Predicted())
		out.Margin = &best.Margin
		out.Score = best.Score
	} else {
		setStatus(out, schemas.StatusUnedited, "the search found no edit that keeps the label")
	}
	out.Modified = &modified
	out.ModificationRate = new(float64(modified) / float64(len(modifiable)))
	out.Queries = &queries
	out.Capped = &capped
	out.Truncated = new(*out.Truncated || best.Unread > 0)
	return nil
}

// top is the predicted label's probability, and its logit's lead. Where that is
// the rubbish label they are of the next label, whose lead is then negative.
func (f *searchFn) top(o models.Output) (confidence, margin *float64) {
	best := o.Predicted()
	if f.model.Labels()[best] == f.RubbishLabel {
		best = slices.DeleteFunc(fmath.Largest(o.Standing(), 2), func(label int) bool { return label == best })[0]
	}
	return o.Confidence(best), new(o.Margin(best))
}

// asker puts texts to the model, each after the pair's first text if there is one.
// A text that is refused gets no logits, and so loses to any other. The last such fault is kept.
func asker(model models.Classifier, first string, refusal *error) search.Model {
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
		for i, o := range outputs {
			if o.Err != nil {
				*refusal = o.Err
				outputs[i] = models.Output{}
			}
		}
		return outputs, nil
	}
}
