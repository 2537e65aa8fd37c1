package main

const rowSignature = "(x, y, z []float32, s, t float32) (ret lanes)"

const (
	rX reg = iota
	rY
	rZ
	rLeft
	rScalar
)

// Vectors 0 to 3 hold the 16 running lanes.
const (
	vS vec = iota + 4
	vT
	vX
	v1
	v2
	v3
	v4
	v5
	v6
)

// Places in the table z of package kernel.
const (
	zRounder = iota
	zFloor
	zNoSign
	zSign
	zLowByte
	zHalf
	zOne
	zTiny
	zRowSteps
	zRowStep
	zLog2RowSteps
	zColumnSteps
	zColumnStep
	zRoughExp2
	zExp2 = zRoughExp2 + 3
)

// The lengths of the polynomials of GELU.
const tailTerms, dipTerms = 9, 8

// A fit is a polynomial in z.
type fit struct{ first, terms int }

var fineExp2, roughExp2 = fit{zExp2, 6}, fit{zRoughExp2, 3}

// A rowOp is the work on one vector of x, already loaded into vX. It returns
// the vector to store there, or unchanged.
type rowOp struct {
	name   string
	tables bool // y and z are constants, not rows that move along with x
	bytes  bool // y is bytes, one for each of x
	body   func(m machine, lane vec, offset int) vec
}

const unchanged vec = -1

var rowOps = []rowOp{
	{name: "add", body: withY(add)},
	{name: "mul", body: withY(mul)},
	{name: "scale", body: func(m machine, _ vec, _ int) vec {
		m.binary(mul, vX, vX, vT)
		return vX
	}},
	{name: "sum", body: func(m machine, lane vec, _ int) vec {
		m.binary(add, lane, lane, vX)
		return unchanged
	}},
	quantize,
	{name: "spread", body: func(m machine, lane vec, _ int) vec {
		m.binary(sub, vX, vX, vS)
		m.fma(lane, vX, vX)
		return unchanged
	}},
	{name: "normalize", body: func(m machine, _ vec, offset int) vec {
		m.binary(sub, vX, vX, vS)
		m.binary(mul, vX, vX, vT)
		m.load(v1, rY, offset)
		m.load(v2, rZ, offset)
		m.fma(v2, vX, v1)
		return v2
	}},
	{name: "roughGELU", tables: true, body: func(m machine, _ vec, _ int) vec {
		m.splat(v1, rZ, 4*zNoSign)
		m.binary(and, v1, v1, vX)
		m.binary(lesser, v1, vS, v1)
		dip := polynomial(m, rY, 0, dipTerms, v1, v2, v3)
		m.binary(greater, vX, vX, vT)
		m.binary(add, vX, vX, dip)
		return vX
	}},
	{name: "gelu", tables: true, body: func(m machine, _ vec, _ int) vec {
		m.splat(v1, rZ, 4*zNoSign)
		m.binary(and, v1, v1, vX)
		m.binary(lesser, v1, vS, v1)
		tail := exp2(m, fineExp2, polynomial(m, rY, 0, tailTerms, v1, v2, v3), v4, v5, v6)
		m.zero(v2)
		m.binary(greater, vX, vX, v2)
		m.binary(sub, v1, v2, v1)
		m.fma(vX, v1, tail)
		return vX
	}},
}

func withY(op binaryOp) func(machine, vec, int) vec {
	return func(m machine, _ vec, offset int) vec {
		m.load(v1, rY, offset)
		m.binary(op, vX, vX, v1)
		return vX
	}
}

// polynomial evaluates by Horner's rule, highest term first, and returns p or q.
func polynomial(m machine, table reg, first, terms int, x, p, q vec) vec {
	m.splat(p, table, 4*first)
	for i := 1; i < terms; i++ {
		m.splat(q, table, 4*(first+i))
		m.fma(q, p, x)
		p, q = q, p
	}
	return p
}

// exp2 overwrites x and returns p or q.
func exp2(m machine, by fit, x, whole, p, q vec) vec {
	m.splat(p, rZ, 4*zRounder)
	m.binary(add, whole, x, p)
	m.binary(sub, p, whole, p)
	m.binary(sub, x, x, p)
	e := polynomial(m, rZ, by.first, by.terms, x, p, q)
	m.shiftLeft(whole, 23)
	m.binary(addInt, e, e, whole)
	return e
}

// rowKernel applies op to x, 16 elements at a time.
func rowKernel(m machine, name string, op rowOp) {
	lanes := m.shape().lanes
	vectors := panelWidth / lanes
	m.begin(name, 144)
	for r, a := range []arg{rX: {"x_base", 0}, rY: {"y_base", 24}, rZ: {"z_base", 48}, rLeft: {"x_len", 8}} {
		m.loadArg(reg(r), a)
	}
	m.addressOf(rScalar, arg{"s", 72})
	m.splat(vS, rScalar, 0)
	m.splat(vT, rScalar, 4)
	for i := range vectors {
		m.zero(vec(i))
	}
	m.label("loop")
	m.jumpBelow(rLeft, panelWidth, "done")
	for i := range vectors {
		offset := 4 * i * lanes
		m.load(vX, rX, offset)
		if v := op.body(m, vec(i), offset); v != unchanged {
			m.store(v, rX, offset)
		}
	}
	m.addConst(rX, 4*panelWidth)
	if op.bytes {
		m.addConst(rY, panelWidth)
	} else if !op.tables {
		m.addConst(rY, 4*panelWidth)
		m.addConst(rZ, 4*panelWidth)
	}
	m.addConst(rLeft, -panelWidth)
	m.jump("loop")
	m.label("done")
	m.addressOf(rScalar, arg{"ret", 80})
	for i := range vectors {
		m.store(vec(i), rScalar, 4*i*lanes)
	}
	m.end()
}
