package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func multiplyBytes(a Matrix, w, bias []float32) (flat []float32) {
	q, c := NewQuantized(len(bias)), new(Matrix).Resize(a.rows, len(bias))
	q.Quantize(View(w, len(bias), a.cols))
	q.SetBias(bias)
	var b Bytes
	b.Quantize(a)
	MultiplyBytes(c, &b, q)
	for i := range c.rows {
		flat = append(flat, c.Row(i)...)
	}
	return flat
}

func TestMultiplyBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	shapes := [][3]int{{70, 3100, 3}, {5, 768, 113}}
	for rows := 1; rows <= 13; rows++ {
		for _, depth := range []int{1, 16, 23, 64} {
			shapes = append(shapes, [3]int{rows, depth, []int{1, 16, 17, 48, 64, 100}[len(shapes)%6]})
		}
	}
	for _, s := range shapes {
		rows, depth, cols := s[0], s[1], s[2]
		a, w, bias := View(noise(r, rows*depth, 1), rows, depth), noise(r, depth*cols, 1), noise(r, cols, 1)
		for i, got := range sameOnEveryPath(t, fmt.Sprint("product ", s), func() []float32 { return multiplyBytes(a, w, bias) }) {
			want := float64(bias[i%cols])
			for k, x := range a.Row(i / cols) {
				want += float64(x) * float64(w[i%cols*depth+k])
			}
			// Rounding costs a term a standard deviation of about 0.02, and this is six of those.
			if math.Abs(float64(got)-want) > 0.12*math.Sqrt(float64(depth)) {
				t.Fatalf("product %v: element %d is %v, want %v", s, i, got, want)
			}
		}
	}
}

// Rows at the top of their range, against weights all of one sign, fill the 16-bit lanes.
func TestBytesNeverSaturate(t *testing.T) {
	const depth = 64
	for _, weight := range []float32{1, -1, 0} {
		a, w := View(slices.Repeat([]float32{3}, depth), 1, depth), slices.Repeat([]float32{weight}, depth)
		got := sameOnEveryPath(t, "a full lane", func() []float32 { return multiplyBytes(a, w, []float32{0}) })
		if math.Abs(float64(got[0]-3*depth*weight)) > 2 {
			t.Errorf("weights of %v give %v", weight, got)
		}
	}
}

func BenchmarkMultiplyBytes(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, s := range [][2]int{{768, 3072}, {3072, 768}} {
		depth, cols := s[0], s[1]
		layers, w := make([]*Quantized, 32), View(noise(r, depth*cols, 1), cols, depth)
		for i := range layers {
			layers[i] = NewQuantized(cols)
			layers[i].Quantize(w)
		}
		for _, rows := range []int{24, 96, 192} {
			b.Run(fmt.Sprintf("%dx%dx%d", rows, depth, cols), func(b *testing.B) {
				a, c := new(Bytes), new(Matrix).Resize(rows, cols)
				a.Quantize(View(noise(r, rows*depth, 1), rows, depth))
				for i := 0; b.Loop(); i++ {
					MultiplyBytes(c, a, layers[i%len(layers)])
				}
				b.ReportMetric(2*float64(b.N*rows*depth*cols)/float64(b.Elapsed()), "GOP/s")
			})
		}
	}
}
