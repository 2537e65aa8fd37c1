package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// exponentiate gives use 2^(sharpness·(x − its peak) + lift), and returns the reciprocal of their sum.
func exponentiate(x []float32, sharpness, lift float32, fit []float32, use func(i int, e float32)) float32 {
	var sums lanes
	peak := slices.Max(x)
	for i, v := range x {
		e := exp2(max(fma(v-peak, sharpness, lift), constants[zFloor]), fit)
		sums[i%width] += e
		use(i, e)
	}
	return 1 / sums.total()
}

// softmaxGo works in place, in powers of two with the sharpness t.
func softmaxGo(x []float32, _ []byte, z, _ []float32, ldx, _, rows, cols int, _, t float32) {
	for r := range rows {
		row := x[r*ldx/4:][:cols]
		share := exponentiate(row, t, 0, z[zExp2:], func(i int, e float32) { row[i] = e })
		for i := range row {
			row[i] *= share
		}
	}
}

// softmaxBytesGo quantises its result into y, with the peak at the top of the range. s is the rounder, plus the byte that stands for 0.
func softmaxBytesGo(x []float32, y []byte, z, _ []float32, ldx, ldy, rows, cols int, s, t float32) {
	for r := range rows {
		to := y[r*ldy:]
		share := exponentiate(x[r*ldx/4:][:cols], t, z[zLog2RowSteps], z[zRoughExp2:zExp2], func(i int, e float32) { to[i] = byte(math.Float32bits(e + s)) })
		*headerOf(to) = header{-rounded(s), share}
	}
}

// quantizeRowsGo spreads the range of each row, with 0, over the bytes. s is the rounder, plus the least byte.
func quantizeRowsGo(x []float32, y []byte, z, _ []float32, ldx, ldy, rows, cols int, s, _ float32) {
	for r := range rows {
		row, to := x[r*ldx/4:][:cols], y[r*ldy:]
		low := max(0, -slices.Min(row))
		span := max(max(0, slices.Max(row))+low, z[zTiny])
		factor := rowSteps / span
		zero := fma(low, factor, 0.5) + s
		*headerOf(to) = header{-rounded(zero), span * z[zRowStep]}
		for i, v := range row {
			to[i] = byte(math.Float32bits(fma(v, factor, zero)))
		}
	}
}

// quantizeColumnsGo makes a panel in y, and its constants in w, of 16 columns of x. It pads their rows with zeros to the depth.
func quantizeColumnsGo(x []float32, y []byte, z, w []float32, ldx, _, rows, depth int, _, _ float32) {
	clear(y[:depth*width])
	for j := range width {
		peak := z[zTiny]
		for k := range rows {
			peak = max(peak, abs(x[k*ldx/4+j]))
		}
		var sum int32
		for k := range rows {
			step := rounded(fma(x[k*ldx/4+j], columnSteps/peak, rounder))
			sum += step
			y[k&^3*width+4*j+k&3] = byte(step)
		}
		w[atSums+j] = math.Float32frombits(uint32(sum))
		w[atScales+j] = peak * z[zColumnStep]
	}
}

// transposeGo turns up to 16 rows of x into 16 columns of w, whose stride is ldw. Any others are zeros. The assembly takes columns in fours.
func transposeGo(x []float32, _ []byte, _, w []float32, ldx, ldw, rows, cols int, _, _ float32) {
	for k := range cols {
		to := w[k*ldw/4:][:width]
		clear(to)
		for j := range rows {
			to[j] = x[j*ldx/4+k]
		}
	}
}

// rounded is the integer that was added to the rounder.
func rounded(x float32) int32 { return int32(math.Float32bits(x) - math.Float32bits(rounder)) }

func headerOf(row []byte) *header {
	return (*header)(unsafe.Add(unsafe.Pointer(&row[0]), -int(unsafe.Sizeof(header{}))))
}
