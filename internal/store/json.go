package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/drivel-go/drivel/internal/fault"
)

// The files that mark a run's folder, a finished run's, an audit's and a sweep's.
const (
	ClaimFile    = "_run.json"
	ManifestFile = "manifest.json"
	AuditFile    = "audit.json"
	SweepFile    = "sweep.json"
)

// ErrNotJSON is in the error for a file that ReadJSON cannot decode.
var ErrNotJSON = errors.New("is not drivel's, or is damaged")

// Read is ReadAll in the folder at location.
func Read(ctx context.Context, location, name string) ([]byte, error) {
	s, err := At(location)
	if err != nil {
		return nil, err
	}
	return ReadAll(ctx, s, name)
}

// ReadJSON reads one of drivel's own files.
func ReadJSON(ctx context.Context, location, name string, into any) error {
	data, err := Read(ctx, location, name)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // a seed has 64 bits
	if err := decoder.Decode(into); err != nil {
		return fault.Invalid("%s in %s %w: %w", name, location, ErrNotJSON, err)
	}
	return nil
}

// JSON fills a file with v, for a person to read too.
func JSON(v any) func(io.Writer) error {
	return func(w io.Writer) error {
		e := json.NewEncoder(w)
		e.SetIndent("", "  ")
		e.SetEscapeHTML(false)
		return e.Encode(v)
	}
}
