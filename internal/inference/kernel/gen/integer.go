package main

const (
	integerSignature  = "(c, start []float32, a, b, next []byte, ldc, lds, lda, rows, depth, step int, columns []float32)"
	quantizeSignature = "(x []float32, y []byte, z []float32, s, t float32) (ret lanes)"
)

var argColumns = arg{"columns_base", 168}

const integerArgBytes = 192

// Offsets in a panel's constants, and of the two words before a quantised row.
const (
	atSums, atScales, atOnes, columnsSize = 0, 64, 128, 192

	atZero, atScale = -8, -4
)

// group is how many steps of four bytes the weights allow to be summed in 16 bits.
const group = 4

// integerKernel is tilesKernel for bytes. Four of them along k take the place of one float, so the operands
// are walked in the same way. A machine with no dot product widens its sums after so many steps.
func integerKernel(shortSteps int) func(m machine, name string, panels int) {
	return func(m machine, name string, panels int) {
		height := m.shape().integerRows()
		eachTile(m, name, integerArgBytes, height, func(rows int) { integerTile{tile{m, rows, panels}, height, shortSteps}.emit() })
	}
}

func (s shape) integerRows() int {
	if s.dot {
		return tileRows
	}
	return tileRows / 2 // half the registers hold 16-bit sums
}

type integerTile struct {
	tile
	height, shortSteps int
}

// spare are the registers after the sums of the tallest tile, or of two of them.
func (t integerTile) spare() (b, a vec) { return t.sum(tileRows, 0), t.sum(tileRows+1, 0) }

// column is where vector i finds one of its constants.
func (t integerTile) column(at, i int) int {
	n := i * t.shape().lanes
	return n/panelWidth*columnsSize + at + 4*(n%panelWidth)
}

// eachRow gives f each row, with a word of its header in x. rCount is then at the panels' constants.
func (t integerTile) eachRow(word int, f func(row int, x vec)) {
	_, x := t.spare()
	t.copyReg(rAhead, rA)
	t.loadArg(rCount, argColumns)
	for row := range t.rows {
		t.splat(x, rAhead, word)
		t.loadArg(rTemp, argLda)
		t.addReg(rAhead, rTemp)
		f(row, x)
	}
}

func (t integerTile) emit() {
	b, a := t.spare()
	t.eachRow(atZero, func(row int, zero vec) {
		for i := range t.vectors() {
			t.load(b, rCount, t.column(atSums, i))
			t.binary(mulInt, t.sum(row, i), zero, b)
		}
	})
	t.prefetchResults()
	t.startOperands(rA, argLda, argB, argDepth, t.panels)
	t.loadArg(rCount, argDepth)
	t.loadArg(rTemp, argStep)
	t.loadArg(rAhead, argColumns)
	t.label(t.name("many"))
	t.group()
	t.prefetch(rNext, 0)
	t.addReg(rNext, rTemp)
	t.advanceOperands(group)
	t.repeat(rCount, group, t.name("many"))
	t.eachRow(atScale, func(row int, scale vec) {
		for i := range t.vectors() {
			sum := t.sum(row, i)
			t.toFloat(sum)
			t.binary(mul, b, sum, scale)
			t.load(a+1, rCount, t.column(atScales, i))
			t.load(sum, rStart, t.offset(i))
			t.fma(sum, b, a+1)
		}
		t.loadArg(rTemp, argLds)
		t.addReg(rStart, rTemp)
	})
	t.copyReg(rA, rAhead)
	t.move(t.store, rC, argLdc)
}

// prefetchResults asks for the lines that the tile will store to, which a wide layer has pushed out of the second-level cache.
func (t integerTile) prefetchResults() {
	t.copyReg(rCount, rC)
	t.loadArg(rTemp, argLdc)
	for range t.rows {
		for p := range t.panels {
			t.prefetch(rCount, 4*p*panelWidth)
		}
		t.addReg(rCount, rTemp)
	}
}

func (t integerTile) group() {
	b, a := t.spare()
	for k := range group {
		for i := range t.vectors() {
			t.loadB(b+vec(i), i*t.shape().lanes, k)
		}
		for row := range t.rows {
			t.splatA(a, row, k)
			for i := range t.vectors() {
				switch short := t.sum(t.height+row, i); {
				case t.shape().dot:
					t.binary(dot, t.sum(row, i), a, b+vec(i))
				case k%t.shortSteps == 0:
					t.binary(bytePairs, short, a, b+vec(i))
				default:
					t.binary(bytePairs, a+1, a, b+vec(i))
					t.binary(addShort, short, short, a+1)
				}
			}
		}
		if !t.shape().dot && (k+1)%t.shortSteps == 0 {
			t.widen()
		}
	}
}

func (t integerTile) widen() {
	_, a := t.spare()
	t.splat(a, rAhead, atOnes)
	for row := range t.rows {
		for i := range t.vectors() {
			short := t.sum(t.height+row, i)
			t.binary(shortPairs, short, short, a)
			t.binary(addInt, t.sum(row, i), t.sum(row, i), short)
		}
	}
}

// quantize stores the low byte of the bits of x·t + s.
var quantize = rowOp{name: "quantize", bytes: true, body: func(m machine, _ vec, offset int) vec {
	m.splat(v1, rScalar, 0)
	m.fma(v1, vX, vT)
	m.storeBytes(v1, v2, rY, offset/4)
	return unchanged
}}
