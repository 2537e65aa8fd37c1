package kernel

// A Matrix is a view of rows of floats. At least 15 spare floats follow every
// row of a resized Matrix, so that kernels can always write whole panels.
type Matrix struct {
	data       []float32
	rows, cols int
	stride     int
}

// View treats data as rows×cols with nothing between the rows. It can be read
// by kernels, but not written.
func View(data []float32, rows, cols int) Matrix {
	return Matrix{data[:rows*cols], rows, cols, cols}
}

// Resize reshapes m, reusing its memory when it can, and returns it. The
// contents are undefined.
func (m *Matrix) Resize(rows, cols int) Matrix {
	// An odd number of cache lines, so that the rows fall into different cache sets.
	stride := (roundUp(cols) + width) | width
	*m = Matrix{grow(m.data, rows*stride), rows, cols, stride}
	return *m
}

// Rows is the number of rows.
func (m Matrix) Rows() int { return m.rows }

// Cols is the number of columns.
func (m Matrix) Cols() int { return m.cols }

// Row is row i, sharing memory with m.
func (m Matrix) Row(i int) []float32 { return m.data[i*m.stride:][:m.cols] }

// Block is the rows×cols part of m that starts at (row, col), sharing memory with it.
func (m Matrix) Block(row, rows, col, cols int) Matrix {
	return Matrix{m.data[row*m.stride+col:], rows, cols, m.stride}
}

// Every is every nth row of m from first on, sharing memory with it.
func (m Matrix) Every(first, n int) Matrix {
	return Matrix{m.data[first*m.stride:], (m.rows - first + n - 1) / n, m.cols, n * m.stride}
}

// Transpose makes m the transpose of x, and returns it. Zeros follow each row, up to a multiple of 16.
func (m *Matrix) Transpose(x Matrix) Matrix {
	m.Resize(x.cols, x.rows)
	for row := 0; row < x.rows; row += width {
		transposePanel(m.data[row:], m.stride, x.Block(row, min(width, x.rows-row), 0, x.cols))
	}
	return *m
}

// zeroPadded makes m a copy of x that is widened to whole panels.
func (m *Matrix) zeroPadded(x Matrix) Matrix {
	m.Resize(x.rows, roundUp(x.cols))
	for i := range x.rows {
		clear(m.Row(i)[copy(m.Row(i), x.Row(i)):])
	}
	return *m
}

// grow leaves room to spare in memory that has been outgrown once.
func grow[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+min(n, cap(s))/4)
	}
	return s[:n]
}
