package findings

import (
	"testing"

	"github.com/drivel-go/drivel/schemas"
)

func TestOnlyAnEarlierFlagOrTheVeryWordExcusesAFlag(t *testing.T) {
	flag := schemas.Shortcut{Word: "bad moon", Shift: 4}
	for _, c := range []struct {
		was  schemas.Shortcut
		want bool
	}{
		{schemas.Shortcut{Word: "moon", Flagged: true}, true},
		{schemas.Shortcut{Word: "Bad Moon rising", Flagged: true}, true},
		{schemas.Shortcut{Word: "bad luck", Flagged: true}, false},
		{schemas.Shortcut{Word: "bad", Shift: 4}, false},
		{schemas.Shortcut{Word: "bad moon", Shift: 3}, true},
		{schemas.Shortcut{Word: "bad moon", Shift: 1}, false},
	} {
		if got := isSameShortcut(c.was, flag); got != c.want {
			t.Errorf("%q, with a shift of %v and flagged %v: got %v", c.was.Word, c.was.Shift, c.was.Flagged, got)
		}
	}
}
