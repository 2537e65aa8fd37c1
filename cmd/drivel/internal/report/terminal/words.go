package terminal

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// MostWords is how many words the summary lists.
const MostWords = 10

// Words prints the first words that flipped a label, each with its most telling flip.
func (p Printer) Words(words []schemas.Word, perturbations iter.Seq2[schemas.Perturbation, error]) error {
	best, err := bestFlips(words, perturbations)
	maps.DeleteFunc(best, func(_ string, flip *schemas.Perturbation) bool { return flip == nil })
	if err != nil || len(best) == 0 {
		return err
	}
	p.Heading("Words that the label hangs on")
	// Flips that kept the meaning are the likely faults.
	rank := func(w schemas.Word) int {
		if r := best[w.Word]; r != nil && optional.Value(r.MeaningKept) {
			return 0
		}
		return 1
	}
	words = slices.SortedStableFunc(slices.Values(words), func(a, b schemas.Word) int { return rank(a) - rank(b) })
	for _, w := range words {
		if r := best[w.Word]; r != nil {
			fmt.Fprintf(p.Out, "  %s  flips %.0f%% (%.0f–%.0f%%) in %s\n", p.paint(Clean(w.Word), text.Bold),
				100*(*w.FlipRate), 100*(*w.FlipRateLow), 100*(*w.FlipRateHigh), english.Plural(int(w.SentencesTried), "sentence", ""))
			p.flip(r)
		}
	}
	p.Note("A flip can be the right answer, as from good to bad. Ranges are 95%% intervals, and the lower end sets the order.")
	if rank(words[0]) == 0 {
		p.Note("Words with a flip that the judge thinks kept the meaning come first, as likely faults. The judge is often wrong.")
	}
	return nil
}

func (p Printer) flip(r *schemas.Perturbation) {
	const lead, around = "      ", 70
	before := Clean(r.Text[:r.StartByte])
	after := Clean(r.Text[r.EndByte:])
	if n := utf8.RuneCountInString(before); n > around {
		before = "…" + string([]rune(before)[n-around:])
	}
	if r.Context != nil {
		p.wrapped(lead+"after: ", Clean(clip(*r.Context, LongestText)))
	}
	verdict := Clean(r.OriginalPredicted + " → " + r.Predicted)
	if optional.Value(r.MeaningKept) {
		verdict += ", with the meaning kept"
	}
	edit := p.paint(Clean("["+r.Original+" → "+r.Replacement+"]"), text.FgYellow)
	p.wrapped(lead, strings.TrimSpace(before+edit+text.Snip(after, around, "…"))+"  "+p.paint("("+verdict+")", text.Faint))
}
