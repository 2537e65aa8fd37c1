package search

import (
	"context"
	"crypto/sha256"
	"math"
	"slices"

	"github.com/drivel-go/drivel/models"
)

// A Model answers each of a batch of texts.
type Model func(ctx context.Context, texts []string) ([]models.Output, error)

// A Score is a candidate and how it did.
type Score struct {
	Candidate Candidate
	models.Output
	Holds       bool    // the target is still the predicted label
	Probability float64 // of the target; for a regression head, only a squashed margin to steer by
	Margin      float64 // of the target's logit over the next; it keeps a slope where Probability has none
	Fitness     float64
}

// An Oracle scores one row's candidates. It asks about each text once, counts
// those queries, and stops asking at a cap.
type Oracle struct {
	*Problem
	model    Model
	target   int
	limit    int
	answers  map[[sha256.Size]byte]models.Output
	best     Score
	capped   bool
	original models.Output
	scouted  int         // queries that a scout answered
	history  []Candidate // the best of each generation
}

// NewOracle starts from the answer for the original text, which is the first
// query and gives the target label. A limit of 0 is none.
func NewOracle(p *Problem, model Model, original models.Output, limit int) *Oracle {
	o := &Oracle{Problem: p, model: model, target: original.Predicted(), limit: limit, original: original}
	o.answers = map[[sha256.Size]byte]models.Output{sha256.Sum256([]byte(p.Text)): original}
	o.best = o.judge(p.Original(), original)
	return o
}

// Queries is the number of distinct texts that the model has answered, and those that a scout has.
func (o *Oracle) Queries() int { return len(o.answers) + o.scouted }

// asked leaves out the scout's.
func (o *Oracle) asked() int { return len(o.answers) }

// Capped reports whether a query was refused.
func (o *Oracle) Capped() bool { return o.capped }

// batchBytes bounds the rendered texts held at once.
const batchBytes = 4 << 20

// Score scores candidates. One that the cap leaves unasked scores below any other.
func (o *Oracle) Score(ctx context.Context, candidates ...Candidate) ([]Score, error) {
	scores := make([]Score, 0, len(candidates))
	for batch := range slices.Chunk(candidates, batchBytes/len(o.Text)+1) {
		keys, err := o.ask(ctx, batch)
		if err != nil {
			return nil, err
		}
		for i, c := range batch {
			s := o.judge(c, o.answers[keys[i]])
			if scores = append(scores, s); s.Fitness > o.best.Fitness {
				o.best = s
			}
		}
	}
	return scores, nil
}

func (o *Oracle) ask(ctx context.Context, batch []Candidate) ([][sha256.Size]byte, error) {
	keys := make([][sha256.Size]byte, len(batch))
	var texts []string
	var asked []int
	for i, c := range batch {
		text := o.Render(c)
		keys[i] = sha256.Sum256([]byte(text))
		if _, known := o.answers[keys[i]]; known {
			continue
		}
		if o.limit > 0 && o.Queries() >= o.limit {
			o.capped = true
			continue
		}
		o.answers[keys[i]] = models.Output{}
		texts, asked = append(texts, text), append(asked, i)
	}
	if len(texts) == 0 {
		return keys, ctx.Err()
	}
	answers, err := o.model(ctx, texts)
	for n, answer := range answers {
		o.answers[keys[asked[n]]] = answer
	}
	return keys, err
}

func (o *Oracle) judge(c Candidate, a models.Output) Score {
	if a.Logits == nil {
		return Score{Candidate: c, Probability: -1, Margin: math.Inf(-1)}
	}
	if a.Unread > 0 {
		// Putting back words that the model never saw cannot change its answer.
		c = o.Visible(c, a.Unread)
	}
	s := Score{
		Candidate: c, Output: a, Holds: a.Predicted() == o.target,
		Probability: a.Chances()[o.target], Margin: a.Margin(o.target),
	}
	if s.Holds {
		s.Fitness = o.Scale * (float64(c.Modified()) + float64(o.Balance*s.Probability)) / float64(o.Words)
	}
	return s
}

func highest(scores []Score, by func(Score) float64) Score {
	best := scores[0]
	for _, s := range scores[1:] {
		if by(s) > by(best) {
			best = s
		}
	}
	return best
}

func byMargin(s Score) float64      { return s.Margin }
func byFitness(s Score) float64     { return s.Fitness }
func byProbability(s Score) float64 { return s.Probability }

// Trace is the fitness of the best candidate after each generation, if the method
// had any. It is the model's own, and costs queries where a scout did the searching.
func (o *Oracle) Trace(ctx context.Context) (fitness []float64, _ error) {
	o.limit = 0
	scores, err := o.Score(ctx, o.history...)
	for _, s := range scores {
		fitness = append(fitness, s.Fitness)
	}
	return fitness, err
}

// Turn sets the oracle to another problem of the same text. Its answers and its count stay.
func (o *Oracle) Turn(p *Problem) {
	o.Problem = p
	o.best = o.judge(p.Original(), o.original)
}
