package edits

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
)

func (s Settings) recasing(change func(words.Casing, string) string) func(models.Input, *rand.Rand) string {
	return func(row models.Input, _ *rand.Rand) string {
		return change(words.CasingOf(row.Text, s.Turkish), row.Text)
	}
}

var keyboard = []string{"qwertyuiop", "asdfghjkl", "zxcvbnm"}

// typo spares short words and first letters, where a slip often makes another word.
func typo(text string, r *rand.Rand) string {
	all := words.Split(text)
	slips := max(1, (len(all)+5)/10)
	suitable := slices.DeleteFunc(all, func(w words.Word) bool {
		return len(w.Text) < 4 || strings.ContainsFunc(w.Text, func(c rune) bool { return c >= utf8.RuneSelf || !unicode.IsLetter(c) })
	})
	return replace(text, draw(suitable, slips, r), func(w words.Word) string {
		at := 1 + r.IntN(len(w.Text)-1)
		return w.Text[:at] + words.Casing{}.Recase(keyBeside(w.Text[at:at+1], r), w.Text[at:at+1]) + w.Text[at+1:]
	})
}

func keyBeside(letter string, r *rand.Rand) string {
	var beside []string
	for _, row := range keyboard {
		at := strings.Index(row, strings.ToLower(letter))
		if at > 0 {
			beside = append(beside, row[at-1:at])
		}
		if at >= 0 && at+1 < len(row) {
			beside = append(beside, row[at+1:at+2])
		}
	}
	return oneOf(beside, r)
}

// dropPunctuation keeps what may carry meaning: marks within a word, a number or a link, and any run with a symbol, such as ":)".
func dropPunctuation(text string, _ *rand.Rand) string {
	marks := slices.DeleteFunc(words.Tokens(text), func(w words.Word) bool {
		return strings.ContainsFunc(w.Text, func(c rune) bool {
			return c != '…' && !unicode.In(c, unicode.Terminal_Punctuation, unicode.Quotation_Mark)
		})
	})
	if len(marks) == 0 {
		return text
	}
	for i, mark := range marks {
		// A mark that stands by itself takes one of its spaces along.
		isAlone := strings.HasSuffix(text[:mark.Start], " ") && (mark.End == len(text) || text[mark.End] == ' ')
		if isAlone {
			marks[i].Start--
		}
	}
	return replace(text, marks, func(mark words.Word) string {
		before, _ := utf8.DecodeLastRuneInString(text[:mark.Start])
		after, _ := utf8.DecodeRuneInString(text[mark.End:])
		isInside := mark.Start > 0 && mark.End < len(text) && !unicode.IsSpace(before) && !unicode.IsSpace(after)
		if isInside && !words.IsUnspaced(string(after)) {
			return " "
		}
		return ""
	})
}

// otherSpaces changes one space in five.
func otherSpaces(text string, r *rand.Rand) string {
	var spaces []words.Word
	for at, c := range text {
		if c == ' ' {
			spaces = append(spaces, words.Word{Start: at, End: at + 1})
		}
	}
	return replace(text, draw(spaces, (len(spaces)+4)/5, r), func(words.Word) string { return oneOf([]string{"  ", "\u00a0", "\n"}, r) })
}

var curled = map[rune][2]rune{'\'': {'‘', '’'}, '"': {'“', '”'}}

func curlQuotes(text string, _ *rand.Rand) string {
	before := ' '
	return strings.Map(func(c rune) rune {
		opens := unicode.IsSpace(before) || unicode.Is(unicode.Ps, before)
		before = c
		forms, isQuote := curled[c]
		switch {
		case !isQuote:
			return c
		case opens:
			return forms[0]
		}
		return forms[1]
	}, text)
}

// otherForm parts accents from their letters, and types digits and sentence marks at full width, as an East Asian keyboard does.
func otherForm(text string, _ *rand.Rand) string {
	narrow := slices.DeleteFunc(words.Tokens(text), func(w words.Word) bool { return strings.Trim(w.Text, "0123456789,!?:;()") != "" })
	return norm.NFD.String(replace(text, narrow, func(w words.Word) string { return width.Widen.String(w.Text) }))
}

func wrapInHTML(text string, r *rand.Rand) string {
	return fmt.Sprintf(oneOf([]string{"<p>%s</p>", "<div>%s</div>", "<span>%s</span><br>"}, r), text)
}

func addLink(text string, r *rand.Rand) string {
	if r.IntN(2) == 0 {
		return fmt.Sprintf("@u%05d %s", r.IntN(100_000), text)
	}
	return fmt.Sprintf("%s https://example.com/%05x", text, r.IntN(1<<20))
}

// greet has no "thanks" or "best", which are opinions.
func greet(text string, r *rand.Rand) string {
	return oneOf([]string{"Hello,", "Hi,", "Hi there,", "Hello all,"}, r) + " " + text + " " + oneOf([]string{"Regards", "Bye", "Yours", "Goodbye"}, r)
}
