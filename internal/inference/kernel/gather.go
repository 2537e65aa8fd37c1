package kernel

// gatherAhead is that of gen/gather.go.
const gatherAhead = 16

// A Gatherer is one goroutine's memory for Sum. Its zero value is ready.
type Gatherer struct {
	sums    []float32
	offsets []int
}

// Sum adds up some rows of a table, in their order. It fetches ahead, since they may lie anywhere in gigabytes.
// The result is good until the next call.
func (g *Gatherer) Sum(table []float32, cols int, rows []int32) []float32 {
	g.sums = grow(g.sums, roundUp(cols))
	clear(g.sums)
	g.offsets = g.offsets[:0]
	var farthest int
	for _, row := range rows {
		start := int(uint32(row)) * cols
		farthest = max(farthest, start)
		g.offsets = append(g.offsets, 4*start)
	}
	g.offsets = append(g.offsets, make([]int, gatherAhead)...)
	// The assembly reads whole panels, and checks no bounds.
	if len(rows) > 0 && farthest+len(g.sums) <= len(table) {
		active.gather(g.sums, table, g.offsets[:len(rows)])
	} else {
		gatherGo(g.sums[:cols], table, g.offsets[:len(rows)])
	}
	return g.sums[:cols]
}
