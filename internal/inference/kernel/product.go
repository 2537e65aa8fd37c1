package kernel

const (
	// blockDepth keeps a panel in the first-level cache.
	blockDepth = 256
	// blockRows keeps the rows that meet it in the second.
	blockRows = 192
)

// Packed is the right-hand side of a product, in the order the kernels read it:
// blocks of blockDepth rows, each cut into panels of 16 columns.
type Packed struct {
	data        []float32
	depth, cols int
}

// Cols is the number of columns of a product with p.
func (p *Packed) Cols() int { return p.cols }

// Pack fills p with b, reusing its memory when it can.
func (p *Packed) Pack(b Matrix) {
	p.fill(b.rows, b.cols, func(panel []float32, k0, depth, col, cols int) {
		from := b.data[k0*b.stride+col:]
		for k := range depth {
			if cols == width {
				row := lanes(from[k*b.stride:]) // a copy of known size needs no call
				*(*lanes)(panel[k*width:]) = row
			} else {
				copy(panel[k*width:], from[k*b.stride:][:cols])
			}
		}
	})
}

// PackTransposed fills p with the transpose of b, which is how PyTorch stores a layer.
func (p *Packed) PackTransposed(b Matrix) {
	p.fill(b.cols, b.rows, func(panel []float32, k0, depth, col, cols int) {
		j := 0
		for ; j+4 <= cols; j += 4 {
			r0, r1, r2, r3 := b.Row(col + j)[k0:][:depth], b.Row(col + j + 1)[k0:][:depth], b.Row(col + j + 2)[k0:][:depth], b.Row(col + j + 3)[k0:][:depth]
			for k, w := range r0 {
				to := (*[4]float32)(panel[k*width+j:])
				to[0], to[1], to[2], to[3] = w, r1[k], r2[k], r3[k]
			}
		}
		for ; j < cols; j++ {
			for k, w := range b.Row(col + j)[k0 : k0+depth] {
				panel[k*width+j] = w
			}
		}
	})
}

func (p *Packed) fill(depth, cols int, write func(panel []float32, k0, depth, col, cols int)) {
	size := depth * roundUp(cols)
	if cap(p.data) < size {
		p.data = make([]float32, size)
	}
	*p = Packed{p.data[:size], depth, cols}
	rest := p.data
	for k0 := 0; k0 < depth; k0 += blockDepth {
		d := min(blockDepth, depth-k0)
		for col := 0; col < cols; col += width {
			if cols-col < width {
				clear(rest[:d*width])
			}
			write(rest[:d*width], k0, d, col, min(width, cols-col))
			rest = rest[d*width:]
		}
	}
}

// Bias pads a layer's bias for Multiply.
func Bias(values []float32) []float32 {
	return append(make([]float32, 0, roundUp(len(values))), values...)
}

var zeros [4 * width]float32

// Multiply sets c to a·b plus bias, which is nil or comes from Bias. It also
// overwrites the columns after c, up to a multiple of 16.
func Multiply(c, a Matrix, b *Packed, bias []float32) {
	if a.cols != b.depth || c.cols != b.cols || c.rows != a.rows {
		panic("kernel: shapes of a product do not agree")
	}
	if a.rows == 0 {
		return
	}
	// The assembly checks no bounds.
	_ = c.data[(c.rows-1)*c.stride+roundUp(c.cols)-1]
	_ = a.data[(a.rows-1)*a.stride+a.cols-1]
	if bias != nil {
		bias = bias[:roundUp(b.cols)]
	}
	blocks := (a.rows + blockRows - 1) / blockRows
	each := (a.rows + 6*blocks - 1) / (6 * blocks) * 6
	for row := 0; row < a.rows; row += each {
		rows := min(each, a.rows-row)
		multiplyBlock(c.Block(row, rows, 0, c.cols), a.Block(row, rows, 0, a.cols), b, bias)
	}
}

func multiplyBlock(c, a Matrix, b *Packed, bias []float32) {
	rest := b.data
	for k0 := 0; k0 < b.depth; k0 += blockDepth {
		depth := min(blockDepth, b.depth-k0)
		col := 0
		for _, t := range active.tilers {
			size := t.panels * width
			// The tiles share out fetching the next panels from main memory.
			step := min(64, 4*4*size/max(1, a.rows/6)+1)
			for ; col+size <= roundUp(b.cols); col += size {
				start, lds := c.data[col:], c.stride
				if k0 == 0 {
					start, lds = zeros[:], 0
					if bias != nil {
						start = bias[col:]
					}
				}
				panels := rest
				rest = rest[size*depth:]
				t.run(c.data[col:], start, a.data[k0:], panels, rest, 4*c.stride, 4*lds, 4*a.stride, a.rows, depth, step)
			}
		}
	}
}
