// Package fasttext runs fastText's supervised models, plain and quantised. It adds up in the
// order that fastText does, and never fuses, so its scores have the same bits on every CPU.
package fasttext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/kernel"
)

const (
	magic = 793712314
	// Files of version 11 have no subwords in a supervised model, whatever their settings say.
	oldVersion, version = 11, 12
	supervised          = 3
)

// These bound what the file's size cannot vouch for. They are far above any real model's.
const (
	mostDimensions = 1 << 14
	longestNgram   = 64
)

// settings are those of training that prediction needs.
type settings struct {
	dimensions, wordNgrams, buckets int
	// A subword has from shortest to longest characters. There are none if longest is 0.
	shortest, longest int
	loss              loss
}

// A Model is safe for concurrent use. It refers to the bytes that it was parsed from.
type Model struct {
	settings
	dictionary
	input  matrix
	output []float32
	// subwordRows are those of the first words, by their ids.
	subwordRows [][]int32
	// tree is set for hierarchical softmax.
	tree []node
}

func hasMagic(head []byte) bool {
	return bytes.HasPrefix(head, binary.LittleEndian.AppendUint32(nil, magic))
}

// Parse checks every size and index in a .bin or .ftz file. It does not read the input matrix, which is nearly all of one.
func Parse(data []byte) (*Model, error) {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, fault.Invalid("it is a Git LFS pointer; run git lfs pull")
	}
	if !hasMagic(data) {
		return nil, fault.Invalid("it does not start as a fastText model does")
	}
	r := &reader{rest: data[4:], part: "settings"}
	s, err := readSettings(r)
	if err != nil {
		return nil, err
	}
	m := &Model{settings: s}

	r.part = "dictionary"
	m.dictionary = readDictionary(r, s.buckets)

	r.part = "input matrix"
	quantised := r.bool()
	m.input = readMatrix(r, quantised, m.words+m.ngramRows, s.dimensions)

	r.part = "output matrix"
	quantisedOutput := r.bool()
	output := readMatrix(r, quantised && quantisedOutput, len(m.labels), s.dimensions)
	if r.err == nil && len(r.rest) > 0 {
		r.err = errors.New("it goes on after its output matrix")
	}
	if r.err != nil {
		return nil, fault.Invalid("it is cut short or damaged (%w); fetch or save it again", r.err)
	}
	var scratch Scratch
	for i := range m.labels {
		m.output = append(m.output, output.sum([]int32{int32(i)}, s.dimensions, &scratch)...)
	}
	if s.longest > 0 {
		m.subwordRows = m.listSubwords()
	}
	if s.loss == hierarchical {
		m.tree = huffmanTree(m.labelCounts)
	}
	return m, nil
}

func readSettings(r *reader) (s settings, _ error) {
	fileVersion := r.int32()
	s.dimensions = r.int32()
	r.take(4, 4) // the window, epochs, least count and negative samples
	s.wordNgrams = r.int32()
	s.loss = loss(r.int32())
	kind := r.int32()
	s.buckets = r.int32()
	s.shortest = r.int32()
	s.longest = r.int32()
	r.take(3, 4) // the rate of updates, and the threshold of sampling
	switch {
	case r.err != nil:
		return s, nil
	case fileVersion != version && fileVersion != oldVersion:
		return s, fault.Invalid("it is in version %d of fastText's format; drivel reads %d and %d", fileVersion, oldVersion, version)
	case kind == 1, kind == 2:
		return s, fault.Invalid("it holds fastText's word vectors alone, and no classifier; give a model from train_supervised")
	case fileVersion == oldVersion:
		s.longest = 0
	}
	hasNgrams := s.longest > 0 || s.wordNgrams > 1
	r.require(kind == supervised && s.loss >= hierarchical && s.loss <= oneVsAll)
	r.require(s.dimensions >= 1 && s.dimensions <= mostDimensions)
	r.require(max(s.longest, s.wordNgrams) <= longestNgram)
	r.require(s.buckets > 0 || !hasNgrams)
	return s, nil
}

// Labels are in the model's order, the commonest in training first, and lack fastText's prefix.
func (m *Model) Labels() []string { return slices.Clone(m.labels) }

// Words are at most so many of the commonest.
func (m *Model) Words(most int) []string { return m.commonest[:min(most, len(m.commonest))] }

// Independent reports whether each label has a sigmoid of its own.
func (m *Model) Independent() bool { return m.loss == oneVsAll || m.loss == negativeSampling }

// Hierarchical reports whether its logits are the logarithms of its probabilities. fastText smooths those, so they sum to a little over 1.
func (m *Model) Hierarchical() bool { return m.loss == hierarchical }

// Additions is about how many numbers are added up for a word of a text, and then once for the whole text.
func (m *Model) Additions() (perWord, perText int) {
	const wordLength = 6
	rows := max(1, m.wordNgrams) + wordLength*max(0, m.longest-max(1, m.shortest)+1)
	return rows * m.dimensions, len(m.output)
}

// Scratch is one goroutine's memory for Logits. Its zero value is ready.
type Scratch struct {
	words        []keyed
	rows, hashes []int32
	word         []byte
	ngrams       []uint32
	gatherer     kernel.Gatherer
	sums         []float32
	nodes        []float64
	// fetched is never read. Storing it keeps the compiler from dropping the vocabulary's fetch.
	fetched int32
}

// Logits scores a text, in which a line break counts as a space. It is nil if the model knows nothing in the text.
// A softmax of the logits gives the labels' probabilities, unless the model is Independent or Hierarchical.
func (m *Model) Logits(text string, s *Scratch) (logits []float32, unread int) {
	unread = m.findRows(text, s)
	if len(s.rows) == 0 {
		return nil, unread
	}
	hidden := m.input.sum(s.rows, m.dimensions, s)
	scale := float32(1 / float64(len(s.rows)))
	for i := range hidden {
		hidden[i] *= scale
	}
	logits = m.project(hidden)
	m.applyLoss(logits, s)
	return logits, unread
}

// project takes four labels at a time, since each one's sum must wait for its own last term.
func (m *Model) project(hidden []float32) []float32 {
	n := len(hidden)
	scores := make([]float32, len(m.labels))
	row := func(label int) []float32 { return m.output[min(label, len(scores)-1)*n:][:n] }
	for first := 0; first < len(scores); first += 4 {
		a, b, c, d := row(first), row(first+1), row(first+2), row(first+3)
		var sumA, sumB, sumC, sumD float32
		for i, h := range hidden {
			sumA += float32(a[i] * h)
			sumB += float32(b[i] * h)
			sumC += float32(c[i] * h)
			sumD += float32(d[i] * h)
		}
		copy(scores[first:], []float32{sumA, sumB, sumC, sumD})
	}
	return scores
}
