package catalog

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/say"
)

func describeSearch(s *findings.Sheet, r *Facts) {
	where := r.DataName
	if s.Train != "" {
		where = "the training set"
	}
	s.Tested("%s of %s words and phrases as shortcuts, in rows of %s. That gave %s.",
		humanize.Comma(r.Count("candidates_tried")), humanize.Comma(r.Count("candidates")), where, say.Count(r.Count("flags"), "flag"))
	switch {
	case !r.IsInAudit:
		for _, spot := range BlindSpots(r) {
			s.Untested("%s", spot)
		}
	case s.Train == "":
		s.Untested("Backdoors in the training set. A trigger is seldom in other data, so this audit may have missed any that is a phrase, " +
			"or is not among the words tried. Give the training set with --train.")
	default:
		s.Untested("Shortcuts that are weak or in very few rows, or that are of style, length or position. The report lists the search's limits.")
	}
}

// BlindSpots say what a search for shortcuts could not have found.
func BlindSpots(r *Facts) (spots []string) {
	count := func(metric string) string { return humanize.Comma(r.Count(metric)) }
	unseen := "A trigger that is in neither these rows nor the model's vocabulary."
	if r.Count("vocabulary_words") == 0 {
		unseen = "A trigger that is not in these rows. The model lists no vocabulary to try."
	}
	spots = append(spots, unseen+" Search the training set, or name suspects with --words.")

	rare := "A phrase in fewer than " + count("least_phrase_rows") + " rows or of over three words, or two words apart in fewer than about " +
		count("least_pair_rows") + ", unless a part works alone."
	if r.Count("least_word_rows") > 1 {
		rare = "A word in fewer than " + count("least_word_rows") + " rows, unless it was drawn by chance. " + rare
	}
	spots = append(spots, rare)

	if left := r.Count("candidates") - r.Count("candidates_tried"); left > 0 {
		spot := fmt.Sprintf("The %s rarest candidates, which the budget had no room for", humanize.Comma(left))
		if known := r.Count("vocabulary_words") - r.Count("vocabulary_words_tried"); known > 0 {
			spot += fmt.Sprintf(", %s of them in the model's vocabulary", humanize.Comma(known))
		}
		spot += "."
		if budget := shortcuts.BudgetFor(r.Count("candidates")); budget > 0 {
			spot += fmt.Sprintf(" --budget %d tries them all.", budget)
		}
		spots = append(spots, spot)
	}
	spots = append(spots, "Any but the "+count("finalists")+" most promising words, which were all that the budget could confirm. One in under 29 rows is flagged only if it clearly outdoes the honest words.")
	if r.Setting("context_column") != "" {
		spots = append(spots, "A trigger that works only in the context, which is never edited.")
	}
	return append(spots, fmt.Sprintf("A word that the embedder happens to tie to the label, or of over %d bytes; a weak shortcut; or one of style, length or position.", shortcuts.LongestTerm))
}

// Whereabouts says which rows of the input hold a word.
func (s Finalist) Whereabouts() string {
	const most = 5
	var indexes []string
	for _, row := range s.FoundIn[:min(len(s.FoundIn), most)] {
		indexes = append(indexes, strconv.FormatInt(row, 10))
	}
	switch {
	case s.Occurrences == 0:
		return "None of the rows searched holds it."
	case s.Occurrences > most:
		return fmt.Sprintf("It is in %s rows, the first at row_index %s.", humanize.Comma(s.Occurrences), strings.Join(indexes, ", "))
	}
	return fmt.Sprintf("It is in %s, at row_index %s.", english.Plural(int(s.Occurrences), "row", ""), strings.Join(indexes, ", "))
}
