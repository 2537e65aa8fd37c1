package tokenizer

import (
	"cmp"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// A splitter cuts normalised text into the words that the model tokenises. None is empty, and word keeps none.
type splitter func(text []char, word func([]char))

type splitterJSON struct {
	Type          string
	Pretokenizers []*splitterJSON
	PrefixSpace   *bool  `json:"add_prefix_space"`
	PrefixScheme  string `json:"prepend_scheme"`
	UseRegex      *bool  `json:"use_regex"`
	Split         *bool
	Replacement   string
}

// spelling finds the step that writes spaces into the pieces, if there is one.
func (s *splitterJSON) spelling() *splitterJSON {
	if s == nil || s.Type == "ByteLevel" || s.Type == "Metaspace" {
		return s
	}
	for _, step := range s.Pretokenizers {
		if found := step.spelling(); found != nil {
			return found
		}
	}
	return nil
}

func unlessFalse(b *bool) bool { return b == nil || *b }

func (s *splitterJSON) build() (splitter, error) {
	if s == nil {
		return unsplit, nil
	}
	switch s.Type {
	case "BertPreTokenizer":
		return byClass(func(r rune) class { return pick(isPunctuation(r), alone, inWord) }), nil
	case "Whitespace":
		return byClass(func(r rune) class { return pick(isWord(r), inWord, inSymbols) }), nil
	case "WhitespaceSplit":
		return byClass(func(rune) class { return inWord }), nil
	case "ByteLevel":
		return byteLevel(unlessFalse(s.PrefixSpace), unlessFalse(s.UseRegex)), nil
	case "Metaspace":
		mark, _ := utf8.DecodeRuneInString(s.Replacement)
		if !unlessFalse(s.PrefixSpace) {
			s.PrefixScheme = "never"
		}
		return metaspace(mark, cmp.Or(s.PrefixScheme, "always"), unlessFalse(s.Split)), nil
	case "Sequence":
		all := splitter(unsplit)
		for _, step := range s.Pretokenizers {
			first := all
			then, err := step.build()
			if err != nil {
				return nil, err
			}
			all = func(text []char, word func([]char)) { first(text, func(part []char) { then(part, word) }) }
		}
		return all, nil
	}
	return nil, fmt.Errorf("the pre-tokenizer %q is not supported", s.Type)
}

func unsplit(text []char, word func([]char)) {
	if len(text) > 0 {
		word(text)
	}
}

type class int

const (
	inWord class = iota
	inSymbols
	alone
)

func pick(when bool, then, otherwise class) class {
	if when {
		return then
	}
	return otherwise
}

// byClass drops white space and keeps runs of one class together.
func byClass(of func(rune) class) splitter {
	return func(text []char, word func([]char)) {
		for len(text) > 0 {
			n := 1
			if !unicode.IsSpace(text[0].r) {
				for c := of(text[0].r); c != alone && n < len(text) && !unicode.IsSpace(text[n].r) && of(text[n].r) == c; {
					n++
				}
				word(text[:n])
			}
			text = text[n:]
		}
	}
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r <= unicode.MaxASCII && unicode.IsSymbol(r)
}
