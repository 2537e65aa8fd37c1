package kernel

import (
	"math"
	"unsafe"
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
	peak: func(x, _, _ []float32, s, _ float32) (l lanes) {
		for i, v := range x {
			l[i%width] = max(l[i%width], v-s)
		}
		return l
	},
	trough: func(x, _, _ []float32, s, _ float32) (l lanes) {
		for i, v := range x {
			l[i%width] = max(l[i%width], s-v)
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
	integers: integers{tilers: []integerTiler{{1, bytesGo}}, height: 1},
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
	exp: func(x, _, z []float32, s, t float32) (l lanes) {
		for i, v := range x {
			x[i] = exp2(max(float32((v-s)*t), z[zFloor]), z)
			l[i%width] += x[i]
		}
		return l
	},
	gelu: func(x, y, z []float32, s, _ float32) (l lanes) {
		for i, v := range x {
			a := min(max(v, -v), s)
			x[i] = fma(0-a, exp2(polynomial(y, a), z), max(v, 0))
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

func bytesGo(c []float32, start []columns, a, b, _ []byte, ldc, _, lda, rows, depth, _ int) {
	for r := range rows {
		row := a[r*lda:][:4*depth]
		header := (*[2]uint32)(unsafe.Add(unsafe.Pointer(&row[0]), -8))
		for j := range width {
			sum := int32(header[0]) * start[0].sums[j]
			for k, x := range row {
				sum += int32(x) * int32(int8(b[k&^3*width+4*j+k&3]))
			}
			c[r*ldc/4+j] = fma(float32(float32(sum)*math.Float32frombits(header[1])), start[0].scales[j], start[0].bias[j])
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

func exp2(x float32, z []float32) float32 {
	whole := x + z[zRounder]
	p := polynomial(z[zExp2:], x-(whole-z[zRounder]))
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
