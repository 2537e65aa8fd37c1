package main

import "fmt"

const (
	panelWidth = 16
	tileRows   = 6
	unroll     = 8

	tilesSignature = "(c, start, a, b, next []float32, ldc, lds, lda, rows, depth, step int)"
)

var (
	argC, argStart = arg{"c_base", 0}, arg{"start_base", 24}
	argA, argB     = arg{"a_base", 48}, arg{"b_base", 72}
	argNext        = arg{"next_base", 96}
	argLdc, argLds = arg{"ldc", 120}, arg{"lds", 128}
	argLda         = arg{"lda", 136}
	argRows        = arg{"rows", 144}
	argDepth       = arg{"depth", 152}
	argStep        = arg{"step", 160}
)

const (
	rC reg = iota
	rStart
	rA
	rNext
	rRows
	rCount
	rTemp
	rAhead
)

// tilesKernel walks down the rows of A, six at a time, against one group of panels.
func tilesKernel(m machine, name string, panels int) {
	eachTile(m, name, 168, tileRows, func(rows int) { tile{m, rows, panels}.emit() })
}

// eachTile uses the tallest tile that fits the rows that are left.
func eachTile(m machine, name string, argBytes, height int, emit func(rows int)) {
	m.begin(name, argBytes)
	for r, a := range []arg{rC: argC, rStart: argStart, rA: argA, rNext: argNext, rRows: argRows} {
		m.loadArg(reg(r), a)
	}
	for rows := height; rows > 0; rows-- {
		m.label(fmt.Sprintf("rows%d", rows))
		m.jumpBelow(rRows, rows, fmt.Sprintf("rows%d", rows-1))
		emit(rows)
		m.addConst(rRows, -rows)
		m.jump(fmt.Sprintf("rows%d", rows))
	}
	m.label("rows0")
	m.end()
}

// A tile is a block of C that stays in registers for the whole of k.
type tile struct {
	machine
	rows, panels int
}

func (t tile) vectors() int         { return t.panels * panelWidth / t.shape().lanes }
func (t tile) sum(row, i int) vec   { return vec(row*t.vectors() + i) }
func (t tile) offset(i int) int     { return 4 * i * t.shape().lanes }
func (t tile) name(s string) string { return fmt.Sprintf("%s%d", s, t.rows) }

func (t tile) emit() {
	t.move(t.load, rStart, argLds)
	t.prefetchNextTile()
	t.startOperands(rA, argLda, argB, argDepth, t.panels)
	t.loadArg(rCount, argDepth)
	t.loadArg(rTemp, argStep)
	t.loop(unroll, t.name("many"), t.name("few"))
	t.loop(1, t.name("few"), t.name("done"))
	t.label(t.name("done"))
	t.move(t.store, rC, argLdc)
	t.loadArg(rTemp, argLda)
	for range t.rows {
		t.addReg(rA, rTemp)
	}
}

// move loads or stores the sums and leaves p at the next tile.
func (t tile) move(op func(vec, reg, int), p reg, stride arg) {
	t.loadArg(rTemp, stride)
	for row := range t.rows {
		for i := range t.vectors() {
			op(t.sum(row, i), p, t.offset(i))
		}
		t.addReg(p, rTemp)
	}
}

func (t tile) prefetchNextTile() {
	if t.rows < tileRows {
		return
	}
	t.copyReg(rAhead, rC)
	t.loadArg(rTemp, argLdc)
	for row := range 2 * tileRows {
		for p := 0; row >= tileRows && p < t.panels; p++ {
			t.prefetch(rAhead, 4*p*panelWidth)
		}
		t.addReg(rAhead, rTemp)
	}
}

func (t tile) loop(steps int, top, exit string) {
	t.label(top)
	t.jumpBelow(rCount, steps, exit)
	b := t.sum(tileRows, 0)
	a := b + vec(t.vectors())
	for k := range steps {
		for i := range t.vectors() {
			t.loadB(b+vec(i), i*t.shape().lanes, k)
		}
		for row := range t.rows {
			x := a + vec(row%2)
			t.splatA(x, row, k)
			for i := range t.vectors() {
				t.fma(t.sum(row, i), x, b+vec(i))
			}
		}
		if k%4 == 3 {
			t.prefetch(rNext, 0)
			t.addReg(rNext, rTemp)
		}
	}
	t.advanceOperands(steps)
	t.addConst(rCount, -steps)
	t.jump(top)
}
