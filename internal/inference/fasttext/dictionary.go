package fasttext

import "strings"

const (
	labelPrefix = "__label__"
	endOfLine   = "</s>"
)

const mostCommonWords = 1 << 16

// A dictionary says which rows of the input matrix stand for a word or an n-gram.
type dictionary struct {
	// ids are below words for a word, and from there on for a label.
	ids   vocabulary
	words int
	// commonest are the first words, which training saw most often.
	commonest []string

	labels      []string
	labelCounts []int

	// ngramRows follow the words' rows. There is one for each bucket, unless quantising pruned them.
	ngramRows int
	// kept gives the row among those of each bucket that was not pruned. It is nil if none was.
	kept map[uint32]int32
}

func readDictionary(r *reader, buckets int) (d dictionary) {
	entries := r.int32()
	d.words = r.int32()
	labels := r.int32()
	r.int64() // the tokens seen in training
	kept := r.int64()
	const smallestEntry = 10
	r.require(d.words >= 0 && labels >= 1 && d.words+labels == entries)
	if !r.require(kept >= -1 && buckets >= 0) {
		return d
	}
	all := make([]string, 0, min(entries, len(r.rest)/smallestEntry, 1<<22))
	for id := range entries {
		word := r.word()
		count := r.int64()
		isLabel := r.bool()
		if !r.require(isLabel == (id >= d.words)) {
			return d
		}
		all = append(all, word)
		if isLabel {
			d.labels = append(d.labels, strings.Clone(strings.TrimPrefix(word, labelPrefix)))
			d.labelCounts = append(d.labelCounts, count)
		}
	}
	d.ids = newVocabulary(all)
	d.commonest = all[:min(d.words, mostCommonWords)]
	d.ngramRows = buckets
	if kept >= 0 {
		d.ngramRows = kept
		d.kept = readKept(r, kept)
	}
	r.require(d.ngramRows < 1<<31-d.words)
	return d
}

func readKept(r *reader, count int) map[uint32]int32 {
	kept := map[uint32]int32{}
	for range count {
		bucket := r.int32()
		row := r.int32()
		if !r.require(row >= 0 && row < count) {
			break
		}
		kept[uint32(bucket)] = int32(row)
	}
	return kept
}
