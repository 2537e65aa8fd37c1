package fasttext

import "slices"

type matrix interface {
	// sum adds up rows of so many columns, in their order. The result is in s.
	sum(rows []int32, columns int, s *Scratch) []float32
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

func (m dense) sum(rows []int32, columns int, s *Scratch) []float32 {
	return s.gatherer.Sum(m, columns, rows)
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

func (m *coded) sum(rows []int32, columns int, s *Scratch) []float32 {
	s.sums = slices.Grow(s.sums[:0], columns)[:columns]
	clear(s.sums)
	for _, row := range rows {
		m.addRow(s.sums, int(row))
	}
	return s.sums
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
