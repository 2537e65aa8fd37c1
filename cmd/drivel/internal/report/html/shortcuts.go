package html

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
)

func init() {
	layouts[catalog.Shortcuts] = layout{
		ID: "shortcuts", Template: "shortcuts",
		Lead: "How often inserting a word gives a row some label. " +
			"That is right where the word means the label, as “superb” does for a good review. It is a fault where its meaning has no bearing on it. Each range is a 95% interval, widened for the number of finalists, as in the findings.",
		read: readShortcuts,
	}
}

type shortcutsView struct {
	// Words are the first finalists, without the variants.
	Words        []catalog.Finalist
	Flags, Tried int64
	BlindSpots   []string
}

func readShortcuts(ctx context.Context, r *review.Run, each func(int) int) (any, error) {
	facts, err := r.Facts(ctx)
	if err != nil {
		return nil, err
	}
	words := slices.DeleteFunc(catalog.Finalists(facts), func(f catalog.Finalist) bool { return f.VariantOf != nil })
	return shortcutsView{words[:min(len(words), each(mostWords))], r.Count("flags"), r.Count("candidates_tried"), catalog.BlindSpots(facts)}, nil
}
