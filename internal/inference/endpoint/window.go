package endpoint

import (
	"context"
	"math"
	"strings"
	"sync"

	"github.com/drivel-go/drivel/internal/fault"
)

// A window is what is known of how much of a prompt the server reads. Ollama drops whatever lies past that, and says so only by its count of tokens.
type window struct {
	// counts says that the server's counts follow the prompts.
	counts bool

	mu sync.Mutex
	// A count under safe is of a prompt that was read whole. cut is the count of any that was not, once that is known.
	safe, cut int
	// probed is the count of the last long prompt that was made up.
	probed int
}

// calibrate takes the answers to some short inputs of different lengths. It fails if even those are cut.
func (w *window) calibrate(c *Chat, inputs []Input, answers []Answer) error {
	first, varies, isTooLow := answers[0].promptTokens, false, false
	for i, a := range answers {
		varies = varies || a.promptTokens != first
		isTooLow = isTooLow || a.promptTokens < fewestTokens(c.promptFor(inputs[i]))
	}
	w.counts = varies && !isTooLow
	if !varies && first >= smallestWindow && len(c.Prompt) > first {
		return fault.Flag("prompt", "is longer than the server reads, which is %d tokens whatever the text; shorten it, or give the server a longer context", first)
	}
	return nil
}

// fewestTokens rests on this: no token holds two words.
func fewestTokens(prompt string) int { return len(strings.Fields(prompt)) }

// smallestWindow is in tokens. A shorter prompt is surely read whole.
const smallestWindow = 250

// isCut takes the server's count for an input. Ollama cuts every long prompt to one size, which is half its window or more.
// So a count that may be that size is tested, with a prompt five times as long. Each test doubles what is known to fit, so they are few.
func (c *Chat) isCut(ctx context.Context, client *Client, in Input, tokens int) (bool, error) {
	w := &c.window
	prompt := c.promptFor(in)
	switch {
	case !w.counts, tokens == 0:
		return false, nil
	case tokens < fewestTokens(prompt):
		return true, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cut == 0 && tokens >= max(w.safe, smallestWindow) {
		longer, err := client.isolate(ctx, []Input{{in.Context, in.Text + strings.Repeat(" "+prompt, 4)}})
		if err != nil {
			return false, err
		}
		switch count := longer[0].promptTokens; {
		case count == 0: // it refuses what does not fit
			w.safe = math.MaxInt
		case count <= tokens, count == w.probed:
			w.cut = count
		default:
			w.safe, w.probed = count/2, count
		}
	}
	return tokens == w.cut, nil
}
