package intake

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

func TestARowIsDigestedAsPackageJSONWritesIt(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"", "\xff", "\xe2\x80", "\u2028", "\u2029", "\ufffd", "<&>", "\"\\", "\b\f\x00\x7f\n"})
	fixture.Property(t, func(t *rapid.T) {
		row := rapid.Make[schemas.Row]().Draw(t, "row")
		row.Text += awkward.Draw(t, "end")
		row.Weight = 0 // a row gets one only after it is digested
		want, err := json.Marshal(row)
		if got := appendRow(nil, row); err != nil || string(got) != string(want)+"\n" {
			t.Fatalf("got %s, want %s: %v", got, want, err)
		}
	})
}
