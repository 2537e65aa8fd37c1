package shortcuts

import (
	"math"
	"slices"
)

// Each product here is rounded by float64() before it is added, so that no CPU fuses the two and gets other bits.

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return sum
}

func addScaled(to []float64, scale float64, v []float64) {
	for i, x := range v {
		to[i] += float64(scale * x)
	}
}

func widen(v []float32) []float64 {
	wide := make([]float64, len(v))
	for i, x := range v {
		wide[i] = float64(x)
	}
	return wide
}

// penaltyPerRow times the rows is the ridge's λ, for vectors of unit length. It is
// high because the probe is put to single words, which are unlike the rows it was fitted on.
const penaltyPerRow = 0.007

// intercept is a further entry of every vector, so large that the penalty does not bear on its weight. Centring would not
// do: without a word's rows, the others all lack that word to the same degree, and it would stand in for the intercept.
const intercept = 100

// A ridge regresses any target on the same vectors, less any few of them. It works on whitened
// vectors, in which XᵀX + λI is the identity, so that it factors that matrix only once.
type ridge struct {
	// factor is the lower triangle of the Cholesky factor.
	factor [][]float64
	rows   [][]float64
}

func newRidge(vectors [][]float32) *ridge {
	gram := make([][]float64, len(vectors[0])+1)
	for i := range gram {
		gram[i] = make([]float64, i+1)
		gram[i][i] = penaltyPerRow * float64(len(vectors))
	}
	for _, v := range vectors {
		x := append(widen(v), intercept)
		for i := range gram {
			addScaled(gram[i], x[i], x[:i+1])
		}
	}
	r := &ridge{factor: cholesky(gram)}
	for _, v := range vectors {
		r.rows = append(r.rows, r.whiten(append(widen(v), intercept)))
	}
	return r
}

// cholesky overwrites the lower triangle of a positive definite matrix with its factor.
func cholesky(a [][]float64) [][]float64 {
	for i, row := range a {
		for j := range i {
			row[j] = (row[j] - dot(row[:j], a[j])) / a[j][j]
		}
		row[i] = math.Sqrt(row[i] - dot(row[:i], row))
	}
	return a
}

// change gives the form of a difference between two vectors that weights apply to.
func (r *ridge) change(difference []float64) []float64 { return r.whiten(append(difference, 0)) }

func (r *ridge) whiten(x []float64) []float64 {
	for i, row := range r.factor {
		x[i] = (x[i] - dot(x[:i], row)) / row[i]
	}
	return x
}

// fit gives the weights for a target, from all the rows.
func (r *ridge) fit(target []float64) []float64 {
	weights := make([]float64, len(r.factor))
	for i, row := range r.rows {
		addScaled(weights, target[i], row)
	}
	return weights
}

// refit gives the weights that fit would have given without some rows. With U for those
// rows, it solves (I − UᵀU)w = weights − Uᵀy by conjugate gradients.
func (r *ridge) refit(weights, target []float64, without []int) []float64 {
	const mostSteps, tolerance = 100, 1e-14
	residual := slices.Clone(weights)
	for _, i := range without {
		addScaled(residual, -target[i], r.rows[i])
	}
	solution := make([]float64, len(weights))
	direction := slices.Clone(residual)
	size := dot(residual, residual)
	for step, enough := 0, size*tolerance; step < mostSteps && size > enough; step++ {
		image := slices.Clone(direction)
		for _, i := range without {
			addScaled(image, -dot(r.rows[i], direction), r.rows[i])
		}
		length := size / dot(direction, image)
		addScaled(solution, length, direction)
		addScaled(residual, -length, image)

		nextSize := dot(residual, residual)
		next := slices.Clone(residual)
		addScaled(next, nextSize/size, direction)
		direction = next
		size = nextSize
	}
	return solution
}

// heldOut is what the fit would give for one row, had it not seen that row.
func (r *ridge) heldOut(weights, target []float64, row int) float64 {
	leverage := dot(r.rows[row], r.rows[row])
	return (dot(weights, r.rows[row]) - float64(leverage*target[row])) / (1 - leverage)
}
