package score

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

type counted struct {
	models.Classifier
	tokenising
	calls int
}

func (c *counted) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	c.calls += len(inputs)
	return c.Classifier.Classify(ctx, inputs)
}

func TestTextsWithTheSameTokensCostOneCallAndKeepTheirOwnCuts(t *testing.T) {
	model, err := Open(t.Context(), models.Spec{URI: fixture.Model("bert")})
	fixture.Must(t, err)
	long := strings.Repeat("a good film ", 400)
	inputs := []models.Input{
		{Text: "a good film"}, {Text: "a  good\nfilm"}, {Text: long}, {Text: long + "and more"}, {Context: "a good", Text: "film"},
	}
	want, err := model.Classify(t.Context(), inputs)
	fixture.Must(t, err)
	spy := &counted{Classifier: model, tokenising: model.(tokenising)}
	remembering := Remember(spy)
	for range 2 {
		got, err := remembering.Classify(t.Context(), inputs)
		fixture.Must(t, err)
		if diff := cmp.Diff(want, got); diff != "" || spy.calls != 3 {
			t.Errorf("after %d calls: %s", spy.calls, diff)
		}
	}
}
