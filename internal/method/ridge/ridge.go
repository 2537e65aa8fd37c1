// Package ridge regresses any target on the same embeddings, and on those less any few of them.
// It works on whitened vectors, in which XᵀWX + λI is the identity, so that it factors that matrix only once.
//
// Each product is rounded by a conversion before it is added, so that no CPU fuses the two and gets other bits.
package ridge

import (
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/inference/kernel"
)

// A Ridge has an intercept, which the penalty does not bear on. Centring would not do: without
// a word's rows, the others all lack that word to the same degree, and it would stand in for the intercept.
type Ridge struct {
	// inverse is the lower triangle of the inverse of the Cholesky factor.
	inverse [][]float32
	// Rows are the vectors, whitened.
	Rows    [][]float32
	weights []float64
}

// New takes vectors of about unit length, and their weights or nil.
func New(vectors [][]float32, weights []float64, penalty float64) *Ridge {
	r := &Ridge{weights: weights}
	if weights == nil {
		r.weights = slices.Repeat([]float64{1}, len(vectors))
	}
	gram := gramOf(vectors, r.weights)
	const negligible = 1e-6
	for i := range gram {
		gram[i][i] += negligible
		if i < len(gram)-1 {
			gram[i][i] += penalty
		}
	}
	r.inverse = invert(cholesky(gram))
	r.Rows = r.whiten(vectors, 1)
	return r
}

// gramOf adds a 1 to each vector. It sums a few rows at a time, since float32 would lose much over many.
func gramOf(vectors [][]float32, weights []float64) [][]float64 {
	const rowsAtOnce = 512
	width := len(vectors[0]) + 1
	gram := make([][]float64, width)
	for i := range gram {
		gram[i] = make([]float64, i+1)
	}
	var rows, columns, product kernel.Matrix
	var packed kernel.Packed
	for first := 0; first < len(vectors); first += rowsAtOnce {
		some := vectors[first:min(len(vectors), first+rowsAtOnce)]
		rows.Resize(len(some), width)
		columns.Resize(width, len(some))
		for i, v := range some {
			row := rows.Row(i)
			row[copy(row, v)] = 1
			for j, x := range row {
				columns.Row(j)[i] = x * float32(weights[first+i])
			}
		}
		packed.Pack(rows)
		kernel.Multiply(product.Resize(width, width), columns, &packed, nil)
		for i := range gram {
			for j, x := range product.Row(i)[:i+1] {
				gram[i][j] += float64(x)
			}
		}
	}
	return gram
}

// cholesky overwrites the lower triangle of a positive definite matrix with its factor.
func cholesky(a [][]float64) [][]float64 {
	for i, row := range a {
		for j := range i {
			row[j] = (row[j] - Dot(row[:j], a[j])) / a[j][j]
		}
		row[i] = math.Sqrt(max(1e-12, row[i]-Dot(row[:i], row)))
	}
	return a
}

// invert takes a lower triangle.
func invert(factor [][]float64) (inverse [][]float32) {
	var exact [][]float64
	for i, row := range factor {
		own := make([]float64, len(factor))
		own[i] = 1 / row[i]
		for j := range i {
			AddScaled(own, -row[j]/row[i], exact[j][:j+1])
		}
		exact = append(exact, own)
		inverse = append(inverse, Narrow(own))
	}
	return inverse
}

func (r *Ridge) whiten(vectors [][]float32, constant float32) [][]float32 {
	return Products(vectors, constant, r.inverse)
}

// Changes gives the form of some differences between vectors that a fit applies to.
func (r *Ridge) Changes(differences [][]float32) [][]float32 { return r.whiten(differences, 0) }

// Fit gives the fit to a target, from all the rows. Its product with a whitened vector is the prediction.
func (r *Ridge) Fit(target []float64) []float64 {
	fit := make([]float64, len(r.inverse))
	for i, row := range r.Rows {
		if target[i] != 0 {
			AddScaled(fit, r.weights[i]*target[i], row)
		}
	}
	return fit
}

// Coefficients are those of a fit for vectors as they are, and last the intercept.
func (r *Ridge) Coefficients(fit []float64) []float32 {
	coefficients := make([]float64, len(fit))
	for i, row := range r.inverse {
		AddScaled(coefficients, fit[i], row)
	}
	return Narrow(coefficients)
}

// Refit gives what Fit would have without some rows. With U for those rows, it solves (I − UᵀWU)f = fit − UᵀWy by conjugate gradients.
func (r *Ridge) Refit(fit, target []float64, without []int) []float64 {
	const mostSteps, tolerance = 100, 1e-12
	residual := slices.Clone(fit)
	for _, i := range without {
		AddScaled(residual, -r.weights[i]*target[i], r.Rows[i])
	}
	solution := make([]float64, len(fit))
	direction := slices.Clone(residual)
	size := Dot(residual, residual)
	for step, enough := 0, size*tolerance; step < mostSteps && size > enough; step++ {
		image := slices.Clone(direction)
		for _, i := range without {
			AddScaled(image, -r.weights[i]*Dot(r.Rows[i], direction), r.Rows[i])
		}
		length := size / Dot(direction, image)
		AddScaled(solution, length, direction)
		AddScaled(residual, -length, image)

		nextSize := Dot(residual, residual)
		next := slices.Clone(residual)
		AddScaled(next, nextSize/size, direction)
		direction = next
		size = nextSize
	}
	return solution
}

// Leverage is how much of its own target a row's prediction has.
func (r *Ridge) Leverage(row int) float64 {
	return min(1-1e-6, r.weights[row]*Dot(r.Rows[row], r.Rows[row]))
}

// HeldOut is what a row would have been predicted, had the fit not seen it.
func HeldOut(predicted, target, leverage float64) float64 {
	return (predicted - float64(leverage*target)) / (1 - leverage)
}
