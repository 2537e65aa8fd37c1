package words

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPieces(t *testing.T) {
	type piece struct {
		Text  string
		Shape Shape
	}
	for text, want := range map[string][]piece{
		"It's OK, 42 'times'": {{"It's", Capitalised}, {"OK", Capitals}, {",", Mark}, {"42", Numeric}, {"'", Mark}, {"times", Small}, {"'", Mark}},
		"好看 Ελλάς":            {{"好", Small}, {"看", Small}, {"Ελλάς", Capitalised}},
		"a\xff":               {{"a", Small}, {"\xff", Mark}},
		" \t":                 nil,
	} {
		var got []piece
		for _, p := range Pieces(nil, text) {
			got = append(got, piece{text[p.Start:p.End], p.Shape})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
	if same := Pieces(nil, "don't DON’T d\u200bon't"); len(same) != 3 || same[0].Hash != same[1].Hash || same[0].Hash != same[2].Hash {
		t.Errorf("got %+v", same)
	}
}
