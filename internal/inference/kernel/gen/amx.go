package main

import "fmt"

// amx writes the integer kernel for Intel's tile unit, which no other machine resembles.
//
// A block of 32 rows by two panels is summed in four tiles, and stored in the frame. The vector unit
// scales those sums a few rows at a time, while the tile unit works on the next block.
type amx struct {
	listing
	labels int
}

const (
	tileSide  = 16
	tileBytes = tileSide * 64

	// The frame has the four tiles of sums, with room to align them, then the count of panels that are left, and the next weights to fetch.
	atPanelsLeft = 4*tileBytes + 64
	atAhead      = atPanelsLeft + 8
	amxFrame     = atAhead + 8
)

// The tiles: four of sums, two of rows and two of weights.
const (
	tSums, tRows, tWeights = 0, 4, 6
)

// These registers address tiles, so they have their numbers in the encoding.
const (
	ax, cx, dx, bx, si, di = 0, 1, 2, 3, 6, 7
)

// amxKernel has the arguments of integerKernel. Its depth is a multiple of 16 steps, and it reads rows up to a multiple of 16.
//
// R14 is the block's first row, and R15 counts the rows from there. R12 counts steps.
// Of the last block, R11 rows wait to be scaled: from R10 and R13 to R8, by the words before R9 and the constants in Z16 to Z19.
func amxKernel(name string, panels int) string {
	m := new(amx)
	fmt.Fprintf(m, "\nTEXT ·%s(SB), 0, $%d-%d\n", name, amxFrame, integerArgBytes)
	m.lines("LEAQ ·tileShapes(SB), AX")
	m.vex("ldtilecfg (rax)", noPrefix, 0x49, 0, 0)
	m.lines("MOVQ $64, AX", "XORL R11, R11", "MOVQ "+argLda.String()+", DX", "MOVQ "+argNext.String()+", SI")
	m.emit("MOVQ SI, %d(SP)", atAhead)
	m.emit("MOVQ $%d, %d(SP)", panels, atPanelsLeft)
	m.label("panels")
	m.lines("MOVQ "+argA.String()+", R14", "MOVQ "+argRows.String()+", R15")
	m.label("rows")
	m.lines("CMPQ R15, $16", "JLE short")
	m.block(2)
	m.lines("LEAQ (DX)(DX*1), SI", "SHLQ $4, SI", "ADDQ SI, R14", "SUBQ $32, R15", "JGT rows", "JMP next")
	m.label("short")
	m.block(1)
	m.label("next")
	m.lines("MOVQ "+argDepth.String()+", SI", "SHLQ $7, SI", "ADDQ SI, "+argB.String())
	m.emit("ADDQ $%d, %s", 2*4*panelWidth, argC)
	m.emit("ADDQ $%d, %s", 2*4*panelWidth, argStart)
	m.emit("ADDQ $%d, %s", 2*columnsSize, argColumns)
	m.emit("SUBQ $2, %d(SP)", atPanelsLeft)
	m.lines("JGT panels")
	m.scaleAll()
	m.vex("tilerelease", noPrefix, 0x49, 0, 0xc0)
	m.lines("VZEROUPPER", "RET")
	return m.String()
}

// block sums one or two tiles of rows against two panels, and leaves the sums waiting.
func (m *amx) block(height int) {
	m.lines("MOVQ R14, SI", "MOVQ DX, DI", "SHLQ $4, DI", "ADDQ SI, DI",
		"MOVQ "+argB.String()+", BX", "MOVQ "+argDepth.String()+", R12", "MOVQ R12, CX", "SHLQ $6, CX", "ADDQ BX, CX")
	for sum := range 2 * height {
		m.vex(fmt.Sprint("tilezero tmm", sum), prefixF2, 0x49, 0, 0xc0|(tSums+sum)<<3)
	}
	step := m.newLabel()
	m.label(step)
	for row, base := range []int{si, di}[:height] {
		m.move("tileloaddt1", prefix66, tRows+row, base, dx) // with a hint to leave the weights in the first-level cache
		for panel, base := range []int{bx, cx} {
			if row == 0 {
				m.move("tileloadd", prefixF2, tWeights+panel, base, ax)
			}
			sum := tSums + 2*row + panel
			m.vex(fmt.Sprintf("tdpbusd tmm%d, tmm%d, tmm%d", sum, tRows+row, tWeights+panel), prefix66, 0x5e, tWeights+panel, 0xc0|sum<<3|(tRows+row))
		}
	}
	m.fetchAhead()
	m.lines("ADDQ AX, SI", "ADDQ AX, DI", "ADDQ $1024, BX", "ADDQ $1024, CX")
	scaled := m.newLabel()
	for range 3 {
		m.scaleRow(scaled)
	}
	m.label(scaled)
	m.lines("SUBQ $16, R12", "JGT "+step)
	m.scaleAll()
	m.store(height)
}

