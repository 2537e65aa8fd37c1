package words

import "strings"

var stopWords = func() map[string]bool {
	const (
		pronouns = `i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
			she her hers herself it its itself they them their theirs themselves`
		determiners = `a an the this that these those all any both each few more most other some such own same`
		questions   = `what which who whom whose when where why how`
		auxiliaries = `am is are was were be been being have has had having do does did doing
			can cannot could may might must shall should will would`
		joiners = `and but if or because as until while than so then of at by for with about against between into through
			during before after above below to from up down in out on off over under`
		adverbs   = `again further once here there only too very just now`
		negations = `no nor not`
		// What is left of contractions in text that was tokenised.
		clitics = `s t d m ll re ve ca wo ai`
	)
	set := map[string]bool{}
	for _, list := range []string{pronouns, determiners, questions, auxiliaries, joiners, adverbs, negations, clitics} {
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
	}
	return set
}()

// IsStop reports whether a folded word is an English stop word or auxiliary, or a contraction of one.
func IsStop(word string) bool {
	stem, ending, _ := strings.Cut(word, "'")
	return stopWords[stem] && (ending == "" || stopWords[ending]) || strings.HasSuffix(word, "n't")
}
