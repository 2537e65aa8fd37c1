package main

import "fmt"

// blockSignature is that of package kernel's blockFunc.
const blockSignature = "(x []float32, y []byte, z, w []float32, ldx, ldy, rows, cols int, s, t float32)"

var (
	argX, argY, argZ, argW = arg{"x_base", 0}, arg{"y_base", 24}, arg{"z_base", 48}, arg{"w_base", 72}
	argLdx, argLdy         = arg{"ldx", 96}, arg{"ldy", 104}
	argHeight, argWidth    = arg{"rows", 112}, arg{"cols", 120}
)

// After those of a row kernel, whose rX and rY walk along a row: the starts of the rows, and their count.
const (
	rRowX reg = rScalar + 1 + iota
	rRowY
	rRowsLeft
)

// A block writes a kernel that works on many rows in one call, so that the CPU can overlap short ones.
// The twins in package kernel define what each does.
type block struct {
	machine
	labels int
}

var blockKernels = []struct {
	name string
	emit func(*block)
}{
	{"softmax", (*block).softmax},
	{"softmaxBytes", (*block).softmaxBytes},
	{"quantizeRows", (*block).quantizeRows},
	{"quantizeColumns", (*block).quantizeColumns},
	{"transpose", (*block).transpose},
}

func blockKernel(m machine, name string, emit func(*block)) {
	m.begin(name, 136)
	for _, each := range []struct {
		reg
		arg
	}{{rRowX, argX}, {rRowY, argY}, {rZ, argZ}, {rRowsLeft, argHeight}} {
		m.loadArg(each.reg, each.arg)
	}
	m.addressOf(rScalar, arg{"s", 128})
	m.splat(vS, rScalar, 0)
	m.splat(vT, rScalar, 4)
	emit(&block{machine: m})
	m.end()
}

func (b *block) newLabel() string {
	b.labels++
	return fmt.Sprint("place", b.labels)
}

// here starts a loop.
func (b *block) here() string {
	label := b.newLabel()
	b.label(label)
	return label
}

func (b *block) vectors() int { return panelWidth / b.shape().lanes }

func (b *block) constant(v vec, place int) vec {
	b.splat(v, rZ, 4*place)
	return v
}

func (b *block) addArg(r reg, a arg) {
	b.loadArg(rScalar, a)
	b.addReg(r, rScalar)
}

func (b *block) eachRow(body func()) {
	again := b.here()
	body()
	b.addArg(rRowX, argLdx)
	b.addArg(rRowY, argLdy)
	b.repeat(rRowsLeft, 1, again)
}

// along loads each vector of the row into vX. lane is its own of the 16 running lanes.
func (b *block) along(body func(lane vec, offset int)) {
	b.copyReg(rX, rRowX)
	b.copyReg(rY, rRowY)
	b.loadArg(rLeft, argWidth)
	again := b.here()
	for i := range b.vectors() {
		offset := 4 * i * b.shape().lanes
		b.load(vX, rX, offset)
		body(vec(i), offset)
	}
	b.addConst(rX, 4*panelWidth)
	b.addConst(rY, panelWidth)
	b.repeat(rLeft, panelWidth, again)
}

// foldOne leaves in every lane of v the result of op over them all, neighbours first. It overwrites v1.
func (b *block) foldOne(op binaryOp, v vec) {
	for distance := 1; distance < b.shape().lanes; distance *= 2 {
		b.swap(v1, v, distance)
		b.binary(op, v, v, v1)
	}
}

// total adds up the running lanes in the order of package kernel's, into every lane of vector 0.
func (b *block) total() vec {
	for i := range b.vectors() {
		b.foldOne(add, vec(i))
	}
	for distance := 1; distance < b.vectors(); distance *= 2 {
		for i := 0; i < b.vectors(); i += 2 * distance {
			b.binary(add, vec(i), vec(i), vec(i+distance))
		}
	}
	return 0
}

// exponentiate gives use 2^(t·(x − the row's peak) + lift), and returns the reciprocal of their sum.
func (b *block) exponentiate(by fit, lift func(vec), use func(e vec, offset int)) vec {
	const peak = v6
	b.splat(peak, rRowX, 0)
	b.along(func(vec, int) { b.binary(greater, peak, peak, vX) })
	b.foldOne(greater, peak)
	for i := range b.vectors() {
		b.zero(vec(i))
	}
	b.along(func(lane vec, offset int) {
		b.binary(sub, vX, vX, peak)
		lift(v4)
		b.fma(v4, vX, vT)
		b.binary(greater, v4, b.constant(v1, zFloor), v4)
		e := exp2(b, by, v4, v1, v2, v3)
		b.binary(add, lane, lane, e)
		use(e, offset)
	})
	sum := b.total()
	b.binary(div, sum, b.constant(v1, zOne), sum)
	return sum
}

func (b *block) softmax() {
	b.eachRow(func() {
		share := b.exponentiate(fineExp2, b.zero, func(e vec, offset int) { b.store(e, rX, offset) })
		b.along(func(_ vec, offset int) {
			b.binary(mul, vX, vX, share)
			b.store(vX, rX, offset)
		})
	})
}

func (b *block) softmaxBytes() {
	b.eachRow(func() {
		share := b.exponentiate(roughExp2, func(v vec) { b.constant(v, zLog2RowSteps) }, func(e vec, offset int) {
			b.binary(add, e, e, vS)
			b.storeBytes(e, v1, rY, offset/4)
		})
		b.storeHeader(vS, share)
	})
}

