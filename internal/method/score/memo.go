package score

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/drivel-go/drivel/models"
)

// memoSize answers take about 35 MB.
const memoSize = 1 << 17

type digest = [sha256.Size]byte

type memo struct {
	models.Classifier
	mu sync.Mutex
	// answers include those that are still awaited, so that callers who ask at once pay once.
	answers *simplelru.LRU[digest, *answer]
}

// An answer may be read once its call is done.
type answer struct {
	models.Output
	call *call
}

type call struct {
	done chan struct{}
	err  error
}

// Remember makes a model answer recent inputs from memory, so that a duplicate row costs nothing. A cheap model is quicker to ask again.
func Remember(model models.Classifier) models.Classifier {
	if _, remembers := model.(*memo); remembers || IsCheap(models.ProfileOf(model)) {
		return model
	}
	answers, _ := simplelru.NewLRU[digest, *answer](max(1, memoSize/(1+len(model.Labels())/16)), nil) // only a size under 1 fails
	return &memo{Classifier: model, answers: answers}
}

type sharedKey struct{}

// Share returns a context in which Open gives one remembering model to all who ask for it. Workers in other processes lack that context.
func Share(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharedKey{}, new(sync.Map))
}

// Shared is the model itself, unless the context comes from Share.
func Shared(ctx context.Context, model models.Classifier) models.Classifier {
	memos, shares := ctx.Value(sharedKey{}).(*sync.Map)
	if !shares {
		return model
	}
	shared, _ := memos.LoadOrStore(model, Remember(model))
	return shared.(models.Classifier)
}

func (m *memo) Profile() models.Profile { return models.ProfileOf(m.Classifier) }

func (m *memo) Words(ctx context.Context, most int) ([]string, error) {
	return models.WordsOf(ctx, m.Classifier, most)
}

// A tokenising classifier says which tokens it reads of an input, and in an Output what it leaves out. They are nil if it cannot tell.
type tokenising interface {
	TokensRead(models.Input) ([]byte, models.Output)
}

// keyOf is the same for inputs that the model cannot tell apart, as an uncased one cannot a text and its capitals. cut is then what it leaves out of this one.
func (m *memo) keyOf(in models.Input) (_ digest, cut *models.Output) {
	if t, can := m.Classifier.(tokenising); can {
		if tokens, cut := t.TokensRead(in); tokens != nil {
			return sha256.Sum256(append([]byte("tokens "), tokens...)), &cut
		}
	}
	return sha256.Sum256(fmt.Append(nil, len(in.Context), " ", in.Context, in.Text)), nil
}

func (m *memo) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	keys := make([]digest, len(inputs))
	cuts := make([]*models.Output, len(inputs))
	for i, in := range inputs {
		keys[i], cuts[i] = m.keyOf(in)
	}
	own := &call{done: make(chan struct{})}
	answers, unknown := m.claim(keys, own)
	m.ask(ctx, own, inputs, answers, unknown)
	if own.err != nil {
		return nil, own.err
	}

	outputs := make([]models.Output, len(inputs))
	for i, a := range answers {
		select {
		case <-a.call.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		// Another caller's failure may have been its own cancellation.
		if a.call.err != nil {
			return m.Classify(ctx, inputs)
		}
		outputs[i] = a.Output
		if cuts[i] != nil && a.Err == nil {
			outputs[i].Unread = cuts[i].Unread
			outputs[i].Truncated = cuts[i].Truncated
		}
	}
	return outputs, nil
}

// claim gives each key its answer. It also gives the places of those that nobody has asked for, which are now the call's.
func (m *memo) claim(keys []digest, own *call) (answers []*answer, unknown []int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, key := range keys {
		a, known := m.answers.Get(key)
		if !known || a.call.hasFailed() {
			a = &answer{call: own}
			m.answers.Add(key, a)
			unknown = append(unknown, i)
		}
		answers = append(answers, a)
	}
	return answers, unknown
}

func (c *call) hasFailed() bool {
	select {
	case <-c.done:
		return c.err != nil
	default:
		return false
	}
}

var errPanicked = errors.New("the model panicked")

func (m *memo) ask(ctx context.Context, own *call, inputs []models.Input, answers []*answer, unknown []int) {
	own.err = errPanicked
	defer close(own.done)
	asked := make([]models.Input, len(unknown))
	for n, i := range unknown {
		asked[n] = inputs[i]
	}
	var outputs []models.Output
	outputs, own.err = m.Classifier.Classify(ctx, asked)
	for n := 0; own.err == nil && n < len(unknown); n++ {
		answers[unknown[n]].Output = outputs[n]
	}
}
