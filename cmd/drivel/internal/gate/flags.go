package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// newFlags is a miss if the run flags a word that the baseline shows nothing like, or one that is clearly stronger now.
// So a word that only crosses a rule's threshold between two runs is no miss.
func newFlags(ctx context.Context, m match) (Result, error) {
	result := Result{Run: m.run.Location, Check: "no new flags against " + m.baseline.Location}
	flags, err := m.run.Flags(ctx)
	if err != nil {
		return result, err
	}
	earlier, err := review.All[schemas.Shortcut](ctx, m.baseline, catalog.ShortcutRows)
	if err != nil {
		return result, err
	}
	var added []string
	for _, flag := range flags {
		wasAsStrong := slices.ContainsFunc(earlier, func(was schemas.Shortcut) bool {
			return m.names[was.Label] == flag.Label && sameWords(was.Word, flag.Word) && was.FlipRateHigh >= flag.FlipRateLow
		})
		if !wasAsStrong {
			added = append(added, fmt.Sprintf("%q turns %.0f%% of rows to %q", flag.Word, 100*flag.FlipRate, flag.Label))
		}
	}
	result.Passed = len(added) == 0
	result.Value = new(float64(len(added)))
	result.Detail = fmt.Sprintf("%d of its %d flags are new or clearly stronger", len(added), len(flags))
	if len(added) > 0 {
		const most = 3
		result.Detail += ": " + strings.Join(added[:min(len(added), most)], "; ")
	}
	return result, nil
}

// sameWords is true if one has all the tokens of the other, since two runs may name one shortcut by a phrase and by a part of it.
func sameWords(a, b string) bool { return hasTokensOf(a, b) || hasTokensOf(b, a) }

func hasTokensOf(whole, part string) bool {
	has := map[string]bool{}
	for _, token := range words.Tokens(whole) {
		has[words.Fold(token.Text)] = true
	}
	return !slices.ContainsFunc(words.Tokens(part), func(token words.Word) bool { return !has[words.Fold(token.Text)] })
}
