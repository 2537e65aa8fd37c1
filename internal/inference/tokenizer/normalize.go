package tokenizer

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A normalizer rewrites text, and may reuse its memory.
type normalizer func([]char) []char

type normalizerJSON struct {
	Type         string
	Normalizers  []*normalizerJSON
	CleanText    bool  `json:"clean_text"`
	Chinese      bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    bool
	Left         bool `json:"strip_left"`
	Right        bool `json:"strip_right"`
	Pattern      patternJSON
	Content      string
	CharMap      []byte `json:"precompiled_charsmap"`
}

var forms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func (n *normalizerJSON) build() (normalizer, error) {
	if n == nil {
		return inTurn(), nil
	}
	switch n.Type {
	case "BertNormalizer":
		return n.bert(), nil
	case "NFC", "NFD", "NFKC", "NFKD":
		return unicodeForm(forms[n.Type]), nil
	case "Lowercase":
		return lowercase, nil
	case "StripAccents":
		return without(unicode.M), nil
	case "Strip":
		return strip(n.Left, n.Right), nil
	case "Replace":
		return replace(n.Pattern, n.Content)
	case "Precompiled":
		return precompiled(n.CharMap)
	case "Sequence":
		steps := make([]normalizer, len(n.Normalizers))
		for i, step := range n.Normalizers {
			var err error
			if steps[i], err = step.build(); err != nil {
				return nil, err
			}
		}
		return inTurn(steps...), nil
	}
	return nil, fmt.Errorf("the normalizer %q is not supported", n.Type)
}

func (n *normalizerJSON) bert() normalizer {
	var steps []normalizer
	if n.CleanText {
		steps = append(steps, clean)
	}
	if n.Chinese {
		steps = append(steps, spaceIdeographs)
	}
	if n.StripAccents == nil && n.Lowercase || n.StripAccents != nil && *n.StripAccents {
		steps = append(steps, unicodeForm(norm.NFD), without(unicode.Mn))
	}
	if n.Lowercase {
		steps = append(steps, lowercase)
	}
	return inTurn(steps...)
}

func inTurn(steps ...normalizer) normalizer {
	return func(text []char) []char {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}
}

func isASCII(text []char) bool {
	return !slices.ContainsFunc(text, func(c char) bool { return c.r >= utf8.RuneSelf })
}

// rewrite appends the characters of s, all standing for the bytes of from.
func rewrite(out []char, s string, from []char) []char {
	for _, r := range s {
		out = append(out, char{r, from[0].start, from[len(from)-1].end})
	}
	return out
}

func clean(text []char) []char {
	out := text[:0]
	for _, c := range text {
		switch {
		case c.r >= ' ' && c.r <= '~':
		case c.r == '\t' || c.r == '\n' || c.r == '\r':
			c.r = ' '
		case c.r == utf8.RuneError || unicode.In(c.r, unicode.Cc, unicode.Cf, unicode.Co):
			continue
		case unicode.IsSpace(c.r):
			c.r = ' '
		}
		out = append(out, c)
	}
	return out
}

// ideographs are the blocks that BERT reads one character at a time.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{0x3400, 0x4dbf, 1}, {0x4e00, 0x9fff, 1}, {0xf900, 0xfaff, 1}},
	R32: []unicode.Range32{{0x20000, 0x2a6df, 1}, {0x2a700, 0x2b81f, 1}, {0x2b920, 0x2ceaf, 1}, {0x2f800, 0x2fa1f, 1}},
}

func spaceIdeographs(text []char) []char {
	if isASCII(text) {
		return text
	}
	out := make([]char, 0, len(text))
	for _, c := range text {
		if space := (char{' ', c.start, c.end}); unicode.Is(ideographs, c.r) {
			out = append(out, space, c, space)
		} else {
			out = append(out, c)
		}
	}
	return out
}

func unicodeForm(form norm.Form) normalizer {
	return func(text []char) []char {
		if isASCII(text) {
			return text
		}
		out := make([]char, 0, len(text))
		for len(text) > 0 {
			n := 1
			for n < len(text) && !form.PropertiesString(string(text[n].r)).BoundaryBefore() {
				n++
			}
			if s := spell(text[:n]); form.IsNormalString(s) {
				out = append(out, text[:n]...)
			} else {
				out = rewrite(out, form.String(s), text[:n])
			}
			text = text[n:]
		}
		return out
	}
}

func without(class *unicode.RangeTable) normalizer {
	return func(text []char) []char {
		return slices.DeleteFunc(text, func(c char) bool { return c.r >= utf8.RuneSelf && unicode.Is(class, c.r) })
	}
}

func lowercase(text []char) []char {
	out := make([]char, 0, len(text))
	for i, c := range text {
		if c.r == 'İ' { // the only letter whose lower case is two characters
			out = rewrite(out, "i\u0307", text[i:i+1])
		} else {
			out = append(out, char{unicode.ToLower(c.r), c.start, c.end})
		}
	}
	return out
}
