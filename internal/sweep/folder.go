package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
)

const (
	// IndexFile marks a sweep's folder.
	IndexFile = "sweep.json"
	// FormatVersion is that of the index.
	FormatVersion = 1
)

// An Index lists what a sweep has done.
type Index struct {
	FormatVersion int       `json:"format_version"`
	Finished      bool      `json:"finished"`
	Cells         []Outcome `json:"cells"`
}

// An Outcome is what became of a cell.
type Outcome struct {
	// Folder is relative to the sweep's.
	Folder  string            `json:"folder"`
	Command string            `json:"command"`
	Tags    map[string]string `json:"tags"`
	RunID   string            `json:"run_id,omitempty"`
	Error   string            `json:"error,omitempty"`
}

// ReadIndex gives fs.ErrNotExist for a folder that is no sweep's.
func ReadIndex(ctx context.Context, folder store.Store) (index Index, _ error) {
	data, err := store.ReadAll(ctx, folder, IndexFile)
	if err != nil {
		return index, err
	}
	if json.Unmarshal(data, &index) != nil || index.FormatVersion < 1 || index.FormatVersion > FormatVersion {
		return index, fault.Invalid("%s in %s is not drivel's, is damaged, or is from a later drivel", IndexFile, folder.Location())
	}
	return index, nil
}

// Claim marks a folder as an unfinished sweep's.
func Claim(ctx context.Context, location string) (store.Store, error) {
	folder, err := store.At(location)
	if err != nil {
		return nil, err
	}
	if _, err = ReadIndex(ctx, folder); errors.Is(err, fs.ErrNotExist) {
		var taken []store.Entry
		if taken, err = folder.Glob(ctx, "{_run.json,summary.csv,summary/**,_work/run-*/**}"); len(taken) > 0 {
			err = fault.Invalid("%s is not a sweep's folder, and has its own %s; choose another --output", location, taken[0].Name)
		}
	}
	if err != nil {
		return nil, err
	}
	return folder, folder.Write(ctx, IndexFile, store.JSON(Index{FormatVersion: FormatVersion}))
}

// Finish writes the summary, as a table of that format and as CSV, and then the index.
func (index Index) Finish(ctx context.Context, folder store.Store, format string, table, csv func(io.Writer) error) error {
	index.FormatVersion, index.Finished = FormatVersion, true
	if err := errors.Join(folder.Remove(ctx, "summary"), folder.Write(ctx, "summary/part-00000."+format, table), folder.Write(ctx, "summary.csv", csv)); err != nil {
		return err
	}
	return errors.Join(folder.Write(ctx, IndexFile, store.JSON(index)), folder.Remove(ctx, "_work"))
}
