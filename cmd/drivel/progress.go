package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/progress"
)

const (
	// A task quicker than this is never shown.
	showAfter = 400 * time.Millisecond
	// lineEvery is the pace of progress in a log.
	lineEvery = 10 * time.Second
)

// A watcher shows progress as a bar on a terminal, and as plain lines elsewhere.
type watcher struct {
	out      io.Writer
	terminal bool
}

func newWatcher(f *os.File) progress.Watcher {
	if wantsEvents() {
		return eventWatcher{}
	}
	return watcher{f, term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (w watcher) Note(line string) { fmt.Fprintln(w.out, terminal.Clean(line)) }

func (w watcher) Begin(name, unit string, done, total int64) progress.Meter {
	m := newMeter(name, unit, done, total)
	m.showing.Go(func() {
		if !m.wait(showAfter) {
			return
		}
		if w.terminal {
			m.showBar(w.out)
		}
		for m.wait(lineEvery) {
			fmt.Fprintf(w.out, "%s: %s\n", m.name, m.status(time.Since(m.start)))
		}
		fmt.Fprintf(w.out, "%s: %s\n", m.name, m.outcome())
	})
	return m
}

type meter struct {
	name, unit    string
	before, total int64 // total is 0 if unknown
	start         time.Time
	done          atomic.Int64
	ended         chan struct{}
	showing       sync.WaitGroup
}

func newMeter(name, unit string, done, total int64) *meter {
	m := &meter{name: name, unit: unit, before: done, total: total, start: time.Now(), ended: make(chan struct{})}
	m.done.Store(done)
	return m
}

// outcome is for a task that has ended.
func (m *meter) outcome() string {
	amount := "ended" // remote workers report only what they commit
	if n := m.done.Load() - m.before; n > 0 && m.unit != progress.Calls {
		amount = m.amount(n)
	}
	return fmt.Sprintf("%s in %s", amount, time.Since(m.start).Round(100*time.Millisecond))
}

func (m *meter) Add(n int64) { m.done.Add(n) }

func (m *meter) End() {
	close(m.ended)
	m.showing.Wait()
}

// wait reports whether the task is still going after d.
func (m *meter) wait(d time.Duration) bool {
	select {
	case <-m.ended:
		return false
	case <-time.After(d):
		return true
	}
}

// barLine is taken by one task at a time.
var barLine = make(chan struct{}, 1)

// showBar returns when the task has ended and the bar is gone.
func (m *meter) showBar(out io.Writer) {
	select {
	case <-m.ended:
		return
	case barLine <- struct{}{}:
		defer func() { <-barLine }()
	}
	bars := mpb.New(mpb.WithOutput(out), mpb.WithWidth(24))
	bar := bars.New(m.total+1, mpb.BarStyle().Lbound("").Filler("━").Tip("━").Padding("·").Rbound(""),
		mpb.PrependDecorators(decor.Name(m.name)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return m.status(time.Since(m.start)) })))
	for m.wait(100 * time.Millisecond) {
		bar.SetCurrent(min(m.done.Load(), m.total))
	}
	bar.Abort(true)
	bars.Wait()
}

func (m *meter) amount(n int64) string {
	if m.unit == progress.Bytes {
		return humanize.Bytes(uint64(n))
	}
	return humanize.Comma(n) + " " + m.unit
}

func (m *meter) status(elapsed time.Duration) string {
	done := m.done.Load()
	if done == 0 || m.unit == progress.Calls && m.total == 0 {
		return "under way"
	}
	rate := float64(done-m.before) / elapsed.Seconds()
	var left string
	if rate > 0 && m.total > done {
		left = fmt.Sprintf(", %s left", time.Duration(float64(m.total-done)/rate+1)*time.Second)
	}
	// Such work is counted by its estimate, and not by the texts that are sent.
	if m.unit == progress.Calls {
		return progress.Percent(done, m.total) + left
	}

	s := m.amount(done)
	if m.total > 0 {
		s = strings.TrimSuffix(s, " "+m.unit) + " of " + m.amount(m.total)
	}
	switch {
	case rate == 0:
		return s
	case rate < 10:
		s += fmt.Sprintf(", %.2g %s/s", rate, m.unit)
	default:
		s += ", " + m.amount(int64(rate)) + "/s"
	}
	return s + left
}
