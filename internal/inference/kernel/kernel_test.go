package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise(r *rand.Rand, n int, scale float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(r.NormFloat64() * scale)
	}
	return x
}

func use(tb testing.TB, p *path) {
	before := active
	active = p
	tb.Cleanup(func() { active = before })
}

// sameOnEveryPath runs f on each path and compares its bits with the Go twin's.
func sameOnEveryPath(t *testing.T, what string, f func() []float32) []float32 {
	t.Helper()
	use(t, plain)
	want := f()
	for _, p := range available() {
		active = p
		got := f()
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }) {
			t.Fatalf("%s on %s:\ngot  %v\nwant %v", what, p.name, got, want)
		}
	}
	return want
}

func TestPaths(t *testing.T) {
	for _, p := range available() {
		if got, err := choose(p.name); got != p || err != nil {
			t.Errorf("choose(%q) = %s, %v", p.name, got.name, err)
		}
		t.Log("this CPU runs", p.name)
	}
	if _, err := choose("mmx"); err == nil {
		t.Error("an unknown path was accepted")
	}
}

func TestMultiply(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	shapes := [][3]int{{blockRows + 5, 3, 2}, {7, 2*blockDepth + 9, 113}}
	for rows := 1; rows <= 13; rows++ {
		for _, depth := range []int{1, 7, 8, 9, 26} {
			for _, cols := range []int{1, 16, 17, 48, 64, 100} {
				shapes = append(shapes, [3]int{rows, depth, cols})
			}
		}
	}
	for i, s := range shapes {
		rows, depth, cols := s[0], s[1], s[2]
		a, w := View(noise(r, rows*depth, 1), rows, depth), noise(r, depth*cols, 1)
		var b Packed
		var bias []float32
		at := func(k, j int) float32 { return w[k*cols+j] }
		if b.Pack(View(w, depth, cols)); i%2 == 0 {
			b.PackTransposed(View(w, cols, depth))
			at = func(k, j int) float32 { return w[j*depth+k] }
			bias = Bias(noise(r, cols, 1))
		}
		got := sameOnEveryPath(t, fmt.Sprint("product ", s), func() []float32 {
			c := new(Matrix).Resize(rows, cols)
			Multiply(c, a, &b, bias)
			return flatten(c)
		})
		for n, v := range got {
			var want float64
			if bias != nil {
				want = float64(bias[n%cols])
			}
			for k, x := range a.Row(n / cols) {
				want += float64(x) * float64(at(k, n%cols))
			}
			if math.Abs(float64(v)-want) > 1e-4 {
				t.Fatalf("product %v: element %d is %v, want %v", s, n, v, want)
			}
		}
	}
}

func TestAProductInSlicesHasTheBitsOfTheWhole(t *testing.T) {
	const rows, depth, cols, cut = blockRows + 7, 40, 21, 9
	r := rand.New(rand.NewPCG(8, 8))
	a, w := View(noise(r, rows*depth, 1), rows, depth), View(noise(r, cols*depth, 1), cols, depth)
	whole, sliced := new(Matrix).Resize(rows, cols), new(Matrix).Resize(rows, cols)
	var b Packed
	b.PackTransposed(w)
	Multiply(whole, a, &b, nil)
	for _, slice := range [][2]int{{0, cut}, {cut, depth - cut}} {
		b.PackTransposed(w.Block(0, cols, slice[0], slice[1]))
		Accumulate(sliced, a.Block(0, rows, slice[0], slice[1]), &b)
	}
	if !slices.Equal(flatten(whole), flatten(sliced)) {
		t.Error("they differ")
	}
}

