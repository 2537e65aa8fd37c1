package main

const gatherSignature = "(sums, table []float32, offsets []int)"

// gatherAhead is how many rows ahead the kernel prefetches. Package kernel has the same.
const gatherAhead = 16

// gatherKernel adds to sums the row of table at each of the offsets, which are in bytes.
func gatherKernel(m machine, name string) {
	const (
		rOffsets reg = iota
		rRowsLeft
		rTable
		rRow
		rLater
		rSums
		rColumnsLeft
	)
	const sum, term, wordBytes = vec(0), vec(1), 8
	m.begin(name, 72)
	m.loadArg(rTable, arg{"table_base", 24})
	m.loadArg(rOffsets, arg{"offsets_base", 48})
	m.loadArg(rRowsLeft, arg{"offsets_len", 56})

	m.label("row")
	m.loadWord(rRow, rOffsets, 0)
	m.addReg(rRow, rTable)
	m.loadWord(rLater, rOffsets, gatherAhead*wordBytes)
	m.addReg(rLater, rTable)
	m.loadArg(rSums, arg{"sums_base", 0})
	m.loadArg(rColumnsLeft, arg{"sums_len", 8})

	m.label("panel")
	m.prefetch(rLater, 0)
	for offset := 0; offset < 4*panelWidth; offset += 4 * m.shape().lanes {
		m.load(sum, rSums, offset)
		m.load(term, rRow, offset)
		m.binary(add, sum, sum, term)
		m.store(sum, rSums, offset)
	}
	for _, r := range []reg{rRow, rLater, rSums} {
		m.addConst(r, 4*panelWidth)
	}
	m.repeat(rColumnsLeft, panelWidth, "panel")

	m.prefetch(rLater, 0) // a row seldom starts where a cache line does
	m.addConst(rOffsets, wordBytes)
	m.repeat(rRowsLeft, 1, "row")
	m.end()
}
