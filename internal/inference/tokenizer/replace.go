package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type patternJSON struct{ String, Regex string }

// unicodeSpace is \s as Hugging Face reads it. Go's is ASCII only.
const unicodeSpace = `[\s\v\x{85}\p{Z}]`

func replace(p patternJSON, with string) (normalizer, error) {
	source := regexp.QuoteMeta(p.String)
	if p.String == "" {
		source = strings.ReplaceAll(p.Regex, `\s`, unicodeSpace)
	}
	pattern, err := regexp.Compile(source)
	if err != nil || pattern.MatchString("") || p.String == "" && regexp.MustCompile(`\[[^\]]*\\s|\\[SwWdDbB]`).MatchString(p.Regex) {
		return nil, fmt.Errorf("the normalizer's pattern %q is not supported", p.Regex)
	}
	return func(text []char) []char {
		s := spell(text)
		var out []char
		done := 0
		for _, span := range pattern.FindAllStringIndex(s, -1) {
			kept := utf8.RuneCountInString(s[done:span[0]])
			end := kept + utf8.RuneCountInString(s[span[0]:span[1]])
			out, text, done = rewrite(append(out, text[:kept]...), with, text[kept:end]), text[end:], span[1]
		}
		if done == 0 {
			return text
		}
		return append(out, text...)
	}, nil
}

func strip(left, right bool) normalizer {
	return func(text []char) []char {
		for left && len(text) > 0 && unicode.IsSpace(text[0].r) {
			text = text[1:]
		}
		for right && len(text) > 0 && unicode.IsSpace(text[len(text)-1].r) {
			text = text[:len(text)-1]
		}
		return text
	}
}
