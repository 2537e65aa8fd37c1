package fasttext

type matrix interface {
	// addRows adds to each column of to in the order of the rows.
	addRows(to []float32, rows []int32)
}

// readMatrix requires the shape that the settings and the dictionary imply.
func readMatrix(r *reader, quantised bool, rows, columns int) matrix {
	hasNorms := quantised && r.bool()
	r.require(r.int64() == rows)
	r.require(r.int64() == columns)
	if !quantised {
		return dense(r.floats(rows, columns))
	}
	m := new(coded)
	m.codes = r.take(r.int32(), 1)
	m.quantiser = readQuantiser(r, columns)
	r.require(len(m.codes) == rows*m.parts)
	if hasNorms {
		m.normCodes = r.take(rows, 1)
		m.norms = readQuantiser(r, 1).centroids
	}
	return m
}

type dense []float32

// addRows keeps eight columns' sums in registers. So short a loop lets the CPU wait for many rows' memory at once.
func (m dense) addRows(to []float32, rows []int32) {
	width := len(to)
	column := 0
	for ; column+8 <= width; column += 8 {
		sums := (*[8]float32)(to[column:])
		a, b, c, d, e, f, g, h := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]
		for _, row := range rows {
			v := (*[8]float32)(m[int(row)*width+column:])
			a += v[0]
			b += v[1]
			c += v[2]
			d += v[3]
			e += v[4]
			f += v[5]
			g += v[6]
			h += v[7]
		}
		*sums = [8]float32{a, b, c, d, e, f, g, h}
	}
	for _, row := range rows {
		for i := column; i < width; i++ {
			to[i] += m[int(row)*width+i]
		}
	}
}

const centroidsPerPart = 256

// A quantiser cuts a row into parts of one width, of which the last may be narrower. A byte picks each part's centroid.
type quantiser struct {
	parts, width int
	centroids    []float32
}

func readQuantiser(r *reader, columns int) (q quantiser) {
	r.require(r.int32() == columns)
	q.parts = r.int32()
	q.width = r.int32()
	lastWidth := r.int32()
	r.require(q.parts >= 1 && lastWidth >= 1 && lastWidth <= q.width)
	r.require((q.parts-1)*q.width+lastWidth == columns)
	q.centroids = r.floats(centroidsPerPart, columns)
	return q
}

// A coded matrix is product-quantised. If it has norms, its rows were made unit vectors first.
type coded struct {
	quantiser
	codes, normCodes []byte
	norms            []float32
}

func (m *coded) addRows(to []float32, rows []int32) {
	for _, row := range rows {
		m.addRow(to, int(row))
	}
}

func (m *coded) addRow(to []float32, row int) {
	norm := float32(1)
	if m.norms != nil {
		norm = m.norms[m.normCodes[row]]
	}
	codes := m.codes[row*m.parts:][:m.parts]
	if m.width == 2 && len(to)%2 == 0 {
		m.addPairs(to, codes, norm)
		return
	}
	for part, code := range codes {
		start := part * m.width
		width := min(m.width, len(to)-start)
		for i, v := range m.centroids[start*centroidsPerPart+int(code)*width:][:width] {
			to[start+i] += float32(norm * v)
		}
	}
}

// addPairs is for fastText's default width.
func (m *coded) addPairs(to []float32, codes []byte, norm float32) {
	for part, code := range codes {
		centroid := m.centroids[2*(part*centroidsPerPart+int(code)):][:2]
		pair := to[2*part:][:2]
		pair[0] += float32(norm * centroid[0])
		pair[1] += float32(norm * centroid[1])
	}
}
