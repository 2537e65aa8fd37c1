package ridge

import (
	"math"

	"github.com/drivel-go/drivel/internal/inference/kernel"
)

type float interface{ float32 | float64 }

// Dot goes as far as the first is long.
func Dot[A, B float](a []A, b []B) (sum float64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += float64(float64(x) * float64(b[i]))
	}
	return sum
}

// AddScaled goes as far as v is long.
func AddScaled[V float](to []float64, scale float64, v []V) {
	to = to[:len(v)]
	for i, x := range v {
		to[i] += float64(scale * float64(x))
	}
}

// Narrow is a copy.
func Narrow(v []float64) []float32 {
	narrow := make([]float32, len(v))
	for i, x := range v {
		narrow[i] = float32(x)
	}
	return narrow
}

// Normalise gives a vector unit length, unless it has none.
func Normalise(v []float32) {
	if length := math.Sqrt(Dot(v, v)); length > 0 {
		kernel.Scale(v, float32(1/length))
	}
}

// A Basis is some vectors, ready for their products with many others.
type Basis struct {
	packed kernel.Packed
	width  int
}

// NewBasis takes at least one.
func NewBasis(vectors [][]float32) *Basis {
	b := &Basis{width: len(vectors[0])}
	var rows kernel.Matrix
	rows.Resize(len(vectors), b.width)
	for i, v := range vectors {
		copy(rows.Row(i), v)
	}
	b.packed.PackTransposed(rows)
	return b
}

// Each gives each vector's products with all of the basis, which are good until use returns. One that is shorter ends with a constant.
func (b *Basis) Each(vectors [][]float32, constant float32, use func(i int, products []float32)) {
	const rowsAtOnce = 96
	var rows, products kernel.Matrix
	for first := 0; first < len(vectors); first += rowsAtOnce {
		some := vectors[first:min(len(vectors), first+rowsAtOnce)]
		rows.Resize(len(some), b.width)
		for i, v := range some {
			rows.Row(i)[b.width-1] = constant
			copy(rows.Row(i), v)
		}
		kernel.Multiply(products.Resize(len(some), b.packed.Cols()), rows, &b.packed, nil)
		for i := range some {
			use(first+i, products.Row(i))
		}
	}
}

// Products collects what Each gives.
func Products(vectors [][]float32, constant float32, basis [][]float32) [][]float32 {
	all := make([][]float32, len(vectors))
	NewBasis(basis).Each(vectors, constant, func(i int, products []float32) { all[i] = append(all[i], products...) })
	return all
}
