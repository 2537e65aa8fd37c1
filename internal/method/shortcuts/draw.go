package shortcuts

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// These bound the memory of the first pass.
const (
	mostWords   = 100_000
	mostPhrases = 200_000
)

// A phrase has up to phraseTokens, or unspacedTokens in a script where each character is one. All that lies between two spaces is one too.
const (
	phraseTokens   = 3
	unspacedTokens = 6
)

// A Draw is what the first pass keeps of some rows.
type Draw struct {
	Words, Phrases []Ticket
	Rows           []SampledRow
}

// A Drawer makes a Draw. Rows and other draws may be added in any order, to the same end.
type Drawer struct {
	seed           uint64
	words, phrases *lottery
	sample         sampler
}

// NewDrawer starts an empty draw.
func (s Settings) NewDrawer() *Drawer {
	return &Drawer{seed: s.Seed, words: newLottery(mostWords), phrases: newLottery(mostPhrases)}
}

func isUsable(row schemas.Row) bool { return row.Fault == "" && strings.TrimSpace(row.Text) != "" }

// Add enters a row and its terms.
func (d *Drawer) Add(row schemas.Row) {
	if !isUsable(row) {
		return
	}
	place := seed.Hash(d.seed, "shortcuts", row.Context, row.Text)
	d.sample.add(SampledRow{row, place})
	d.enterTerms(row.Text, place)
	d.enterTerms(row.Context, place)
}

func (d *Drawer) enterTerms(text string, salt uint64) {
	tokens := words.Tokens(text)
	keys := keysOf(tokens)
	enter := func(l *lottery, key uint64, first, last int) {
		if term := text[tokens[first].Start:tokens[last].End]; len(term) <= LongestTerm {
			l.enter(Ticket{key, scramble(key ^ salt), term})
		}
	}
	unbrokenFrom := 0
	for i, token := range tokens {
		// A model may tell a word's spellings apart, so each has its own tickets.
		enter(d.words, xxhash.Sum64String(token.Text), i, i)
		longest := phraseTokens
		if words.IsUnspaced(token.Text) {
			longest = unspacedTokens
		}
		for first := max(0, i-longest+1); first < i; first++ {
			enter(d.phrases, keyOfRun(keys[first:i+1]), first, i)
		}
		if i+1 < len(tokens) && tokens[i+1].Start == token.End {
			continue
		}
		if i-unbrokenFrom >= phraseTokens {
			enter(d.phrases, keyOfRun(keys[unbrokenFrom:i+1]), unbrokenFrom, i)
		}
		unbrokenFrom = i + 1
	}
}

// Merge adds the draw of other rows.
func (d *Drawer) Merge(other Draw) {
	for _, t := range other.Words {
		d.words.enter(t)
	}
	for _, t := range other.Phrases {
		d.phrases.enter(t)
	}
	for _, r := range other.Rows {
		d.sample.add(r)
	}
}

// Draw is that of all that was added.
func (d *Drawer) Draw() Draw { return Draw{d.words.winners(), d.phrases.winners(), d.sample.kept()} }
