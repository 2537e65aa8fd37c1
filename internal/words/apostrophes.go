package words

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Keyboards without an apostrophe at hand give these marks. Between two letters, each is one.
const standIns = "`´‘′"

var (
	standIn     = regexp.MustCompile(`[\pL\pM][` + standIns + `]\pL`)
	straightens = strings.NewReplacer("’", "'", "`", "'", "´", "'", "‘", "'", "′", "'")
)

// A respelling is a text with a plain apostrophe for each stand-in, which word boundaries and the tagger know.
type respelling struct {
	text string
	// origins has the offset in the original of each of its bytes, and of its end. It is nil if nothing was respelt.
	origins []int
}

func respell(text string) respelling {
	if !strings.ContainsAny(text, standIns) || !standIn.MatchString(text) {
		return respelling{text: text}
	}
	var plain strings.Builder
	var origins []int
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+size:])
		if strings.ContainsRune(standIns, r) && unicode.In(before, unicode.L, unicode.M) && unicode.IsLetter(after) {
			plain.WriteByte('\'')
			origins = append(origins, at)
		} else {
			plain.WriteString(text[at : at+size])
			for i := range size {
				origins = append(origins, at+i)
			}
		}
		at += size
	}
	return respelling{plain.String(), append(origins, len(text))}
}

// origin is the offset in the original of one in the respelt text.
func (r respelling) origin(offset int) int {
	if r.origins == nil {
		return offset
	}
	return r.origins[offset]
}