// storeHeader takes the zero point in the low bits of a float, as the rounder leaves it.
func (b *block) storeHeader(zero, scale vec) {
	b.binary(subInt, v1, b.constant(v1, zRounder), zero)
	b.storeWord(v1, rRowY, atZero)
	b.storeWord(scale, rRowY, atScale)
}

func (b *block) quantizeRows() {
	const high, low, span, factor, zero = v2, v3, v4, v5, v6
	b.eachRow(func() {
		// As signed integers, positive floats are in order. As unsigned ones, negative floats are in reverse. Integers compare sooner.
		b.zero(high)
		b.constant(low, zSign)
		b.along(func(vec, int) {
			b.binary(greaterInt, high, high, vX)
			b.binary(greaterUnsigned, low, low, vX)
		})
		b.foldOne(greaterInt, high)
		b.foldOne(greaterUnsigned, low)
		b.binary(and, low, low, b.constant(v1, zNoSign))
		b.binary(add, span, high, low)
		b.binary(greater, span, b.constant(v1, zTiny), span)
		b.binary(div, factor, b.constant(v1, zRowSteps), span)
		b.fma(b.constant(zero, zHalf), low, factor)
		b.binary(add, zero, zero, vS)
		b.binary(mul, span, span, b.constant(v1, zRowStep))
		b.storeHeader(zero, span)
		b.along(func(_ vec, offset int) {
			b.binary(and, v1, zero, zero)
			b.fma(v1, vX, factor)
			b.storeBytes(v1, v2, rY, offset/4)
		})
	})
}

// quantizeColumns takes a vector's width of the panel at a time. cols is the padded count of rows.
func (b *block) quantizeColumns() {
	const peak, factor, sum, packed, rounder, lowByte, noSign, rFill = v2, v3, v4, v5, v6, vS, vT, rRowsLeft
	b.constant(rounder, zRounder)
	b.constant(lowByte, zLowByte)
	b.constant(noSign, zNoSign)
	for offset := 0; offset < 4*panelWidth; offset += 4 * b.shape().lanes {
		b.constant(peak, zTiny)
		b.copyReg(rX, rRowX)
		b.loadArg(rLeft, argHeight)
		b.loadArg(rScalar, argLdx)
		again := b.here()
		b.load(vX, rX, offset)
		b.binary(and, vX, vX, noSign)
		b.binary(greaterInt, peak, peak, vX)
		b.addReg(rX, rScalar)
		b.repeat(rLeft, 1, again)
		b.binary(div, factor, b.constant(v1, zColumnSteps), peak)

		b.zero(sum)
		b.copyReg(rX, rRowX)
		b.copyReg(rY, rRowY)
		b.loadArg(rLeft, argHeight)
		b.loadArg(rFill, argWidth)
		again, full := b.here(), b.newLabel()
		b.zero(packed)
		for row := range 4 {
			b.jumpBelow(rLeft, row+1, full)
			b.load(vX, rX, offset)
			b.addReg(rX, rScalar)
			b.binary(and, v1, rounder, rounder)
			b.fma(v1, vX, factor)
			b.binary(subInt, v1, v1, rounder)
			b.binary(addInt, sum, sum, v1)
			b.binary(and, v1, v1, lowByte)
			b.shiftLeft(v1, 8*row)
			b.binary(addInt, packed, packed, v1)
		}
		b.label(full)
		b.store(packed, rY, offset)
		b.addConst(rY, 4*panelWidth)
		b.addConst(rLeft, -4)
		b.repeat(rFill, 4, again)

		b.loadArg(rScalar, argW)
		b.store(sum, rScalar, atSums+offset)
		b.binary(mul, peak, peak, b.constant(v1, zColumnStep))
		b.store(peak, rScalar, atScales+offset)
	}
}

// transpose takes four columns at a time. Each quad of four vectors holds a square, which two rounds of zips transpose.
func (b *block) transpose() {
	const rLdy = rZ
	lanes := b.shape().lanes
	b.loadArg(rRowY, argW)
	b.loadArg(rLeft, argWidth)
	b.loadArg(rScalar, argLdx)
	b.loadArg(rLdy, argLdy)
	again := b.here()
	b.copyReg(rX, rRowX)
	for first := 0; first < panelWidth; first += lanes {
		loaded := b.newLabel()
		for i := range vec(4) {
			b.zero(i)
		}
		for row := range lanes {
			b.jumpBelow(rRowsLeft, first+row+1, loaded)
			b.loadQuad(vec(row%4), row/4, rX)
			b.addReg(rX, rScalar)
		}
		b.label(loaded)
		for _, round := range [][2]vec{{4, 0}, {0, 4}} {
			to, from := round[0], round[1]
			for i := range vec(2) {
				b.binary(zipLow, to+2*i, from+i, from+i+2)
				b.binary(zipHigh, to+2*i+1, from+i, from+i+2)
			}
		}
		b.copyReg(rY, rRowY)
		for i := range vec(4) {
			b.store(i, rY, 4*first)
			b.addReg(rY, rLdy)
		}
	}
	b.copyReg(rRowY, rY)
	b.addConst(rRowX, 4*4)
	b.repeat(rLeft, 4, again)
}
