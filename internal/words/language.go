package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// foreignWords are the commonest of some other languages in the Latin script. None is an everyday English word.
var foreignWords = strings.Fields(`der das und ist nicht ein eine ich mit sehr den zu von auf
	le la les et est une des du je pas pour dans très el los las que es una por para muy de en del
	il di che non per della uma não com os het een niet van ik och att det är og ikke nie się yang dan bir ve`)

// LooksEnglish judges one text by its start. A few words that show no language count as English.
func LooksEnglish(text string) bool {
	const enough, fewWords = 1000, 8
	var all, english, foreign, letters, ascii int
	for _, w := range Split(Cut(text, enough)) {
		all++
		folded := Fold(w.Text)
		if slices.Contains(foreignWords, folded) {
			foreign++
		} else if len(folded) > 1 && IsStop(folded) {
			english++
		}
		for _, r := range w.Text {
			if unicode.IsLetter(r) {
				letters++
			}
			if unicode.IsLetter(r) && r < utf8.RuneSelf {
				ascii++
			}
		}
	}
	switch {
	case letters == 0, 10*ascii < 9*letters, foreign > 0 && foreign >= english:
		return false
	case all < fewWords:
		return english > 0 || ascii == letters
	}
	return 8*english >= all
}
