// Package rundir keeps a run's folder: the claim on it, the committed chunks of
// an unfinished run, and the manifest of a finished one.
package rundir

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
)

// FormatVersion is the version of the folder's layout and tables.
const FormatVersion = 1

const (
	claimFile    = "_run.json"
	manifestFile = "manifest.json"
)

// A Dir is a run's folder.
type Dir struct {
	Location string
	// Run is the Digest of a claim. It keeps that run's chunks apart, and stops a
	// worker that has outlived its run from writing into the one that replaced it.
	Run string
}

func (d Dir) String() string { return d.Location }

// A Claim is everything that makes two commands the same run.
type Claim struct {
	FormatVersion int    `json:"format_version"`
	Command       string `json:"command"`
	// Settings are those that affect results.
	Settings map[string]any `json:"settings"`
	// Models are pinned, and keyed by their role.
	Models map[string]models.Spec `json:"models"`
	// InputFolder is only a record: a dataset that has moved is still the same.
	InputFolder  string            `json:"input_folder"`
	Inputs       []Input           `json:"inputs"`
	Tags         map[string]string `json:"tags"`
	OutputFormat string            `json:"output_format"`
}

// An Input is one file of the dataset.
type Input struct {
	Name    string `json:"name"`
	Size    int64  `json:"size"`
	Version string `json:"version"`
}

// A Manifest describes a finished run.
type Manifest struct {
	RunID string `json:"run_id"`
	Claim
	// Labels are the classifier's, in the order of the probabilities column.
	Labels []string `json:"labels"`
	// Reproducible is false if a back end may answer differently another time.
	Reproducible bool `json:"reproducible"`
	// InputDigest is of the rows as they were read, so it is the same for the same data in another format.
	InputDigest  string           `json:"input_digest"`
	InputRows    int64            `json:"input_rows"`
	SelectedRows int64            `json:"selected_rows"`
	Tables       map[string]Table `json:"tables"`
	// SuggestedLabelMap is a value for --label-map, if the gold labels seem to be in another order than the model's.
	SuggestedLabelMap string `json:"suggested_label_map,omitempty"`
}

// A Table is a folder of parts.
type Table struct {
	Rows  int64    `json:"rows"`
	Parts []string `json:"parts"`
}

// Manifest reads the manifest. A run that has none, giving fs.ErrNotExist, is unfinished.
func (d Dir) Manifest(ctx context.Context) (*Manifest, error) {
	m := new(Manifest)
	if err := d.readJSON(ctx, manifestFile, m); err != nil {
		return nil, err
	}
	if m.FormatVersion < 1 || m.Command == "" {
		return nil, fault.Invalid("%s is not a run's folder: its %s is not drivel's", d, manifestFile)
	} else if m.FormatVersion > FormatVersion {
		return nil, fault.Invalid("%s has format version %d, but this drivel reads 1 to %d", d, m.FormatVersion, FormatVersion)
	}
	return m, nil
}

// Finish writes the manifest and removes the chunks.
func (d Dir) Finish(ctx context.Context, m *Manifest) error {
	if err := d.Write(ctx, manifestFile, indented(m)); err != nil {
		return err
	}
	return d.remove(ctx, work)
}

// Write makes one file of the folder, atomically, unless it is there. So the first of a
// retry, a duplicate or another launch wins, and nothing that has been read ever changes.
func (d Dir) Write(ctx context.Context, name string, fill func(io.Writer) error) error {
	return d.create(ctx, name, func(w io.Writer) error {
		if err := fill(w); err != nil {
			return err
		}
		owner, err := d.Owner(ctx)
		if err == nil && owner != d.Run {
			return fault.Invalid("%s has been given to another run", d)
		}
		return err
	})
}

func (d Dir) create(ctx context.Context, name string, fill func(io.Writer) error) error {
	s, err := store.At(d.Location)
	if err != nil {
		return err
	}
	if err := s.Create(ctx, name, fill); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (d Dir) read(ctx context.Context, name string) ([]byte, error) {
	s, err := store.At(d.Location)
	if err != nil {
		return nil, err
	}
	return store.ReadAll(ctx, s, name)
}

func (d Dir) remove(ctx context.Context, names ...string) error {
	s, err := store.At(d.Location)
	for i := 0; err == nil && i < len(names); i++ {
		err = s.Remove(ctx, names[i])
	}
	return err
}

func (d Dir) readJSON(ctx context.Context, name string, into any) error {
	data, err := d.read(ctx, name)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // a seed has 64 bits
	if err := decoder.Decode(into); err != nil {
		return fault.Invalid("%s in %s is not drivel's, or is damaged: %w", name, d, err)
	}
	return nil
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) }

func indented(v any) func(io.Writer) error {
	return func(w io.Writer) error {
		e := json.NewEncoder(w)
		e.SetIndent("", "  ")
		e.SetEscapeHTML(false)
		return e.Encode(v)
	}
}
