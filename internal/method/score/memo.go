package score

import (
	"context"
	"crypto/sha256"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/drivel-go/drivel/models"
)

// memoSize answers take about 25 MB.
const memoSize = 1 << 17

type digest = [sha256.Size]byte

type memo struct {
	models.Classifier
	answers *lru.Cache[digest, models.Output]
}

// Remember makes a model answer recent inputs from memory, so that a duplicate row costs nothing.
func Remember(model models.Classifier) models.Classifier {
	answers, _ := lru.New[digest, models.Output](max(1, memoSize/(1+len(model.Labels())/16))) // only a size under 1 fails
	return &memo{model, answers}
}

func (m *memo) Profile() models.Profile { return models.ProfileOf(m.Classifier) }

func (m *memo) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	outputs := make([]models.Output, len(inputs))
	var unknown []models.Input
	var keys []digest
	waiting := map[digest][]int{}
	for i, in := range inputs {
		key, known := sha256.Sum256(fmt.Append(nil, len(in.Context), " ", in.Context, in.Text)), false
		if outputs[i], known = m.answers.Get(key); known {
			continue
		}
		if waiting[key] = append(waiting[key], i); len(waiting[key]) == 1 {
			unknown, keys = append(unknown, in), append(keys, key)
		}
	}
	answers, err := m.Classifier.Classify(ctx, unknown)
	if err != nil {
		return nil, err
	}
	for n, answer := range answers {
		m.answers.Add(keys[n], answer)
		for _, i := range waiting[keys[n]] {
			outputs[i] = answer
		}
	}
	return outputs, nil
}
