package words

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Piece is a word, or one mark of punctuation.
type Piece struct {
	Start, End int32
	// Hash is that of its letters and digits, in lower case.
	Hash  uint32
	Shape Shape
	// IsSpaced says that a space comes before it.
	IsSpaced bool
}

// A Shape is how a piece looks, whatever its letters.
type Shape uint8

// The shapes.
const (
	Mark Shape = iota
	Small
	Capitalised
	Capitals
	Numeric
)

const (
	hashStart = 2166136261
	hashPrime = 16777619
)

// Composed is a text in the form that Pieces needs.
func Composed(text string) string { return norm.NFC.String(text) }

// Pieces appends those of a composed text. It is rougher than Tokens, and quick enough for every row of a dataset.
// An apostrophe within a word is a part of it. Each character of a script without spaces is a word.
func Pieces(to []Piece, text string) []Piece {
	var word Piece
	var letters, capitals int
	isSpaced := false
	flush := func(end int) {
		if letters == 0 {
			return
		}
		if word.Shape == Capitalised && capitals == letters && letters > 1 {
			word.Shape = Capitals
		}
		word.End = int32(end)
		to = append(to, word)
		letters, capitals, isSpaced = 0, 0, false
	}
	for at, r := range text {
		lower, class := classOf(r)
		switch {
		case class == space:
			flush(at)
			isSpaced = true
		case class == joiner && letters > 0 && startsWord(text[at+utf8.RuneLen(r):]), class == invisible:
		case class == mark || class == joiner || class == character:
			flush(at)
			piece := Piece{Start: int32(at), End: int32(at + max(1, utf8.RuneLen(r))), Hash: (hashStart ^ uint32(lower)) * hashPrime, IsSpaced: isSpaced}
			if class == character {
				piece.Shape = Small
			}
			piece.End = min(piece.End, int32(len(text)))
			to = append(to, piece)
			isSpaced = false
		default:
			if letters == 0 {
				word = Piece{Start: int32(at), Hash: hashStart, Shape: Shape(class), IsSpaced: isSpaced}
			}
			letters++
			if class == capital {
				capitals++
			}
			word.Hash = (word.Hash ^ uint32(lower)) * hashPrime
		}
	}
	flush(len(text))
	return to
}

// The classes of characters. Those that start a word have the number of its shape.
const (
	mark    = iota
	small   = int(Small)
	capital = int(Capitalised)
	digit   = int(Numeric)
	space   = iota + 1
	joiner
	invisible
	character
)

func classOf(r rune) (lower rune, class int) {
	switch {
	case 'a' <= r && r <= 'z':
		return r, small
	case r == ' ':
		return r, space
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A', capital
	case r == '\'' || r == '’':
		return '\'', joiner
	case unicode.IsDigit(r):
		return r, digit
	case unicode.IsSpace(r):
		return r, space
	case r < utf8.RuneSelf:
		return r, mark
	case unicode.Is(unicode.Cf, r):
		return r, invisible
	case r >= firstUnspaced && IsUnspaced(string(r)):
		return r, character
	case unicode.IsUpper(r):
		return unicode.ToLower(r), capital
	case unicode.IsLetter(r) || isAccent(r):
		return unicode.ToLower(unicode.ToUpper(r)), small // as a final sigma needs
	}
	return r, mark
}

// firstUnspaced is where Thai starts.
const firstUnspaced = 0x0e00

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(r)
}

// Mix spreads the bits of two hashes over one.
func Mix(a, b uint32) uint32 {
	x := (uint64(a)<<32 | uint64(b)) * 0x9e3779b97f4a7c15
	return uint32((x ^ x>>29) * 0xbf58476d1ce4e5b9 >> 32)
}
