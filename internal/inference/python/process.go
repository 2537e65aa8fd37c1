package python

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/drivel-go/drivel/internal/fault"
)

//go:embed host.py
var host string

// greeting comes before the host's first reply. A wrapper script or a site's hook may print before it.
const greeting = "drivel-host-1\n"

// A process is one interpreter, with the user's model loaded. It serves one batch at a time.
type process struct {
	// command is nil for a caller, which has a connection instead.
	command    *exec.Cmd
	connection net.Conn
	requests   io.Writer
	replies    *bufio.Reader
	printed    *tail
	// ended is closed once the interpreter has exited.
	ended chan struct{}
}

// A breakdown is a batch that got no answers. Unless the model only raised an exception, its process has been ended.
type breakdown struct {
	what         string
	raised, hung bool
	// lastWords are a traceback, or what was printed. They may hold anything, so they go into no table.
	lastWords string
}

func (b breakdown) Error() string {
	if b.raised {
		return "\n" + b.lastWords
	}
	return b.what + b.lastWords
}

func (b breakdown) traceback() string { return strings.TrimSpace(b.Error()) }

// start waits until the user's file has been imported.
func start(ctx context.Context, c Config) (*process, Head, error) {
	p, err := reach(c)
	if err != nil {
		return nil, Head{}, err
	}
	var hello struct {
		Head
		Traceback string
	}
	// Importing may download a model.
	err = p.within(ctx, 10*c.Timeout, func() error {
		if err := p.skipToGreeting(); err != nil {
			return err
		}
		return p.read(&hello)
	})
	switch {
	case ctx.Err() != nil:
		p.kill()
		return nil, Head{}, ctx.Err()
	case err != nil:
		return nil, Head{}, fault.Invalid("while it was being imported, %w", err)
	case hello.Traceback != "":
		p.kill()
		return nil, Head{}, fault.Invalid("%s could not load it:\n%s", c.Interpreter, hello.Traceback)
	}
	return p, hello.Head, nil
}

func reach(c Config) (*process, error) {
	if c.Socket != "" {
		return callBack(c.Socket)
	}
	p, err := launch(c)
	if err != nil {
		return nil, fault.Flag("python", "is %s, which cannot be started: %w", c.Interpreter, err)
	}
	return p, nil
}

// callBack reaches the interpreter that started drivel.
func callBack(socket string) (*process, error) {
	connection, err := net.Dial("unix", socket)
	if err != nil {
		return nil, fault.Invalid("the Python that started drivel no longer answers: %w", err)
	}
	return &process{connection: connection, requests: connection, replies: bufio.NewReaderSize(connection, 1<<16)}, nil
}

func launch(c Config) (*process, error) {
	p := &process{printed: new(tail), ended: make(chan struct{})}
	p.command = exec.Command(c.Interpreter, "-c", host, c.File, c.Source, c.Name)
	p.command.Env = append(os.Environ(), "PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8:backslashreplace")
	p.command.Stderr = p.printed
	if os.Getenv("DRIVEL_DEBUG") != "" {
		p.command.Stderr = io.MultiWriter(p.printed, os.Stderr)
	}
	// The model's own children may hold its pipes open after it has gone.
	p.command.WaitDelay = 100 * time.Millisecond
	var err error
	if p.requests, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	replies, theirEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirEnd.Close()
	p.command.Stdout = theirEnd
	p.replies = bufio.NewReaderSize(replies, 1<<16)
	endGroup, err := startGroup(p.command)
	if err != nil {
		return nil, errors.Join(err, replies.Close())
	}
	go func() {
		_ = p.command.Wait() // ProcessState says how it ended
		endGroup()
		close(p.ended)
		// By then its last reply has been read.
		time.AfterFunc(time.Second, func() { _ = replies.Close() })
	}()
	return p, nil
}

func (p *process) skipToGreeting() error {
	for {
		line, err := p.replies.ReadString('\n')
		if err != nil || line == greeting {
			return err
		}
	}
}

func (p *process) read(into any) error {
	line, err := p.replies.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, into)
}

// within ends the process if talking to it fails, or takes longer than limit.
func (p *process) within(ctx context.Context, limit time.Duration, talk func() error) error {
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stopWatching := context.AfterFunc(timed, p.kill)
	err := talk()
	if inTime := stopWatching(); inTime && err == nil {
		return nil
	}
	hung := timed.Err() != nil
	// One that is crashing says why in its exit status.
	select {
	case <-p.ended:
	case <-time.After(time.Second):
		p.kill()
	}
	switch {
	case hung:
		return breakdown{what: fmt.Sprintf("Python gave no answer in %s, which --python-timeout sets", limit), hung: true}
	case p.command == nil:
		return breakdown{what: "Python hung up"}
	}
	return breakdown{what: fmt.Sprintf("Python ended (%s)", p.command.ProcessState), lastWords: p.printed.lastWords()}
}

// kill waits for its end. It only hangs up on a caller.
func (p *process) kill() {
	if p.command == nil {
		_ = p.connection.Close() // it may be closed already
		return
	}
	_ = p.command.Process.Kill() // it may have ended already
	<-p.ended
}

func (p *process) score(ctx context.Context, inputs []Input, limit time.Duration) ([]Answer, error) {
	request := make([]any, len(inputs))
	for i, in := range inputs {
		request[i] = in.Text
		if in.Context != "" {
			request[i] = [2]string{in.Context, in.Text}
		}
	}
	var answers []Answer
	err := p.exchange(ctx, request, &answers, limit)
	return answers, err
}

func (p *process) exchange(ctx context.Context, request, reply any, limit time.Duration) error {
	return p.within(ctx, limit, func() error {
		if err := json.NewEncoder(p.requests).Encode(request); err != nil {
			return err
		}
		return p.read(reply)
	})
}

// A tail keeps the end of what the user's code has printed.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const most = 400
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	return len(data), nil
}

func (t *tail) lastWords() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	words := strings.Fields(strings.ToValidUTF8(string(t.kept), ""))
	if len(words) == 0 {
		return ""
	}
	return " after printing: " + strings.Join(words, " ")
}
