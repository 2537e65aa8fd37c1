package engine

import (
	"slices"
	"sync"
	"unsafe"
	"weak"
)

// loadedTables are the embeddings of the models that are open. They are a third of a small model, and the same in both its precisions.
var loadedTables struct {
	sync.Mutex
	all []loadedTable
}

type loadedTable struct {
	first  weak.Pointer[float32]
	length int
}

// shareTable gives an equal table that is in use, or else this one.
func shareTable(values []float32) []float32 {
	if len(values) == 0 {
		return values
	}
	loadedTables.Lock()
	defer loadedTables.Unlock()
	loadedTables.all = slices.DeleteFunc(loadedTables.all, func(t loadedTable) bool { return t.first.Value() == nil })
	for _, t := range loadedTables.all {
		if first := t.first.Value(); first != nil && bitsOf(first, t.length) == bitsOf(&values[0], len(values)) {
			return unsafe.Slice(first, t.length)
		}
	}
	loadedTables.all = append(loadedTables.all, loadedTable{weak.Make(&values[0]), len(values)})
	return values
}

func bitsOf(first *float32, length int) string {
	return unsafe.String((*byte)(unsafe.Pointer(first)), 4*length)
}
