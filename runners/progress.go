package runners

import (
	"context"
	"fmt"
	"sync"

	"github.com/drivel-go/drivel/internal/progress"
)

// Progress is one piece of news: a Note, or else how far a Stage has come.
type Progress struct {
	// Note is a line for the user, such as an estimate or a warning.
	Note string
	// Stage is one of a job's, such as "Searching", or the name given to Run.
	Stage string
	// Unit is "rows", "calls" to models, or "B" for bytes. Total is 0 if it is not known.
	Unit        string
	Done, Total int64
}

// String is a line for a log, such as "Searching: 12 of 40 rows".
func (p Progress) String() string {
	switch {
	case p.Note != "":
		return p.Note
	case p.Total > 0:
		return fmt.Sprintf("%s: %d of %d %s", p.Stage, p.Done, p.Total, p.Unit)
	}
	return fmt.Sprintf("%s: %d %s", p.Stage, p.Done, p.Unit)
}

// WithProgress returns a context under which Run, and the jobs of package pipelines, call tell as they go, one call at a time.
// Run sees only workers in this process. A job also counts what those elsewhere have committed.
func WithProgress(ctx context.Context, tell func(Progress)) context.Context {
	return progress.Watch(ctx, &callback{tell: tell})
}

type callback struct {
	mu   sync.Mutex
	tell func(Progress)
}

func (c *callback) Note(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tell(Progress{Note: line})
}

func (c *callback) Begin(name, unit string, done, total int64) progress.Meter {
	return &stage{c, Progress{Stage: name, Unit: unit, Done: done, Total: total}}
}

type stage struct {
	to  *callback
	now Progress
}

func (s *stage) Add(n int64) {
	if n == 0 {
		return
	}
	s.to.mu.Lock()
	defer s.to.mu.Unlock()
	s.now.Done += n
	s.to.tell(s.now)
}

func (*stage) End() {}
