package dataset

import (
	"bytes"

	"golang.org/x/text/transform"
)

// nonFinite are the numbers that Python writes, though JSON has none such.
var nonFinite = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

// asNulls is a transformer that turns them into nulls, outside strings.
type asNulls struct{ inString, escaped bool }

func (t *asNulls) Reset() { *t = asNulls{} }

func (t *asNulls) Transform(dst, src []byte, atEOF bool) (written, read int, _ error) {
	const null = "null"
	for read < len(src) {
		if written+len(null) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		size, undecided := t.numberAt(src[read:])
		switch {
		case undecided && !atEOF:
			return written, read, transform.ErrShortSrc
		case size > 0:
			written += copy(dst[written:], null)
			read += size
		default:
			t.pass(src[read])
			dst[written] = src[read]
			written++
			read++
		}
	}
	return written, read, nil
}

// numberAt is the length of the one that rest starts with. It is undecided if rest ends within one.
func (t *asNulls) numberAt(rest []byte) (size int, undecided bool) {
	if t.inString {
		return 0, false
	}
	for _, word := range nonFinite {
		if bytes.HasPrefix(rest, word) {
			return len(word), false
		}
		undecided = undecided || bytes.HasPrefix(word, rest)
	}
	return 0, undecided
}

func (t *asNulls) pass(c byte) {
	if c == '"' && !t.escaped {
		t.inString = !t.inString
	}
	t.escaped = t.inString && c == '\\' && !t.escaped
}

func withNulls(text string) string {
	text, _, _ = transform.String(new(asNulls), text) // it has no error of its own
	return text
}
