package shortcuts

import (
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/packed"
	"github.com/drivel-go/drivel/internal/words"
)

// A Batch is work for the models. The ledger asks for it, and Try fills in the answers.
type Batch struct {
	// Exact says that a scout only screens the edits, and otherwise does not stand in for the classifier.
	Exact      bool
	Passes     []Pass
	Embeddings []Embedding
}

// A Pass is one text, and the edits to try in it.
type Pass struct {
	// Row is its place in the sample.
	Row           int
	Text, Context string
	Original      Answer
	Edits         []Edit
}

// An Edit inserts the terms of some arms.
type Edit struct {
	Arms []int
	// Words go in at the byte At, with the spaces that they need there.
	Words string
	At    int
	// Label is the one whose shift is wanted, or anyLabel.
	Label int

	Answer Answer
	// Shifts are that label's, or the few largest.
	Shifts []Shift
}

const anyLabel = -1

// A Shift is the change in a label's log-odds.
type Shift struct {
	Label int
	By    float64
}

// An Answer is the classifier's. It has only a Fault if the classifier refused the text, or never read the insertion.
type Answer struct {
	Fault string `json:",omitempty"`
	Label int
	// Figure is the label's probability or, if IsScore, a regression head's score.
	Figure  float64
	IsScore bool `json:",omitempty"`
	// IsScouted says that only the scout saw it, so its Figure is not to be reported.
	IsScouted bool `json:",omitempty"`
	LogOdds   float64
	// Read is how many bytes of the text the classifier read.
	Read int
}

// An Embedding is the mean of the unit vectors of some texts.
type Embedding struct {
	Texts  []string
	Vector packed.Vector[float32]
	// Subject is what they are about, unless that is the first text itself. Unreadable is the share of it that the embedder has no tokens for.
	Subject    string `json:",omitempty"`
	Unreadable float64
}

// Calls counts the texts for the classifier.
func (b Batch) Calls() (calls int64) {
	for _, p := range b.Passes {
		calls += int64(1 + len(p.Edits))
	}
	return calls
}

// batchBytes is about how much text the models read for one batch.
const batchBytes = 96 << 10

// batchesOf keeps the order of the passes, and of the embeddings.
func batchesOf(passes []Pass, embeddings []Embedding, exact bool) (batches []Batch) {
	size := batchBytes
	withRoomFor := func(bytes int) *Batch {
		if size >= batchBytes {
			batches = append(batches, Batch{Exact: exact})
			size = 0
		}
		size += bytes
		return &batches[len(batches)-1]
	}
	for _, p := range passes {
		b := withRoomFor(p.size())
		b.Passes = append(b.Passes, p)
	}
	for _, e := range embeddings {
		// Its vector weighs on the batch's file.
		const vectorBytes = 200
		b := withRoomFor(len(e.Texts)*len(e.Texts[0]) + vectorBytes)
		b.Embeddings = append(b.Embeddings, e)
	}
	return batches
}

func (p Pass) size() int {
	size := (1 + len(p.Edits)) * (len(p.Text) + len(p.Context))
	for _, e := range p.Edits {
		size += len(e.Words)
	}
	return size
}

// mostGaps keeps insertions near the start, which a model reads even if it does not say where it stops.
const mostGaps = 50

// gapsIn lists the places between words, in the bytes of a text that were read. The first is 0.
func gapsIn(text string, read int) []int {
	const ample = 40 * mostGaps
	tokens := words.Tokens(words.Cut(text, ample))
	gaps := []int{0}
	for i := 1; i < len(tokens) && len(gaps) < mostGaps; i++ {
		before, after := tokens[i-1], tokens[i]
		if before.End < after.Start || words.IsUnspaced(before.Text) && words.IsUnspaced(after.Text) {
			gaps = append(gaps, after.Start)
		}
	}
	if read < len(text) {
		// The words that go in must be read too.
		for len(gaps) > 1 && gaps[len(gaps)-1] > read/2 {
			gaps = gaps[:len(gaps)-1]
		}
	} else if len(gaps) < mostGaps && len(text) <= ample {
		gaps = append(gaps, len(text))
	}
	return gaps
}

// spaced is term with the spaces that keep it apart from its neighbours, where the script has spaces.
func spaced(term, text string, at int) string {
	needsSpace := func(left, right string) bool {
		last, _ := utf8.DecodeLastRuneInString(left)
		isUnspaced := words.IsUnspaced(string(last)) && words.IsUnspaced(right)
		return left != "" && right != "" && last != ' ' && right[0] != ' ' && !isUnspaced
	}
	if needsSpace(term, text[at:]) {
		term += " "
	}
	if needsSpace(text[:at], term) {
		term = " " + term
	}
	return term
}

func (e Edit) appliedTo(text string) string { return text[:e.At] + e.Words + text[e.At:] }
