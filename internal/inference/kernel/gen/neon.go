package main

// neon spells arm64's vector unit. R0 to R7 are lent; R8 to R13 walk the rows
// of A, R14 walks B and R15 is a temporary.
type neon struct{ listing }

func (*neon) shape() shape { return shape{"NEON", 4, []int{1}, true, true} }

func (m *neon) end() { m.emit("RET") }

func (m *neon) jumpBelow(r reg, n int, label string) {
	m.emit("CMP $%d, R%d", n, r)
	m.emit("BLT %s", label)
}

func (m *neon) loadArg(r reg, a arg)           { m.emit("MOVD %s, R%d", a, r) }
func (m *neon) addressOf(r reg, a arg)         { m.emit("MOVD $%s, R%d", a, r) }
func (m *neon) copyReg(dst, src reg)           { m.emit("MOVD R%d, R%d", src, dst) }
func (m *neon) addConst(r reg, n int)          { m.emit("ADD $%d, R%d", n, r) }
func (m *neon) addReg(dst, src reg)            { m.emit("ADD R%d, R%d", src, dst) }
func (m *neon) prefetch(p reg, offset int)     { m.emit("PRFM %d(R%d), PLDL2KEEP", offset, p) }
func (m *neon) load(v vec, p reg, offset int)  { m.emit("FMOVQ %d(R%d), F%d", offset, p, v) }
func (m *neon) store(v vec, p reg, offset int) { m.emit("FMOVQ F%d, %d(R%d)", v, offset, p) }

func (m *neon) loadWord(r, p reg, offset int) { m.emit("MOVD %d(R%d), R%d", offset, p, r) }

func (m *neon) splat(v vec, p reg, offset int) {
	m.emit("ADD $%d, R%d, R15", offset, p)
	m.emit("VLD1R (R15), [V%d.S4]", v)
}

func (m *neon) zero(v vec) { m.emit("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", v) }

// Go's assembler has no names for vector float arithmetic, so these are encoded here.
func (m *neon) binary(op binaryOp, dst, a, b vec) {
	code := [...]struct {
		bits uint32
		name string
	}{
		add: {0x4e20d400, "fadd"}, sub: {0x4ea0d400, "fsub"}, mul: {0x6e20dc00, "fmul"},
		greater: {0x4e20f400, "fmax"}, lesser: {0x4ea0f400, "fmin"},
		and: {0x4e201c00, "and"}, addInt: {0x4ea08400, "add"},
		div: {0x6e20fc00, "fdiv"}, subInt: {0x6ea08400, "sub"},
		greaterInt: {0x4ea06400, "smax"}, greaterUnsigned: {0x6ea06400, "umax"},
		zipLow: {0x4e803800, "zip1"}, zipHigh: {0x4e807800, "zip2"},
		mulInt: {0x4ea09c00, "mul"}, dot: {0x4e809400, "sdot"},
	}[op]
	m.emit("WORD $%#x // %s v%d, v%d, v%d", code.bits|uint32(b<<16|a<<5|dst), code.name, dst, a, b)
}

func (m *neon) fma(dst, a, b vec) { m.emit("VFMLA V%d.S4, V%d.S4, V%d.S4", b, a, dst) }

func (m *neon) shiftLeft(v vec, bits int) { m.emit("VSHL $%d, V%[2]d.S4, V%[2]d.S4", bits, v) }

func (m *neon) swap(dst, src vec, distance int) {
	if distance == 1 {
		m.emit("VREV64 V%d.S4, V%d.S4", src, dst)
	} else {
		m.emit("VEXT $8, V%[1]d.B16, V%[1]d.B16, V%d.B16", src, dst)
	}
}

func (m *neon) storeWord(v vec, p reg, offset int) { m.emit("FMOVS F%d, %d(R%d)", v, offset, p) }
func (m *neon) loadQuad(v vec, _ int, p reg)       { m.load(v, p, 0) }

func (m *neon) unary(bits uint32, name string, v vec) {
	m.emit("WORD $%#x // %s v%d, v%[3]d", bits|uint32(v<<5|v), name, v)
}

func (m *neon) toFloat(v vec) { m.unary(0x4e21d800, "scvtf", v) }

func (m *neon) storeBytes(v, _ vec, p reg, offset int) {
	m.unary(0x0e612800, "xtn", v)
	m.unary(0x0e212800, "xtn", v)
	m.emit("FMOVS F%d, %d(R%d)", v, offset, p)
}

func (m *neon) repeat(r reg, n int, label string) {
	m.emit("SUBS $%d, R%d", n, r)
	m.emit("BGT %s", label)
}

func (m *neon) startOperands(a reg, lda, b, _ arg, _ int) {
	m.emit("MOVD %s, R15", lda)
	m.emit("MOVD R%d, R8", a)
	for row := 1; row < tileRows; row++ {
		m.emit("ADD R15, R%d, R%d", 7+row, 8+row)
	}
	m.emit("MOVD %s, R14", b)
}

func (m *neon) splatA(v vec, row, _ int) { m.emit("VLD1R.P 4(R%d), [V%d.S4]", 8+row, v) }

func (m *neon) loadB(v vec, column, k int) {
	m.emit("FMOVQ %d(R14), F%d", 4*(k*panelWidth+column), v)
}

// The rows of A have already moved on, in splatA.
func (m *neon) advanceOperands(k int) { m.emit("ADD $%d, R14", 4*k*panelWidth) }
