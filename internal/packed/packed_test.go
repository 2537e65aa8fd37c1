package packed

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

func pack(value any) ([]byte, error) {
	var block bytes.Buffer
	err := Pack(&block, value)
	return block.Bytes(), err
}

// comesBack fills every field by reflection, so it fails when a type gains one that is not packed.
func comesBack[T any](t *testing.T, options ...cmp.Option) {
	fixture.Property(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.Make[T](), 0, 4).Draw(t, "batch")
		data, err := pack(want)
		if err != nil {
			t.Fatal(err)
		}
		var got []T
		if err := Unpack(data, &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestWhatIsPackedComesBack(t *testing.T) {
	comesBack[schemas.Row](t, cmpopts.IgnoreFields(schemas.Row{}, "LabelValue", "Place"))
	comesBack[schemas.Prediction](t)
	comesBack[schemas.Edit](t)
}

func TestDamageIsNoticed(t *testing.T) {
	data, err := pack([]schemas.Row{{Text: "a fine film"}, {Text: "a dull one", Label: "bad"}})
	fixture.Must(t, err)
	for i := range data {
		changed := slices.Clone(data)
		changed[i] ^= 4
		if Unpack(changed, new([]schemas.Row)) == nil || Unpack(data[:i], new([]schemas.Row)) == nil {
			t.Errorf("a change or a cut at byte %d passed", i)
		}
	}
	if Unpack(data, new([]schemas.Prediction)) == nil {
		t.Error("rows were read as predictions")
	}
}

func TestBadUTF8IsMended(t *testing.T) {
	data, err := Encode(schemas.Prediction{Predicted: new("caf\xe9")})
	fixture.Must(t, err)
	var got schemas.Prediction
	if fixture.Must(t, Decode(data, &got)); *got.Predicted != "caf\uFFFD" {
		t.Errorf("got %q", *got.Predicted)
	}
}
