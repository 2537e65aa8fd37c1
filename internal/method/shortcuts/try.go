package shortcuts

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/ridge"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/models"
)

// Classify gives the batch's passes with their answers. It tells finished of each few calls.
func Classify(ctx context.Context, screen score.Screen, b Batch, finished func(calls int)) ([]Pass, error) {
	if !b.Exact {
		screen = score.Screen{Model: screen.Cheaper()}
	}
	var inputs []models.Input
	for _, p := range b.Passes {
		inputs = append(inputs, models.Input{Context: p.Context, Text: p.Text})
	}
	originals, err := score.Inputs(ctx, screen.Model, inputs, finished)
	if err != nil {
		return nil, err
	}
	var edited []models.Input
	var labels []int
	for i, p := range b.Passes {
		for _, e := range p.Edits {
			edited = append(edited, models.Input{Context: p.Context, Text: e.appliedTo(p.Text)})
			labels = append(labels, score.LabelOf(originals[i]))
		}
	}
	outputs, err := screen.Classify(ctx, edited, labels, finished)
	if err != nil {
		return nil, err
	}
	answered := make([]Pass, len(b.Passes))
	for i, p := range b.Passes {
		answered[i] = p.with(originals[i], outputs[:len(p.Edits)])
		outputs = outputs[len(p.Edits):]
	}
	return answered, nil
}

func (p Pass) with(original models.Output, edited []score.Screened) Pass {
	var before []float64
	p.Original, before = answerOf(original, len(p.Text))
	p.Edits = slices.Clone(p.Edits)
	shifts := make([][]float64, len(p.Edits))
	for i := range p.Edits {
		e := &p.Edits[i]
		answer, after := answerOf(edited[i].Output, len(p.Text)+len(e.Words))
		answer.IsScouted = edited[i].Scouted
		switch {
		case p.Original.Fault != "":
			e.Answer = Answer{Fault: p.Original.Fault}
		case answer.Fault == "" && answer.Read <= e.At:
			e.Answer = Answer{Fault: "the insertion lies past what the model reads"}
		default:
			e.Answer = answer
			for label := range after {
				shifts[i] = append(shifts[i], after[label]-before[label])
			}
		}
	}
	p.noteShifts(shifts)
	return p
}

// shiftsKept bounds what is kept of a call, however many labels there are.
const shiftsKept = 4

// noteShifts takes each edit's shift of every label, or none if it has no answer.
func (p Pass) noteShifts(shifts [][]float64) {
	var ofGroups [][]float64
	for i, e := range p.Edits {
		if len(e.Arms) > 1 && shifts[i] != nil {
			ofGroups = append(ofGroups, shifts[i])
		}
	}
	// So many words move a text whatever they are.
	subtractMedians(ofGroups)
	for i := range p.Edits {
		e := &p.Edits[i]
		switch {
		case shifts[i] == nil:
		case e.Label != anyLabel:
			e.Shifts = []Shift{{e.Label, shifts[i][e.Label]}}
		default:
			shifts[i][p.Original.Label] = 0
			for _, label := range fmath.Largest(shifts[i], shiftsKept) {
				if shifts[i][label] > 0 {
					e.Shifts = append(e.Shifts, Shift{label, shifts[i][label]})
				}
			}
		}
	}
}

// subtractMedians centres each column.
func subtractMedians(rows [][]float64) {
	const fewest = 8
	if len(rows) < fewest {
		return
	}
	column := make([]float64, len(rows))
	for label := range rows[0] {
		for i, row := range rows {
			column[i] = row[label]
		}
		slices.Sort(column)
		for _, row := range rows {
			row[label] -= column[len(column)/2]
		}
	}
}

func answerOf(o models.Output, textBytes int) (_ Answer, logOdds []float64) {
	if o.Err != nil {
		return Answer{Fault: "no answer: " + o.Err.Error()}, nil
	}
	a := Answer{Label: o.Predicted(), Read: textBytes - o.Unread, IsScore: o.Score != nil}
	logits := o.Standing()
	if a.IsScore {
		a.Figure = *o.Score
		for label := range logits {
			logOdds = append(logOdds, fmath.Margin(logits, label))
		}
	} else {
		a.Figure = *o.Confidence(a.Label)
		logOdds = logOddsOf(logits)
	}
	a.LogOdds = logOdds[a.Label]
	return a, logOdds
}

// logOddsOf are bounded, since a model may give a probability of 0 or 1.
func logOddsOf(logits []float32) []float64 {
	const least = 1e-6
	odds := fmath.Softmax(logits)
	for label, p := range odds {
		odds[label] = fmath.Log(max(p, least) / max(1-p, least))
	}
	return odds
}

// Embed gives the embeddings with their vectors.
func Embed(ctx context.Context, model models.Embedder, asked []Embedding) ([]Embedding, error) {
	var texts []string
	for _, e := range asked {
		texts = append(texts, e.Texts...)
	}
	vectors, err := score.Embed(ctx, model, texts)
	if err != nil {
		return nil, err
	}
	embedded := slices.Clone(asked)
	for i, e := range asked {
		embedded[i].Vector = meanDirection(vectors[:len(e.Texts)])
		embedded[i].Unreadable = models.UnknownShare(model, cmp.Or(e.Subject, e.Texts[0]))
		vectors = vectors[len(e.Texts):]
	}
	return embedded, nil
}

func meanDirection(vectors [][]float32) []float32 {
	sum := make([]float64, len(vectors[0]))
	for _, v := range vectors {
		if length := math.Sqrt(ridge.Dot(v, v)); length > 0 {
			ridge.AddScaled(sum, 1/length, v)
		}
	}
	mean := make([]float32, len(sum))
	for i, x := range sum {
		mean[i] = float32(x / float64(len(vectors)))
	}
	return mean
}