func TestRowOperations(t *testing.T) {
	type row = []float32
	at := func(x row, i int) float64 { return float64(x[i]) }
	tests := []struct {
		name string
		run  func(x, y, z row)
		want func(x, y, z row, i int) float64
	}{
		{"Add", func(x, y, _ row) { Add(x, y) }, func(x, y, _ row, i int) float64 { return at(x, i) + at(y, i) }},
		{"Mul", func(x, y, _ row) { Mul(x, y) }, func(x, y, _ row, i int) float64 { return at(x, i) * at(y, i) }},
		{"Scale", func(x, _, _ row) { Scale(x, 3) }, func(x, _, _ row, i int) float64 { return 3 * at(x, i) }},
		{"GELU", func(x, _, _ row) { GELU(x) }, func(x, _, _ row, i int) float64 {
			return at(x, i) * math.Erfc(-at(x, i)/math.Sqrt2) / 2
		}},
		{"GELUTanh", func(x, _, _ row) { GELUTanh(x) }, func(x, _, _ row, i int) float64 {
			v := at(x, i)
			return v * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(v+0.044715*v*v*v))) / 2
		}},
		{"Softmax", func(x, _, _ row) { Softmax(x) }, func(x, _, _ row, i int) float64 {
			var sum float64
			for j := range x {
				sum += math.Exp(at(x, j) - at(x, i))
			}
			return 1 / sum
		}},
		{"LayerNorm", func(x, y, z row) { LayerNorm(x, y, z, 1e-5) }, func(x, y, z row, i int) float64 {
			var mean, variance float64
			for j := range x {
				mean += at(x, j) / float64(len(x))
			}
			for j := range x {
				variance += (at(x, j) - mean) * (at(x, j) - mean) / float64(len(x))
			}
			return (at(x, i)-mean)/math.Sqrt(variance+1e-5)*at(y, i) + at(z, i)
		}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(2, 2))
			for n := 1; n <= 100; n++ {
				x, y, z := noise(r, n, []float64{1, 3, 100}[n%3]), noise(r, n, 1), noise(r, n, 1)
				x[r.IntN(n)] = float32(math.Copysign(0, float64(n%2)-0.5))
				got := sameOnEveryPath(t, fmt.Sprint("length ", n), func() []float32 {
					out := new(Matrix).Resize(1, n).Row(0)
					copy(out, x)
					test.run(out, y, z)
					return out
				})
				for i, v := range got {
					if want := test.want(x, y, z, i); math.Abs(float64(v)-want) > 6e-7*max(1, math.Abs(want)) {
						t.Fatalf("length %d: f(%v) = %v, want %v", n, x[i], v, want)
					}
				}
			}
		})
	}
}

func TestRowsAreGatheredInTheirOrder(t *testing.T) {
	const tableRows = 40
	r := rand.New(rand.NewPCG(5, 5))
	for _, cols := range []int{1, 15, 16, 17, 100} {
		table := noise(r, tableRows*cols, 1)
		for count := range 30 {
			rows, want := make([]int32, count), make([]float32, cols)
			for i := range rows {
				rows[i] = r.Int32N(tableRows)
				for j := range want {
					want[j] += table[int(rows[i])*cols+j]
				}
			}
			got := sameOnEveryPath(t, "a sum of rows", func() []float32 { return new(Gatherer).Sum(table, cols, rows) })
			if !slices.Equal(got, want) {
				t.Fatalf("the rows %v of %d columns come to %v, want %v", rows, cols, got, want)
			}
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	// (1+2⁻¹²)² is a float32 tie, which an addend too small for float64 must break.
	const tie = 1 + 1.0/4096
	for _, c := range []float32{0, 0x1p-80, -0x1p-80, 0.25} {
		exact := new(big.Float).SetPrec(200).SetFloat64(tie * tie)
		want, _ := exact.Add(exact, big.NewFloat(float64(c))).Float32()
		if got := fma(tie, tie, c); got != want {
			t.Errorf("fma with addend %g = %b, want %b", c, got, want)
		}
	}
}

// BenchmarkMultiply cycles through more weights than any cache holds, as a model does.
func BenchmarkMultiply(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, s := range [][2]int{{768, 3072}, {3072, 768}} {
		depth, cols := s[0], s[1]
		layers, w := make([]Packed, 16), View(noise(r, depth*cols, 1), depth, cols)
		for i := range layers {
			layers[i].Pack(w)
		}
		for _, rows := range []int{24, 96, 192, 288} {
			b.Run(fmt.Sprintf("%dx%dx%d", rows, depth, cols), func(b *testing.B) {
				a, c := new(Matrix).Resize(rows, depth), new(Matrix).Resize(rows, cols)
				copy(a.data, noise(r, len(a.data), 1))
				for i := 0; b.Loop(); i++ {
					Multiply(c, a, &layers[i%len(layers)], nil)
				}
				b.ReportMetric(2*float64(b.N*rows*depth*cols)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
