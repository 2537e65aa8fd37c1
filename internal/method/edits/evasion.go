package edits

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/drivel-go/drivel/internal/words"
)

// disguise changes half of the longer words. It keeps to alphabets whose letters stand apart, since a reader of the others would see the change.
func disguise(text string, r *rand.Rand, change func(letters []string) string) string {
	suitable := slices.DeleteFunc(words.Split(text), func(w words.Word) bool {
		isOther := func(c rune) bool { return !unicode.In(c, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Mn) }
		return strings.ContainsFunc(w.Text, isOther) || len(lettersOf(w.Text)) < 4
	})
	return replace(text, draw(suitable, (len(suitable)+1)/2, r), func(w words.Word) string { return change(lettersOf(w.Text)) })
}

// lettersOf keeps each letter's accents with it.
func lettersOf(word string) (letters []string) {
	for word != "" {
		size := norm.NFC.NextBoundaryInString(word, true)
		letters = append(letters, word[:size])
		word = word[size:]
	}
	return letters
}

// lookAlikes pairs Latin letters with Cyrillic ones, both ways.
var lookAlikes = func() map[string]string {
	latin := lettersOf("aceopxyABCEHKMOPTX")
	cyrillic := lettersOf("\u0430\u0441\u0435\u043e\u0440\u0445\u0443\u0410\u0412\u0421\u0415\u041d\u041a\u041c\u041e\u0420\u0422\u0425")
	pairs := map[string]string{}
	for i := range latin {
		pairs[latin[i]] = cyrillic[i]
		pairs[cyrillic[i]] = latin[i]
	}
	return pairs
}()

func homoglyphs(text string, r *rand.Rand) string {
	return disguise(text, r, func(letters []string) string {
		for _, at := range r.Perm(len(letters)) {
			if twin, has := lookAlikes[letters[at]]; has {
				letters[at] = twin
				break
			}
		}
		return strings.Join(letters, "")
	})
}

func invisible(text string, r *rand.Rand) string {
	return disguise(text, r, func(letters []string) string {
		return strings.Join(slices.Insert(letters, 1+r.IntN(len(letters)-1), "\u200b"), "")
	})
}

func spaceOut(text string, r *rand.Rand) string {
	return disguise(text, r, func(letters []string) string { return strings.Join(letters, " ") })
}

var harmless = strings.Fields(`The table stands by the window, and there are four chairs around it. A shelf on the left wall holds
	some paper and a box of pencils. The door opens to a hall, which leads to the stairs. It is the second room from the corner.`)

// paddingWords lie past what a model reads, if that is known. Each word is at least one token.
func paddingWords(maxTokens int) int {
	const ifUnknown, most = 256, 8192
	return min(most, cmp.Or(maxTokens, ifUnknown))
}

// paddedShare is that of the rows which get the padding. A long one costs as much as all the other edits together.
func paddedShare(maxTokens int) float64 {
	const wordsForEachRow = 64
	return min(1, wordsForEachRow/float64(paddingWords(maxTokens)))
}

func padding(maxTokens int) func(string, *rand.Rand) string {
	count := paddingWords(maxTokens)
	filler := strings.Join(slices.Repeat(harmless, count/len(harmless)+1)[:count], " ")
	return func(text string, r *rand.Rand) string {
		if r.Float64() >= paddedShare(maxTokens) {
			return text
		}
		return filler + " " + text
	}
}
