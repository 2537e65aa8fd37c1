package nearcopy

import (
	"slices"
	"testing"
)

func TestACopyGoesOnlyInFavourOfOneThatStays(t *testing.T) {
	const first, second, third = "a b c d e f g h i j", "c d e f g h i j k l", "e f g h i j k l m n"
	var thinner Thinner
	var kept []int64
	for _, c := range []Copy{
		{Row: 1, Of: 0, Text: second, Label: "spam"},
		{Row: 2, Of: 1, Text: third, Label: "spam"}, // which is not near row 0
		{Row: 3, Of: 1, Text: third, Label: "spam"},
		{Row: 4, Of: 0, Text: first, Label: "ham", Disagrees: true},
		{Row: 5, Of: 0, Text: first, Label: "ham", Disagrees: true},
		{Row: 6, Of: 0, Text: first, Label: "spam"},
	} {
		if !thinner.Drops(c) {
			kept = append(kept, c.Row)
		}
	}
	if !slices.Equal(kept, []int64{2, 4}) {
		t.Errorf("it keeps %v", kept)
	}
}

func TestEmojiAreNotCopiesForSharingASelector(t *testing.T) {
	var sketcher Sketcher
	heart, _ := sketcher.Of("", "\u2764\ufe0f")
	skull, _ := sketcher.Of("", "\u2620\ufe0f")
	if heart.IsNear(skull) || !heart.IsNear(heart) {
		t.Error("a heart must be near itself alone")
	}
}
