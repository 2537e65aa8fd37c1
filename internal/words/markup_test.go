package words

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
)

func TestMarkupIsWhatThePatternFindsInTheWholeText(t *testing.T) {
	bits := []string{" ", " ", "\n", "<", ">", "<a", "<br />", " href=", "b", "é", "@", ".", "&", "amp;", "[", "MASK]", "http", "://", "WWW.", "www.", "/", `"`}
	fixture.Property(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(bits), 0, 30).Draw(t, "bits"), "")
		if diff := cmp.Diff(markup.FindAllStringIndex(text, -1), findMarkup(text)); diff != "" {
			t.Fatalf("%q: %s", text, diff)
		}
	})
}