// fetchAhead borrows R12.
func (m *amx) fetchAhead() {
	const mostLines = 8
	m.emit("VMOVQ R12, X3")
	m.emit("MOVQ %d(SP), R12", atAhead)
	for line := range mostLines {
		m.emit("PREFETCHT1 %d(R12)", 64*line)
	}
	m.emit("ADDQ %s, R12", argStep)
	m.emit("MOVQ R12, %d(SP)", atAhead)
	m.emit("VMOVQ X3, R12")
}

// store puts each panel's sums in a column of the frame.
func (m *amx) store(height int) {
	m.lines("LEAQ 63(SP), R10", "ANDQ $-64, R10")
	for sum := range 2 * height {
		m.emit("LEAQ %d(R10), SI", (sum%2*2+sum/2)*tileBytes)
		m.move("tilestored", prefixF3, tSums+sum, si, ax)
	}
	m.lines("MOVQ R14, R9", "MOVQ $32, R11", "CMPQ R15, R11", "CMOVQLT R15, R11", "MOVQ "+argRows.String()+", R8", "SUBQ R15, R8", "MOVQ R8, R13",
		"IMULQ "+argLdc.String()+", R8", "ADDQ "+argC.String()+", R8", "IMULQ "+argLds.String()+", R13", "ADDQ "+argStart.String()+", R13")
	m.emit("MOVQ %s, SI", argColumns)
	for panel := range 2 {
		for i, at := range []int{atSums, atScales} {
			m.emit("VMOVUPS %d(SI), Z%d", panel*columnsSize+at, 16+2*panel+i)
		}
	}
}

// scaleRow finishes a row that waits, or jumps if none does.
func (m *amx) scaleRow(none string) {
	m.lines("TESTQ R11, R11", "JEQ "+none)
	m.emit("VBROADCASTSS %d(R9), Z0", atZero)
	m.emit("VBROADCASTSS %d(R9), Z1", atScale)
	for panel := range 2 {
		sums, scales := 16+2*panel, 17+2*panel
		m.emit("VPMULLD Z%d, Z0, Z2", sums)
		m.emit("VPADDD %d(R10), Z2, Z2", 2*panel*tileBytes)
		m.lines("VCVTDQ2PS Z2, Z2", "VMULPS Z1, Z2, Z2")
		m.emit("VFMADD213PS %d(R13), Z%d, Z2", 4*panel*panelWidth, scales)
		m.emit("VMOVUPS Z2, %d(R8)", 4*panel*panelWidth)
	}
	m.lines("ADDQ DX, R9", "ADDQ AX, R10", "ADDQ "+argLdc.String()+", R8", "ADDQ "+argLds.String()+", R13", "DECQ R11")
}

func (m *amx) scaleAll() {
	again, done := m.newLabel(), m.newLabel()
	m.label(again)
	m.scaleRow(done)
	m.jump(again)
	m.label(done)
}

func (m *amx) newLabel() string {
	m.labels++
	return fmt.Sprint("place", m.labels)
}

func (m *amx) lines(all ...string) {
	for _, line := range all {
		m.emit("%s", line)
	}
}

// The prefixes that a VEX encoding implies.
const (
	noPrefix = iota
	prefix66
	prefixF3
	prefixF2
)

// vex encodes VEX.128.0F38.W0, since Go's assembler has no names for the tile instructions.
func (m *amx) vex(meaning string, prefix, opcode, third, modRM int) {
	m.emit("LONG $%#x; BYTE $%#x // %s", 0xc4|0xe2<<8|((^third&15)<<3|prefix)<<16|opcode<<24, modRM, meaning)
}

// move loads or stores a tile whose rows start at base and lie stride apart.
func (m *amx) move(name string, prefix, tile, base, stride int) {
	m.vex(fmt.Sprint(name, " tmm", tile), prefix, 0x4b, 0, tile<<3|0b100)
	m.emit("BYTE $%#x", stride<<3|base)
}
