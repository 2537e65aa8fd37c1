// Package kernel is the arithmetic under the engine: matrix products and the
// row operations between them, in assembly with a plain Go twin.
//
// Every path gives the same bits. A product is one chain of fused
// multiply-adds in ascending k, and a reduction runs in 16 lanes, whatever the
// width of the CPU's registers.
package kernel

import (
	"fmt"
	"os"
	"strings"
)

//go:generate go run ./gen

// width is the number of columns in a panel, and of lanes in a reduction.
const width = 16

type lanes [width]float32

// A tilesFunc sets rows×(its panels) of c to start + a·b, where b holds panels
// of depth×16. Strides are in bytes; a stride of 0 repeats one row. It
// prefetches from next, moving step bytes for every four of depth.
type tilesFunc func(c, start, a, b, next []float32, ldc, lds, lda, rows, depth, step int)

type tiler struct {
	panels int
	run    tilesFunc
}

// A rowFunc works through x, whose length is a multiple of 16. The twins in
// plain.go define what each does with its arguments.
type rowFunc func(x, y, z []float32, s, t float32) lanes

// A blockFunc works on at least one row of x. Strides are in bytes, and z is the table of constants. The twins in plainblocks.go define the rest.
type blockFunc func(x []float32, y []byte, z, w []float32, ldx, ldy, rows, cols int, s, t float32)

// A path is the set of kernels for one instruction set.
type path struct {
	name   string
	tilers []tiler // widest first; the last takes one panel

	add, mul, scale, sum, spread, normalize, gelu, roughGELU rowFunc

	softmax, softmaxBytes, quantizeRows, quantizeColumns, transpose blockFunc

	quantize func(x []float32, y []byte, z []float32, s, t float32) lanes
	integers integers
	// gather adds to sums, whose length is a multiple of 16, the row at each offset in bytes. It looks at gatherAhead more offsets.
	gather func(sums, table []float32, offsets []int)
}

var active, errChoice = choose(os.Getenv("DRIVEL_KERNEL"))

// Active names the instruction set in use. It fails if DRIVEL_KERNEL asks for
// one that this CPU or build lacks.
func Active() (string, error) { return active.name, errChoice }

func choose(want string) (*path, error) {
	paths := available()
	if want == "" {
		return paths[0], nil
	}
	var names []string
	for _, p := range paths {
		if p.name == want {
			return p, nil
		}
		names = append(names, p.name)
	}
	return paths[0], fmt.Errorf("DRIVEL_KERNEL is %q, but this machine runs only %s", want, strings.Join(names, ", "))
}
