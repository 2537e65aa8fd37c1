package review

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/schemas"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
)

// Flags are the flagged rows of a search for shortcuts, the most suspect first.
func (r *Run) Flags(ctx context.Context) ([]schemas.Shortcut, error) {
	all, err := All[schemas.Shortcut](ctx, r, catalog.ShortcutRows)
	return slices.DeleteFunc(all, func(s schemas.Shortcut) bool { return !s.Flagged }), err
}

// BlindSpots say what a search for shortcuts could not have found.
func (r *Run) BlindSpots() (spots []string) {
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
func Whereabouts(s schemas.Shortcut) string {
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

// FlagsAreLeads goes with any list of flags.
const FlagsAreLeads = "A flag is a lead, not proof: read the rows that hold the word, and judge whether it should matter."
