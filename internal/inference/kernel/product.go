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
		transposePanel(panel, width, b.Block(col, cols, k0, depth))
	})
}

// transposePanel writes 16 columns, of which the rows of x are the first, and the rest are zeros.
func transposePanel(to []float32, stride int, x Matrix) {
	// The assembly checks no bounds.
	_, _ = to[(x.cols-1)*stride+width-1], x.Row(x.rows-1)
	fours := x.cols &^ 3
	if fours > 0 {
		active.transpose(x.data, nil, nil, to, 4*x.stride, 4*stride, x.rows, fours, 0, 0)
	}
	if fours < x.cols {
		transposeGo(x.data[fours:], nil, nil, to[fours*stride:], 4*x.stride, 4*stride, x.rows, x.cols-fours, 0, 0)
	}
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

var zeros [8 * width]float32

// A start is what a product is added to. With a stride of 0, one row serves for all.
type start struct {
	data   []float32
	stride int
}

func (s start) at(row, col int) []float32 {
	if s.data == nil {
		return zeros[:]
	}
	return s.data[row*s.stride+col:]
}

func fromBias(bias []float32, cols int) start {
	if bias == nil {
		return start{}
	}
	return start{data: bias[:roundUp(cols)]}
}

// Multiply sets c to a·b plus bias, which is nil or comes from Bias. It also
// overwrites the columns after c, up to a multiple of 16.
func Multiply(c, a Matrix, b *Packed, bias []float32) { multiply(c, a, b, fromBias(bias, b.cols)) }

// Accumulate adds a·b to c. A product that is cut along its depth has the bits of the whole one.
func Accumulate(c, a Matrix, b *Packed) { multiply(c, a, b, start{c.data, c.stride}) }

func multiply(c, a Matrix, b *Packed, from start) {
	if a.cols != b.depth || c.cols != b.cols || c.rows != a.rows {
		panic("kernel: shapes of a product do not agree")
	}
	if a.rows == 0 {
		return
	}
	// The assembly checks no bounds.
	_ = c.data[(c.rows-1)*c.stride+roundUp(c.cols)-1]
	_ = a.data[(a.rows-1)*a.stride+a.cols-1]
	blocks := (a.rows + blockRows - 1) / blockRows
	each := (a.rows + 6*blocks - 1) / (6 * blocks) * 6
	for row := 0; row < a.rows; row += each {
		rows := min(each, a.rows-row)
		multiplyBlock(c.Block(row, rows, 0, c.cols), a.Block(row, rows, 0, a.cols), b, from, row)
	}
}

func multiplyBlock(c, a Matrix, b *Packed, from start, row int) {
	rest := b.data
	for k0 := 0; k0 < b.depth; k0 += blockDepth {
		depth := min(blockDepth, b.depth-k0)
		col := 0
		for _, t := range active.tilers {
			size := t.panels * width
			// The tiles share out fetching the next panels from main memory.
			step := min(64, 4*4*size/max(1, a.rows/6)+1)
			for ; col+size <= roundUp(b.cols); col += size {
				first, lds := c.data[col:], c.stride
				if k0 == 0 {
					first, lds = from.at(row, col), from.stride
				}
				panels := rest
				rest = rest[size*depth:]
				t.run(c.data[col:], first, a.data[k0:], panels, rest, 4*c.stride, 4*lds, 4*a.stride, a.rows, depth, step)
			}
		}
	}
}
