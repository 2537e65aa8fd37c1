package inspect

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/inference/kernel"
	"github.com/drivel-go/drivel/internal/packed"
	"github.com/drivel-go/drivel/internal/pool"
)

// A linear is a logistic regression on the TF-IDF of some features, which are hashes.
type linear struct {
	// Places number the features that are in two rows or more. The one after them is the intercept.
	Places  map[uint32]int32
	Rarity  packed.Vector[float32]
	Classes int
	// Weights has each feature's for each class.
	Weights packed.Vector[float32]
}

// A vector is of unit length, less its intercept.
type vector []entry

type entry struct {
	place int32
	value float32
}

// mostWeights bound the size of a model, and of the sample's opinions.
const mostWeights = 8 << 20

// newLinear has no weights yet. Each row's features must be different.
func newLinear(rows [][]uint32, classes int) (*linear, []vector) {
	holders := map[uint32]int32{}
	for _, row := range rows {
		for _, feature := range row {
			holders[feature]++
		}
	}
	maps.DeleteFunc(holders, func(_ uint32, n int32) bool { return n < 2 })
	ranked := slices.SortedFunc(maps.Keys(holders), func(a, b uint32) int { return cmp.Or(cmp.Compare(holders[b], holders[a]), cmp.Compare(a, b)) })
	const mostFeatures = 1 << 19
	l := &linear{Places: map[uint32]int32{}, Classes: classes}
	for place, feature := range ranked[:min(len(ranked), mostFeatures, mostWeights/classes)] {
		l.Places[feature] = int32(place)
		l.Rarity = append(l.Rarity, float32(1+fmath.Log(float64(len(rows))/float64(holders[feature]))))
	}
	vectors := make([]vector, len(rows))
	for i, row := range rows {
		vectors[i] = l.vectorOf(make(vector, 0, len(row)+1), row)
	}
	return l, vectors
}

func (l *linear) vectorOf(to vector, features []uint32) vector {
	var squares float32
	for _, feature := range features {
		if place, isKnown := l.Places[feature]; isKnown {
			to = append(to, entry{place, l.Rarity[place]})
			squares += float32(l.Rarity[place] * l.Rarity[place])
		}
	}
	length := float32(math.Sqrt(float64(squares)))
	for i := range to {
		to[i].value /= length
	}
	const intercept = 0.2
	return append(to, entry{int32(len(l.Rarity)), intercept})
}

// logitsOf fills a slice that has a place for each class.
func logitsOf(weights []float32, v vector, logits []float32) []float32 {
	clear(logits)
	for _, e := range v {
		for class, weight := range weights[int(e.place)*len(logits):][:len(logits)] {
			logits[class] += float32(e.value * weight)
		}
	}
	return logits
}

// strongestAgainst is the most that any one of some features favours another class.
func (l *linear) strongestAgainst(class int, features []uint32) (most float64) {
	for _, feature := range features {
		if place, isKnown := l.Places[feature]; isKnown {
			weights := l.Weights[int(place)*l.Classes:][:l.Classes]
			most = max(most, float64(slices.Max(weights)-weights[class]))
		}
	}
	return most
}

// A lesson is some rows with their classes. A row of class unknown is not learned from.
type lesson struct {
	vectors []vector
	classes []int
	// trust, if set, is each row's weight.
	trust []float64
}

const unknown = -1

// crossFit gives each row's logits by a model that has not seen it, and keeps the mean of those models.
func (l *linear) crossFit(ctx context.Context, of lesson, folds int) ([][]float32, error) {
	logits, models := make([][]float32, len(of.vectors)), make([][]float32, 0, pool.Size())
	l.Weights = make([]float32, (len(l.Rarity)+1)*l.Classes)
	for first := 0; first < folds; first += cap(models) {
		models = models[:min(cap(models), folds-first)]
		err := pool.Each(ctx, len(models), func(i int) error {
			models[i] = l.fit(of, first+i, folds)
			for row := first + i; row < len(logits); row += folds {
				logits[row] = logitsOf(models[i], of.vectors[row], make([]float32, l.Classes))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, weights := range models {
			kernel.Scale(weights, 1/float32(folds))
			kernel.Add(l.Weights, weights)
		}
	}
	return logits, nil
}

// fit leaves out one fold. It is stochastic gradient descent, which stops early in place of a penalty. More classes each have fewer rows, and take longer steps.
func (l *linear) fit(of lesson, fold, folds int) []float32 {
	const epochs, negligible = 5, 1e-3
	var order []int
	for row, class := range of.classes {
		if row%folds != fold && class != unknown {
			order = append(order, row)
		}
	}
	weights, room := make([]float32, (len(l.Rarity)+1)*l.Classes), make([]float32, l.Classes, l.Classes+16)
	random, firstRate := rand.New(rand.NewPCG(1, uint64(fold))), float32(1+float64(0.75*fmath.Log(float64(l.Classes))))
	for step := range epochs * len(order) {
		if step%len(order) == 0 {
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		}
		row := order[step%len(order)]
		rate := firstRate * (1 - float32(step)/float32(epochs*len(order)))
		if of.trust != nil {
			rate *= float32(of.trust[row])
		}
		gradient := logitsOf(weights, of.vectors[row], room)
		kernel.Softmax(gradient)
		gradient[of.classes[row]]--
		for class, slope := range gradient {
			if -negligible < slope && slope < negligible {
				continue
			}
			slope *= rate
			for _, e := range of.vectors[row] {
				weights[int(e.place)*l.Classes+class] -= float32(slope * e.value)
			}
		}
	}
	return weights
}
