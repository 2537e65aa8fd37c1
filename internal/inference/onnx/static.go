//go:build !onnx

// Package onnx runs exported classifiers on ONNX Runtime, in a build with cgo and the tag onnx.
package onnx

import (
	"context"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/engine"
)

var errAbsent = fault.Invalid("this drivel was built without ONNX Runtime; in its repository, make build-onnx gives bin/drivel-onnx, which has it")

// A Session cannot be had in this build.
type Session struct{}

// Open says how to get the other build.
func Open(_, _ string) (*Session, error) { return nil, errAbsent }

// TryPadding does nothing.
func (*Session) TryPadding(engine.Sequence) {}

// Run says how to get the other build.
func (*Session) Run(context.Context, []engine.Sequence, func(int, []float32)) error { return errAbsent }
