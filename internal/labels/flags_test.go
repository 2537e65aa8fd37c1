package labels

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAnyNamesSurviveTheirFlags(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "B", ",", "=", `"`, " ", "[", "]", "{", "}", "null", "1", "é", "\n", `\`}
	name := func() string {
		var b strings.Builder
		for range 1 + r.IntN(4) {
			b.WriteString(pieces[r.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 5000 {
		names := []string{name(), name()}
		if got := ParseList(SpellList(names)); !slices.Equal(got, names) {
			t.Fatalf("%q comes back as %q", names, got)
		}
		pairs := map[string]string{names[0]: name(), names[1]: name()}
		if got, err := ParseMap(SpellMap(pairs)); !maps.Equal(got, pairs) {
			t.Fatalf("%q comes back as %q: %v", pairs, got, err)
		}
	}
}
