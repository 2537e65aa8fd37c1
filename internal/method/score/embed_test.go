package score

import (
	"context"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type byLength struct{ asked []string }

func (b *byLength) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	b.asked = append(b.asked, texts...)
	for _, text := range texts {
		vectors = append(vectors, []float32{float32(len(text))})
	}
	return vectors, nil
}

func TestThoseWhoShareEmbedATextOnce(t *testing.T) {
	ctx, model := Share(t.Context()), new(byLength)
	first, _ := Embed(ctx, model, []string{"a", "bb"})
	first[1][0] = 99 // a caller may change its own
	got, err := Embed(ctx, model, []string{"ccc", "bb"})
	if diff := cmp.Diff([][]float32{{3}, {2}}, got); err != nil || diff != "" || !slices.Equal(model.asked, []string{"a", "bb", "ccc"}) {
		t.Error(err, diff, model.asked)
	}
}
