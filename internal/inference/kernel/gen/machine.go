package main

import (
	"fmt"
	"strings"
)

type (
	vec int // a vector register
	reg int // a general register, one of the first eight that the machine lends
)

// An arg is a word of the Go caller's frame.
type arg struct {
	name   string
	offset int
}

func (a arg) String() string { return fmt.Sprintf("%s+%d(FP)", a.name, a.offset) }

// A shape is what differs between vector units, besides their spelling.
type shape struct {
	name   string
	lanes  int   // float32s in a register
	panels []int // tile widths, in 16-column panels, widest first
	// dot says that it can add four products of bytes to a lane. signed says that all must be signed.
	dot, signed bool
}

// A machine spells abstract instructions for one vector unit. The destination
// comes first. Offsets are in bytes.
type machine interface {
	fmt.Stringer
	shape() shape

	begin(name string, argBytes int)
	end()
	label(name string)
	jump(label string)
	jumpBelow(r reg, n int, label string)

	repeat(r reg, n int, label string) // lowers r by n, and jumps while it is above 0

	loadArg(r reg, a arg)
	loadWord(r, p reg, offset int)
	addressOf(r reg, a arg)
	copyReg(dst, src reg)
	addConst(r reg, n int)
	addReg(dst, src reg)
	prefetch(p reg, offset int)

	load(v vec, p reg, offset int)
	store(v vec, p reg, offset int)
	storeWord(v vec, p reg, offset int) // the first lane
	splat(v vec, p reg, offset int)
	loadQuad(v vec, quad int, p reg) // four lanes; the first quad clears the others
	zero(v vec)
	binary(op binaryOp, dst, a, b vec)
	fma(dst, a, b vec) // dst += a*b, rounded once
	shiftLeft(v vec, bits int)
	swap(dst, src vec, distance int) // exchanges the lanes that are so far apart: a power of two
	toFloat(v vec)
	storeBytes(v, spare vec, p reg, offset int) // the low byte of each lane; it overwrites both

	// The operands of a tile: six rows of A and some panels of B, walked along k.
	startOperands(a reg, lda, b, depth arg, panels int)
	splatA(v vec, row, k int)
	loadB(v vec, column, k int)
	advanceOperands(k int)
}

type binaryOp int

const (
	add binaryOp = iota
	sub
	mul
	div
	greater
	lesser
	and
	addInt
	subInt
	greaterInt
	greaterUnsigned
	zipLow // interleaves the low halves of each quad
	zipHigh
	mulInt
	dot       // adds to dst
	bytePairs // unsigned a by signed b, into 16 bits
	shortPairs
	addShort
)

// A listing collects assembly text.
type listing struct{ strings.Builder }

func (l *listing) emit(format string, args ...any) {
	fmt.Fprintf(l, "\t"+format+"\n", args...)
}

func (l *listing) begin(name string, argBytes int) {
	fmt.Fprintf(l, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, argBytes)
}

func (l *listing) label(name string) { fmt.Fprintf(l, "%s:\n", name) }
func (l *listing) jump(label string) { l.emit("JMP %s", label) }
