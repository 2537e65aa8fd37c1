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

func grow(s []float32, n int) []float32 {
	if cap(s) < n {
		return make([]float32, n, n+n/8)
	}
	return s[:n]
}
