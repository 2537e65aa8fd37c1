package inspect

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/ridge"
	"github.com/drivel-go/drivel/internal/packed"
	"github.com/drivel-go/drivel/internal/pool"
)

// A neighbour is a row of the reference, with its cosine.
type neighbour struct {
	row      int32
	likeness float32
}

const mostNeighbours = 30

// nearest gives each vector's neighbours, the nearest first. If they are the reference's own, none is its own neighbour.
func nearest(ctx context.Context, reference *ridge.Basis, vectors [][]float32, areOwn bool) ([][]neighbour, error) {
	const rowsAtOnce = 480
	all := make([][]neighbour, len(vectors))
	err := pool.Each(ctx, (len(vectors)+rowsAtOnce-1)/rowsAtOnce, func(part int) error {
		first := part * rowsAtOnce
		reference.Each(vectors[first:min(len(vectors), first+rowsAtOnce)], 0, func(i int, cosines []float32) {
			best, bar := make([]neighbour, 0, mostNeighbours+1), float32(-2)
			for row, cosine := range cosines {
				if cosine <= bar || areOwn && row == first+i {
					continue
				}
				at := len(best)
				for at > 0 && best[at-1].likeness < cosine {
					at--
				}
				best = slices.Insert(best, at, neighbour{int32(row), cosine})
				if len(best) > mostNeighbours {
					best = best[:mostNeighbours]
					bar = best[mostNeighbours-1].likeness
				}
			}
			all[first+i] = best
		})
		return nil
	})
	return all, err
}

// strangeness is how far a row lies from its few nearest.
func strangeness(neighbours []neighbour) float64 {
	const few = 3
	neighbours = neighbours[:min(len(neighbours), few)]
	var sum float64
	for _, n := range neighbours {
		sum += float64(n.likeness)
	}
	return max(0, 1-sum/float64(max(1, len(neighbours))))
}

// voteOf is the log of each label's share among some neighbours, of which the nearer count for more.
func (g *Guide) voteOf(neighbours []neighbour) []float32 {
	const sharpness, doubt = 10, 0.05
	votes := make([]float64, len(g.Labels))
	var sum float64
	for _, n := range neighbours {
		if label := g.Reference.Labels[n.row]; label != unknown {
			vote := g.Reference.Trust[n.row] * fmath.QuickExp(sharpness*float64(n.likeness-neighbours[0].likeness))
			votes[label] += vote
			sum += vote
		}
	}
	logs := make([]float32, len(votes))
	for label, vote := range votes {
		logs[label] = float32(fmath.QuickLog(vote/max(sum, 1e-9) + doubt/float64(len(votes))))
	}
	return logs
}

// A reference is the rows that have been embedded, to hold others against.
type reference struct {
	Vectors packed.Vectors
	Labels  []int
	// Trust is the chance that each label is right, or 0 if there is none.
	Trust []float64
	// Probes have each label's coefficients.
	Probes packed.Vectors
}

// isOf is the target of one label's probe.
func (r *reference) isOf(label int) []float64 {
	target := make([]float64, len(r.Labels))
	for row, own := range r.Labels {
		if own == label {
			target[row] = 1
		}
	}
	return target
}

// probe fits a ridge regression to each label, and gives each row's scores as if it had been left out.
func (r *reference) probe(labels int) (*ridge.Ridge, [][]float32) {
	const penalty = 2
	fitted := ridge.New(r.Vectors, r.Trust, penalty)
	r.Probes = nil
	for label := range labels {
		r.Probes = append(r.Probes, fitted.Coefficients(fitted.Fit(r.isOf(label))))
	}
	scores := ridge.Products(r.Vectors, 1, r.Probes)
	for row, own := range scores {
		leverage := fitted.Leverage(row)
		for label, score := range own {
			var target float64
			if r.Labels[row] == label {
				target = 1
			}
			own[label] = float32(ridge.HeldOut(float64(score), target, leverage))
		}
	}
	return fitted, scores
}
