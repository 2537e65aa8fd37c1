package kernel

import (
	"math"
)

// plain is the Go twin of the assembly. A product is always wrapped in
// float32(), which stops the compiler from fusing it into a following sum.
var plain = &path{
	name:   "go",
	tilers: []tiler{{1, tilesGo}},
	add: func(x, y, _ []float32, _, _ float32) (l lanes) {
		for i := range x {
			x[i] += y[i]
		}
		return l
	},
	mul: func(x, y, _ []float32, _, _ float32) (l lanes) {
		for i := range x {
			x[i] *= y[i]
		}
		return l
	},
	scale: func(x, _, _ []float32, _, t float32) (l lanes) {
		for i := range x {
			x[i] *= t
		}
		return l
	},
	sum: func(x, _, _ []float32, _, _ float32) (l lanes) {
		for i, v := range x {
			l[i%width] += v
		}
		return l
	},
	quantize: func(x []float32, y []byte, _ []float32, s, t float32) (l lanes) {
		for i, v := range x {
			y[i] = byte(math.Float32bits(fma(v, t, s)))
		}
		return l
	},
	gather:   gatherGo,
	integers: integers{limited: []integerTiler{{1, bytesGo}}, free: []integerTiler{{1, bytesGo}}, height: 1, depth: groupBytes},

	softmax: softmaxGo, softmaxBytes: softmaxBytesGo, quantizeRows: quantizeRowsGo, quantizeColumns: quantizeColumnsGo, transpose: transposeGo,

	spread: func(x, _, _ []float32, s, _ float32) (l lanes) {
		for i, v := range x {
			l[i%width] = fma(v-s, v-s, l[i%width])
		}
		return l
	},
	normalize: func(x, y, z []float32, s, t float32) (l lanes) {
		for i, v := range x {
			x[i] = fma(float32((v-s)*t), y[i], z[i])
		}
		return l
	},
	roughGELU: func(x, y, _ []float32, s, t float32) (l lanes) {
		for i, v := range x {
			x[i] = max(v, t) + polynomial(y, min(abs(v), s))
		}
		return l
	},
	gelu: func(x, y, z []float32, s, _ float32) (l lanes) {
		for i, v := range x {
			a := min(max(v, -v), s)
			x[i] = fma(0-a, exp2(polynomial(y, a), z[zExp2:]), max(v, 0))
		}
		return l
	},
}

func tilesGo(c, start, a, b, _ []float32, ldc, lds, lda, rows, depth, _ int) {
	for r := range rows {
		sums := lanes(start[r*lds/4:])
		for k, x := range a[r*lda/4:][:depth] {
			for j, w := range b[k*width:][:width] {
				sums[j] = fma(x, w, sums[j])
			}
		}
		copy(c[r*ldc/4:], sums[:])
	}
}

func bytesGo(c, start []float32, a, b, _ []byte, ldc, lds, lda, rows, depth, _ int, columns []float32) {
	for r := range rows {
		row := a[r*lda:][:4*depth]
		h := headerOf(row)
		for j := range width {
			sum := h.minusZero * int32(math.Float32bits(columns[atSums+j]))
			for k, x := range row {
				sum += int32(x) * int32(int8(b[k&^3*width+4*j+k&3]))
			}
			c[r*ldc/4+j] = fma(float32(float32(sum)*h.scale), columns[atScales+j], start[r*lds/4+j])
		}
	}
}

func gatherGo(sums, table []float32, offsets []int) {
	for _, offset := range offsets {
		for i, v := range table[offset/4:][:len(sums)] {
			sums[i] += v
		}
	}
}

func polynomial(terms []float32, x float32) float32 {
	p := terms[0]
	for _, c := range terms[1:] {
		p = fma(p, x, c)
	}
	return p
}

func exp2(x float32, fit []float32) float32 {
	whole := x + rounder
	p := polynomial(fit, x-(whole-rounder))
	return math.Float32frombits(math.Float32bits(p) + math.Float32bits(whole)<<23)
}

// fma is a*b+c rounded once to float32. The product is exact in float64, but
// the sum may round onto a float32 tie that the true value is not on; it is
// then nudged back towards the true value.
func fma(a, b, c float32) float32 {
	p := float64(float64(a) * float64(b))
	s := p + float64(c)
	if math.Float64bits(s)&(1<<28-1) == 0 {
		part := s - p
		if lost := (p - (s - part)) + (float64(c) - part); lost > 0 {
			s = math.Nextafter(s, math.Inf(1))
		} else if lost < 0 {
			s = math.Nextafter(s, math.Inf(-1))
		}
	}
	return float32(s)
}
