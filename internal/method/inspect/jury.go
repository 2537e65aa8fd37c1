package inspect

import (
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
)

// A jury turns some opinions of a row into the chance that its label is wrong.
//
// The weighted sum of the opinions gives the chances of its true label. That is then given as another, at rates that are the same for all rows.
// Both are fitted to the labels as they are given, by expectation and maximisation.
type jury struct {
	Weights []float64
	// Slips has, for each true label, the chance of each that it is given as.
	Slips [][]float64
}

// opinions are of one row. Each has a score for each label.
type opinions [][]float32

// chances fills in those of the true label, before the given one is known.
func (j *jury) chances(of opinions, chances []float64) []float64 {
	for label := range chances {
		chances[label] = 0
		for i, weight := range j.Weights {
			chances[label] += float64(weight * float64(of[i][label]))
		}
	}
	top := slices.Max(chances)
	for label, logit := range chances {
		chances[label] = fmath.QuickExp(max(-60, logit-top))
	}
	return normalised(chances)
}

func normalised(chances []float64) []float64 {
	var sum float64
	for _, chance := range chances {
		sum += chance
	}
	for i := range chances {
		chances[i] /= sum
	}
	return chances
}

// given fills in the chances of the true label, once the given one is known.
func (j *jury) given(label int, before, after []float64) []float64 {
	for truth, chance := range before {
		after[truth] = chance * j.Slips[truth][label]
	}
	return normalised(after)
}

// doubt is the chance that a given label is wrong.
func (j *jury) doubt(label int, chances []float64) float64 {
	var wrong float64
	for truth, chance := range chances {
		if truth != label {
			wrong += float64(chance * j.Slips[truth][label])
		}
	}
	return wrong / (wrong + float64(chances[label]*j.Slips[label][label]))
}

// sharpening makes the opinions a little surer at each step. Where rows are all about as easy, timid opinions would explain the labels as well as slips do, and none would be flagged.
const sharpening = 1.025

// newJury is fitted to rows whose label is not unknown.
func newJury(rows []opinions, given []int, labels int) *jury {
	rounds := max(15, 120/labels)
	const mostScores, firstGuess = 1 << 20, 0.05
	rows = rows[:min(len(rows), mostScores/labels)]
	j := &jury{Weights: slices.Repeat([]float64{0.3}, len(rows[0]))}
	counts := make([][]float64, labels)
	for truth := range counts {
		counts[truth] = make([]float64, labels)
		counts[truth][truth] = 1
	}
	j.estimateSlips(counts, firstGuess)
	before, after := make([]float64, labels), make([]float64, labels)
	for range rounds {
		step := newNewton(len(j.Weights))
		for truth := range counts {
			clear(counts[truth])
		}
		for row, of := range rows {
			if given[row] == unknown {
				continue
			}
			j.given(given[row], j.chances(of, before), after)
			step.add(of, before, after)
			for truth, chance := range after {
				counts[truth][given[row]] += chance
			}
		}
		for i, change := range step.solve(j.Weights) {
			// A step from far off may overshoot.
			j.Weights[i] = sharpening * max(0, j.Weights[i]+max(-1, min(1+j.Weights[i]/2, change)))
		}
		var all, right float64
		for truth, own := range counts {
			all += sum(own)
			right += own[truth]
		}
		j.estimateSlips(counts, max(1e-4, 1-right/all))
	}
	return j
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// estimateSlips pulls the counts towards an even spread of the usual rate, by more where there are more labels.
// Otherwise the opinions' own confusions would pass for the pattern of the slips, and a slip between unlike labels would seem impossible.
func (j *jury) estimateSlips(counts [][]float64, usual float64) {
	others := float64(len(counts) - 1)
	const rowsEach = 10
	prior := rowsEach * others
	j.Slips = make([][]float64, len(counts))
	for truth, own := range counts {
		j.Slips[truth] = make([]float64, len(own))
		for label, n := range own {
			j.Slips[truth][label] = n + prior*usual/others
		}
		j.Slips[truth][truth] = own[truth] + float64(prior*(1-usual))
		normalised(j.Slips[truth])
	}
}

// A newton is one step of Newton's method for the opinions' weights.
type newton struct {
	slope     []float64
	curvature [][]float64
	means     []float64
}

func newNewton(n int) *newton {
	s := &newton{slope: make([]float64, n), means: make([]float64, n)}
	for i := range n {
		s.curvature = append(s.curvature, make([]float64, n))
		s.curvature[i][i] = 0.1
	}
	return s
}

func (s *newton) add(of opinions, chances, target []float64) {
	for i, scores := range of {
		s.means[i] = 0
		for label, score := range scores {
			s.means[i] += float64(chances[label] * float64(score))
			s.slope[i] += float64((target[label] - chances[label]) * float64(score))
		}
	}
	const negligible = 1e-6
	for label, chance := range chances {
		for i := 0; chance > negligible && i < len(of); i++ {
			for k := range of {
				s.curvature[i][k] += float64(chance * (float64(of[i][label]) - s.means[i]) * (float64(of[k][label]) - s.means[k]))
			}
		}
	}
}

// solve is by Gauss and Seidel's method. No weight may fall below 0.
func (s *newton) solve(weights []float64) []float64 {
	step := make([]float64, len(s.slope))
	for range 200 {
		for i, row := range s.curvature {
			rest := s.slope[i]
			for k, x := range row {
				rest -= float64(x * step[k])
			}
			step[i] = max(-weights[i], step[i]+rest/row[i])
		}
	}
	return step
}
