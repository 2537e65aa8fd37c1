package main

import "fmt"

// x86 spells AVX2 and AVX-512. The latter uses only the F subset, and VNNI for bytes.
type x86 struct {
	listing
	unit shape
	wide bool
}

func avx2() machine { return &x86{unit: shape{"AVX2", 8, []int{1}, false, false}} }
func avx512() machine {
	return &x86{unit: shape{"AVX512", 16, []int{4, 2, 1}, true, false}, wide: true}
}

// avxVNNI is AVX2 with a dot product. Only its integer kernel differs.
func avxVNNI() machine { return &x86{unit: shape{"AVXVNNI", 8, []int{1}, true, false}} }

// Tile operands live in the other six: SI and DI are rows 0 and 3 of A, DX is
// its stride, BX walks B, and CX and AX are one and three panels' lengths.
var x86Regs = [...]string{"R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

func (m *x86) shape() shape { return m.unit }

func (m *x86) v(v vec) string {
	if m.wide {
		return fmt.Sprintf("Z%d", v)
	}
	return fmt.Sprintf("Y%d", v)
}

func (m *x86) end() {
	m.emit("VZEROUPPER")
	m.emit("RET")
}

func (m *x86) jumpBelow(r reg, n int, label string) {
	m.emit("CMPQ %s, $%d", x86Regs[r], n)
	m.emit("JLT %s", label)
}

func (m *x86) loadArg(r reg, a arg)       { m.emit("MOVQ %s, %s", a, x86Regs[r]) }
func (m *x86) addressOf(r reg, a arg)     { m.emit("LEAQ %s, %s", a, x86Regs[r]) }
func (m *x86) copyReg(dst, src reg)       { m.emit("MOVQ %s, %s", x86Regs[src], x86Regs[dst]) }
func (m *x86) addConst(r reg, n int)      { m.emit("ADDQ $%d, %s", n, x86Regs[r]) }
func (m *x86) addReg(dst, src reg)        { m.emit("ADDQ %s, %s", x86Regs[src], x86Regs[dst]) }
func (m *x86) prefetch(p reg, offset int) { m.emit("PREFETCHT1 %d(%s)", offset, x86Regs[p]) }

func (m *x86) loadWord(r, p reg, offset int) {
	m.emit("MOVQ %d(%s), %s", offset, x86Regs[p], x86Regs[r])
}

func (m *x86) load(v vec, p reg, offset int) {
	m.emit("VMOVUPS %d(%s), %s", offset, x86Regs[p], m.v(v))
}

func (m *x86) store(v vec, p reg, offset int) {
	m.emit("VMOVUPS %s, %d(%s)", m.v(v), offset, x86Regs[p])
}

func (m *x86) splat(v vec, p reg, offset int) {
	m.emit("VBROADCASTSS %d(%s), %s", offset, x86Regs[p], m.v(v))
}

func (m *x86) bitwise(name string) string {
	if m.wide {
		return name + "D"
	}
	return name
}

func (m *x86) zero(v vec) { m.emit("%s %[2]s, %[2]s, %[2]s", m.bitwise("VPXOR"), m.v(v)) }

func (m *x86) binary(op binaryOp, dst, a, b vec) {
	if op == dot && !m.wide {
		m.emit("LONG $%#x; BYTE $%#x // {vex} vpdpbusd ymm%d, ymm%d, ymm%d", vexDotPrefix(dst, a, b), 0xc0|dst&7<<3|b&7, dst, a, b)
		return
	}
	name := [...]string{
		add: "VADDPS", sub: "VSUBPS", mul: "VMULPS", div: "VDIVPS", greater: "VMAXPS", lesser: "VMINPS",
		and: m.bitwise("VPAND"), addInt: "VPADDD", subInt: "VPSUBD", mulInt: "VPMULLD",
		greaterInt: "VPMAXSD", greaterUnsigned: "VPMAXUD", zipLow: "VUNPCKLPS", zipHigh: "VUNPCKHPS",
		dot: "VPDPBUSD", bytePairs: "VPMADDUBSW", shortPairs: "VPMADDWD", addShort: "VPADDW",
	}[op]
	m.emit("%s %s, %s, %s", name, m.v(b), m.v(a), m.v(dst))
}

// vexDotPrefix is the first four bytes of VEX.256.66.0F38.W0 50. Go's assembler has only the form that needs AVX-512.
func vexDotPrefix(dst, a, b vec) uint32 {
	highBits := uint32(^dst&8)<<4 | 1<<6 | uint32(^b&8)<<2
	return 0xc4 | (highBits|0b00010)<<8 | (uint32(^a&15)<<3|0b101)<<16 | 0x50<<24
}

func (m *x86) fma(dst, a, b vec) { m.emit("VFMADD231PS %s, %s, %s", m.v(b), m.v(a), m.v(dst)) }

func (m *x86) shiftLeft(v vec, bits int) { m.emit("VPSLLD $%d, %[2]s, %[2]s", bits, m.v(v)) }

func (m *x86) swap(dst, src vec, distance int) {
	const neighbours, pairs = 0xb1, 0x4e
	order := map[int]int{1: neighbours, 2: pairs, 4: neighbours, 8: pairs}[distance]
	switch {
	case distance < 4:
		m.emit("VPERMILPS $%#x, %s, %s", order, m.v(src), m.v(dst))
	case m.wide:
		m.emit("VSHUFF32X4 $%#x, %[2]s, %[2]s, %s", order, m.v(src), m.v(dst))
	default:
		m.emit("VPERM2F128 $1, %[1]s, %[1]s, %s", m.v(src), m.v(dst))
	}
}

func (m *x86) storeWord(v vec, p reg, offset int) {
	m.emit("VMOVSS X%d, %d(%s)", v, offset, x86Regs[p])
}

func (m *x86) loadQuad(v vec, quad int, p reg) {
	switch {
	case quad == 0:
		m.emit("VMOVUPS (%s), X%d", x86Regs[p], v)
	case m.wide:
		m.emit("VINSERTF32X4 $%d, (%s), Z%[3]d, Z%[3]d", quad, x86Regs[p], v)
	default:
		m.emit("VINSERTF128 $1, (%s), Y%[2]d, Y%[2]d", x86Regs[p], v)
	}
}

func (m *x86) toFloat(v vec) { m.emit("VCVTDQ2PS %[1]s, %[1]s", m.v(v)) }

func (m *x86) storeBytes(v, spare vec, p reg, offset int) {
	if m.wide {
		m.emit("VPMOVDB %s, %d(%s)", m.v(v), offset, x86Regs[p])
		return
	}
	m.emit("VPSLLD $24, Y%[1]d, Y%[1]d", v)
	m.emit("VPSRLD $24, Y%[1]d, Y%[1]d", v)
	m.emit("VEXTRACTI128 $1, Y%d, X%d", v, spare)
	m.emit("VPACKUSDW X%d, X%[2]d, X%[2]d", spare, v)
	m.emit("VPACKUSWB X%[1]d, X%[1]d, X%[1]d", v)
	m.emit("VMOVQ X%d, %d(%s)", v, offset, x86Regs[p])
}

func (m *x86) repeat(r reg, n int, label string) {
	m.emit("SUBQ $%d, %s", n, x86Regs[r])
	m.emit("JGT %s", label)
}

func (m *x86) startOperands(a reg, lda, b, depth arg, panels int) {
	m.emit("MOVQ %s, SI", x86Regs[a])
	m.emit("MOVQ %s, DX", lda)
	m.emit("LEAQ (SI)(DX*2), DI")
	m.emit("ADDQ DX, DI")
	m.emit("MOVQ %s, BX", b)
	if panels > 1 {
		m.emit("MOVQ %s, CX", depth)
		m.emit("SHLQ $6, CX")
		m.emit("LEAQ (CX)(CX*2), AX")
	}
}

func (m *x86) splatA(v vec, row, k int) {
	base := [...]string{"(SI)", "(SI)(DX*1)", "(SI)(DX*2)", "(DI)", "(DI)(DX*1)", "(DI)(DX*2)"}[row]
	m.emit("VBROADCASTSS %d%s, %s", 4*k, base, m.v(v))
}

func (m *x86) loadB(v vec, column, k int) {
	base := [...]string{"(BX)", "(BX)(CX*1)", "(BX)(CX*2)", "(BX)(AX*1)"}[column/panelWidth]
	m.emit("VMOVUPS %d%s, %s", 4*(k*panelWidth+column%panelWidth), base, m.v(v))
}

func (m *x86) advanceOperands(k int) {
	m.emit("ADDQ $%d, SI", 4*k)
	m.emit("ADDQ $%d, DI", 4*k)
	m.emit("ADDQ $%d, BX", 4*k*panelWidth)
}
