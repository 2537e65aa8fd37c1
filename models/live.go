package models

import (
	"context"
	"os"
	"time"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/python"
)

// openLive opens an object in the Python process that started this one. It has no files, so a run knows it by its answers.
func openLive(ctx context.Context, spec Spec) (Classifier, error) {
	socket := os.Getenv(python.SocketVariable)
	var c fault.Checks
	c.Require(socket != "", "it is an object in a Python session, and only that session's drivel.audit can call it, on one machine; save it, and give --model py:FILE.py:NAME")
	c.Add(spec.checkBackEndOptions())
	c.Add(spec.requireOwnArithmetic(inPython))
	if err := c.Err(); err != nil {
		return nil, err
	}
	// The caller cannot be restarted, so it is never given up on.
	const patience = 1000 * time.Hour
	return startPython(ctx, spec, python.Config{Socket: socket, Workers: 1, Timeout: patience, Unchanged: func() error { return nil }})
}

func init() { RegisterClassifier(python.LiveScheme, openLive) }
