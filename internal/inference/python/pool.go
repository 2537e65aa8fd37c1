// Package python runs a classifier in the user's own Python, and talks to it in batches over pipes.
package python

import (
	"context"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/drivel-go/drivel/internal/packed"
)

// The Python package names an object of its own process as LiveScheme://NAME, and answers for it at the socket in SocketVariable.
const (
	LiveScheme     = "python-object"
	SocketVariable = "DRIVEL_MODEL_SOCKET"
)

// IsLive reports whether a model's URI is such a name.
func IsLive(uri string) bool { return strings.HasPrefix(uri, LiveScheme+"://") }

// A Config names a model, and says how to run it.
type Config struct {
	Interpreter string
	// Socket, if set, is where the interpreter that started drivel answers for a model of its own. No other is started.
	Socket string
	// File is an absolute path, and Name the model in it. Source is that file, or a copy to run in its place.
	File, Source, Name string
	Workers            int
	// Timeout is how long a batch may take before its process counts as hung.
	Timeout time.Duration
	// Unchanged fails if the model's files are no longer those that the first process loaded.
	Unchanged func() error
	// URI is what the texts are counted under.
	URI string
}

// A Head is what the model says of itself. A plain function says nothing.
type Head struct {
	// Labels are in the model's own order. NamesColumns says that this is surely the order of its scores too.
	Labels       []string
	NamesColumns bool
	// Sigmoid says that it is multi-label, and IsSettled that it has said whether it is.
	Sigmoid, IsSettled bool
	// Margins and Regression say that its scores are no probabilities.
	Margins, Regression bool
}

// An Input is a text, or a pair whose first text is Context.
type Input struct{ Context, Text string }

// An Answer has scores, a decision, both, or an Error.
type Answer struct {
	// Scores are by label. A Row has no names.
	Scores map[string]float64
	Row    packed.Vector[float64]
	// Label is the model's own decision. That of a multi-label model is Applies.
	Label   *string
	Applies []bool
	// Error is one line on why this input failed, and Traceback all that Python knows of it.
	Error, Traceback string
}

// MostBatch is the most texts that the model is given at once.
const MostBatch = 512

// A Pool is some processes that run one model. They end when it is closed or no longer reachable.
type Pool struct {
	Head
	queue *queue
	stop  func()
}

// Start loads the model in one process. The others start when there is work for them.
func Start(ctx context.Context, c Config) (*Pool, error) {
	first, head, err := start(ctx, c)
	if err != nil {
		return nil, err
	}
	life, end := context.WithCancel(context.Background())
	q := &queue{waiting: make(chan *call, MostBatch)}
	shared := new(health)
	var workers sync.WaitGroup
	for i := range c.Workers {
		w := &worker{config: c, batch: 8, health: shared}
		if i == 0 {
			w.process = first
		}
		workers.Go(func() { w.serve(life, q) })
	}
	p := &Pool{Head: head, queue: q}
	p.stop = func() {
		end()
		workers.Wait()
	}
	runtime.AddCleanup(p, func(end context.CancelFunc) { end() }, end)
	return p, nil
}

// Close waits until every process has ended.
func (p *Pool) Close() { p.stop() }

// A call is some inputs that wait for their answers.
type call struct {
	ctx     context.Context
	inputs  []Input
	answers []Answer
	// mostWords, if not 0, asks for the model's words instead.
	mostWords int
	words     []string
	done      chan error
}

type queue struct{ waiting chan *call }

// next waits for a call, and adds those behind it. A search makes many small calls, and a model does better with one large one.
func (q *queue) next(life context.Context, most int) (calls []*call) {
	select {
	case <-life.Done():
		return nil
	case first := <-q.waiting:
		calls = append(calls, first)
	}
	for texts := len(calls[0].inputs); texts < most; {
		select {
		case more := <-q.waiting:
			calls = append(calls, more)
			texts += len(more.inputs)
		default:
			return calls
		}
	}
	return calls
}

// Score gives an answer for each input. It fails if the model is broken for any text at all, or hangs on many.
func (p *Pool) Score(ctx context.Context, inputs []Input) ([]Answer, error) {
	c := &call{ctx: ctx, inputs: inputs}
	if err := p.await(c); err != nil {
		return nil, err
	}
	return c.answers, nil
}

// Words lists at most so many that the model knows, if it is of a kind that tells.
func (p *Pool) Words(ctx context.Context, most int) ([]string, error) {
	c := &call{ctx: ctx, mostWords: most}
	if err := p.await(c); err != nil {
		return nil, err
	}
	return c.words, nil
}

func (p *Pool) await(c *call) error {
	defer runtime.KeepAlive(p)
	c.done = make(chan error, 1)
	select {
	case <-c.ctx.Done():
		return c.ctx.Err()
	case p.queue.waiting <- c:
	}
	select {
	case <-c.ctx.Done():
		return c.ctx.Err()
	case err := <-c.done:
		return err
	}
}
