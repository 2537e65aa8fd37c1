package progress

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// mostWarnings bounds a collection, since each of many files may raise its own.
const mostWarnings = 40

type collection struct {
	mu    sync.Mutex
	lines []string
	// trunk, if set, is a collection whose warnings are this one's too.
	trunk *collection
}

type collectionKey struct{}

// CollectWarnings returns a context that keeps its warnings, apart from those of any context above it.
func CollectWarnings(ctx context.Context) context.Context {
	return context.WithValue(ctx, collectionKey{}, new(collection))
}

// A Branch collects the warnings of one of several things. It also has those of the context that they share.
type Branch struct{ own *collection }

// NewBranch starts from what ctx collects.
func NewBranch(ctx context.Context) Branch {
	trunk, _ := ctx.Value(collectionKey{}).(*collection)
	return Branch{&collection{trunk: trunk}}
}

// In returns a context whose warnings are the branch's.
func (b Branch) In(ctx context.Context) context.Context {
	return context.WithValue(ctx, collectionKey{}, b.own)
}

// WarningPrefix starts the note that tells of a warning.
const WarningPrefix = "Warning: "

// Warnf raises a doubt about an input or a figure. It is told once, and kept if the context collects warnings.
func Warnf(ctx context.Context, format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if c, collecting := ctx.Value(collectionKey{}).(*collection); collecting && !c.add(line) {
		return
	}
	Notef(ctx, WarningPrefix+"%s", line)
}

func (c *collection) add(line string) (isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case slices.Contains(c.lines, line), slices.Contains(c.trunk.all(), line):
		return false
	case len(c.lines) < mostWarnings:
		c.lines = append(c.lines, line)
	case len(c.lines) == mostWarnings:
		c.lines = append(c.lines, "There were more warnings than a manifest holds.")
	}
	return true
}

// Warnings are those that the context has collected, in order.
func Warnings(ctx context.Context) []string {
	c, _ := ctx.Value(collectionKey{}).(*collection)
	return c.all()
}

func (c *collection) all() []string {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Concat(c.trunk.all(), c.lines)
}
