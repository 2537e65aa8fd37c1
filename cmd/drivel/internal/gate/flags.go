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
			return m.names[was.Label] == flag.Label && isSameShortcut(was, flag) && was.FlipRateHigh >= flag.FlipRateLow
		})
		if !wasAsStrong {
			added = append(added, fmt.Sprintf("%q turns %.0f%% of rows to %q", flag.Word, 100*flag.FlipRate, flag.Label))
		}
	}
	result.Passed = len(added) == 0
	result.Value = new(float64(len(added)))
	result.Detail = fmt.Sprintf("%d of its %d flags are new or clearly stronger", len(added), len(flags))
	const most = 5
	if len(added) > most {
		added = append(added[:most], "and more")
	}
	if len(added) > 0 {
		result.Detail += ": " + strings.Join(added, "; ")
	}
	return result, nil
}

func isSameShortcut(was, flag schemas.Shortcut) bool {
	isWhole, isPart := hasTokensOf(was.Word, flag.Word), hasTokensOf(flag.Word, was.Word)
	if was.Flagged {
		// Two runs may name one shortcut by a phrase and by a part of it.
		return isWhole || isPart
	}
	return isWhole && isPart && 2*was.Shift >= flag.Shift
}

func hasTokensOf(whole, part string) bool {
	has := map[string]bool{}
	for _, token := range words.Tokens(whole) {
		has[words.Fold(token.Text)] = true
	}
	return !slices.ContainsFunc(words.Tokens(part), func(token words.Word) bool { return !has[words.Fold(token.Text)] })
}
