package main

import (
	"encoding/json"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/progress"
)

// wantsEvents says that a program reads standard error, as the Python package does. That then has an event a line, in JSON.
func wantsEvents() bool { return os.Getenv("DRIVEL_EVENTS") == "json" }

// An event is a Note, an Error, or how far a Stage has come.
type event struct {
	Note string `json:"note,omitempty"`
	// Warning says that the Note is one.
	Warning bool   `json:"warning,omitempty"`
	Error   string `json:"error,omitempty"`
	Stage   string `json:"stage,omitempty"`
	// Status says in words what Done and Total do. Total is 0 if it is not known.
	Status string `json:"status,omitempty"`
	Done   int64  `json:"done,omitempty"`
	Total  int64  `json:"total,omitempty"`
	Ended  bool   `json:"ended,omitempty"`
}

var sending sync.Mutex

func (e event) send() {
	sending.Lock()
	defer sending.Unlock()
	_ = json.NewEncoder(os.Stderr).Encode(e) // there is nowhere else to tell of a failure
}

type eventWatcher struct{}

func (eventWatcher) Note(line string) {
	event{Note: terminal.Clean(line), Warning: strings.HasPrefix(line, progress.WarningPrefix)}.send()
}

func (eventWatcher) Begin(name, unit string, done, total int64) progress.Meter {
	m := newMeter(name, unit, done, total)
	m.showing.Go(func() {
		var shown bool
		for m.wait(showAfter) {
			shown = true
			event{Stage: name, Status: m.status(time.Since(m.start)), Done: m.done.Load(), Total: total}.send()
		}
		if shown {
			event{Stage: name, Status: m.outcome(), Ended: true}.send()
		}
	})
	return m
}
