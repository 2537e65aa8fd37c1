package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func flatten(m Matrix) (flat []float32) {
	for i := range m.rows {
		flat = append(flat, m.Row(i)...)
	}
	return flat
}

// throughLayer has the weights of a layer.
func throughLayer(a Matrix, w, bias []float32) []float32 {
	var b Bytes
	b.Quantize(a)
	c := new(Matrix).Resize(a.rows, len(bias))
	MultiplyBytes(c, &b, QuantizeLayer(View(w, len(bias), a.cols)), Bias(bias))
	return flatten(c)
}

// throughColumns has them as attention has its keys, and adds the product to the bias.
func throughColumns(a Matrix, w, bias []float32) []float32 {
	var b Bytes
	var q Quantized
	b.Quantize(a)
	q.Quantize(new(Matrix).Transpose(View(w, len(bias), a.cols)))
	c := new(Matrix).Resize(a.rows, len(bias))
	for i := range c.rows {
		copy(c.Row(i), bias)
	}
	AccumulateBytes(c, &b, &q)
	return flatten(c)
}

func bothWays(a Matrix, w, bias []float32) func() []float32 {
	return func() []float32 { return append(throughLayer(a, w, bias), throughColumns(a, w, bias)...) }
}

func TestMultiplyBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	shapes := [][3]int{{130, 3100, 33}, {5, 768, 113}, {16, 64, 32}, {17, 130, 176}, {33, 384, 300}, {100, 200, 128}}
	for rows := 1; rows <= 13; rows++ {
		for _, depth := range []int{1, 16, 23, 64} {
			shapes = append(shapes, [3]int{rows, depth, []int{1, 16, 17, 48, 64, 100}[len(shapes)%6]})
		}
	}
	for _, s := range shapes {
		rows, depth, cols := s[0], s[1], s[2]
		a, w, bias := View(noise(r, rows*depth, 1), rows, depth), noise(r, depth*cols, 1), noise(r, cols, 1)
		for i, got := range sameOnEveryPath(t, fmt.Sprint("product ", s), bothWays(a, w, bias)) {
			i %= rows * cols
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
		got := sameOnEveryPath(t, "a full lane", bothWays(a, w, []float32{0}))
		if abs(got[0]-3*depth*weight) > 2 || abs(got[1]-3*depth*weight) > 2 {
			t.Errorf("weights of %v give %v", weight, got)
		}
	}
}

// Against the identity, the product shows the softmax itself.
func TestSoftmaxInBytesIsWithinAStepOfItsPeak(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for _, cols := range []int{1, 15, 64, 70} {
		const rows = 3
		scores, identity := View(noise(r, rows*cols, 4), rows, cols), new(Matrix).Resize(cols, cols)
		for i := range cols {
			identity.Row(i)[i] = 1
		}
		copied := func() Matrix { return new(Matrix).Transpose(new(Matrix).Transpose(scores)) }
		got := sameOnEveryPath(t, fmt.Sprint("length ", cols), func() []float32 {
			var b Bytes
			var q Quantized
			b.Softmax(copied(), 0.5)
			q.Quantize(identity)
			c := new(Matrix).Resize(rows, cols)
			MultiplyBytes(c, &b, &q, nil)
			return flatten(c)
		})
		want := copied()
		SoftmaxRows(want, 0.5)
		for i, v := range got {
			if row := want.Row(i / cols); abs(v-row[i%cols]) > 1.5*slices.Max(row)/rowSteps {
				t.Fatalf("length %d: element %d is %v, want %v", cols, i, v, row[i%cols])
			}
		}
	}
}

func TestRoughGELUIsNearTheExactOne(t *testing.T) {
	exact := noise(rand.New(rand.NewPCG(7, 7)), 1001, 3)
	got := sameOnEveryPath(t, "GELU", func() []float32 {
		x := slices.Clone(exact)
		RoughGELU(x)
		return x
	})
	GELU(exact)
	for i := range got {
		if abs(got[i]-exact[i]) > 0.00022 {
			t.Fatalf("got %v, want %v", got[i], exact[i])
		}
	}
}

func BenchmarkMultiplyBytes(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, s := range [][2]int{{768, 768}, {768, 3072}, {3072, 768}, {384, 384}} {
		depth, cols := s[0], s[1]
		layers, w := make([]*Quantized, 32), View(noise(r, depth*cols, 1), cols, depth)
		for i := range layers {
			layers[i] = QuantizeLayer(w)
		}
		for _, rows := range []int{24, 96, 192, 384} {
			b.Run(fmt.Sprintf("%dx%dx%d", rows, depth, cols), func(b *testing.B) {
				a, c := new(Bytes), new(Matrix).Resize(rows, cols)
				a.Quantize(View(noise(r, rows*depth, 1), rows, depth))
				for i := 0; b.Loop(); i++ {
					MultiplyBytes(c, a, layers[i%len(layers)], nil)
				}
				b.ReportMetric(2*float64(b.N*rows*depth*cols)/float64(b.Elapsed()), "GOP/s")
			})
		}
	}
}
