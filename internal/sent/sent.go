// Package sent counts the texts that really go to classifiers, repeats and checks included.
package sent

import (
	"context"
	"slices"
	"sync"
)

// A Meter counts by the classifiers' URIs.
type Meter struct {
	mu    sync.Mutex
	texts map[string]int64
	// audited are the classifiers that Total is of. A judge is not among them.
	audited []string
	// elsewhere is what workers in other processes sent to those.
	elsewhere int64
}

// ofProcess counts for a worker, which has no launcher's context.
var ofProcess = new(Meter)

type meterKey struct{}

// NewMeter returns a context that has one of its own.
func NewMeter(ctx context.Context) context.Context {
	return context.WithValue(ctx, meterKey{}, new(Meter))
}

// To gives the context's meter, or else that of the process.
func To(ctx context.Context) *Meter {
	if m, has := ctx.Value(meterKey{}).(*Meter); has {
		return m
	}
	return ofProcess
}

// Add counts texts as they leave for a classifier.
func (m *Meter) Add(uri string, texts int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.texts == nil {
		m.texts = map[string]int64{}
	}
	m.texts[uri] += int64(texts)
}

// AddElsewhere counts what workers Took from their own meters.
func (m *Meter) AddElsewhere(texts int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.elsewhere += texts
}

// Audit makes some classifiers count in the Total.
func (m *Meter) Audit(uris []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.audited = append(m.audited, uris...)
}

// Total is of the classifiers under audit.
func (m *Meter) Total() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	total := m.elsewhere
	for uri, texts := range m.texts {
		if slices.Contains(m.audited, uri) {
			total += texts
		}
	}
	return total
}

// Take gives what has gone to some classifiers since it was last taken.
func (m *Meter) Take(uris []string) (texts int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, uri := range uris {
		texts += m.texts[uri]
		delete(m.texts, uri)
	}
	return texts
}
