package sweep

import (
	"context"
	"encoding/json"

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

// Write stores the index.
func (index Index) Write(ctx context.Context, folder store.Store) error {
	index.FormatVersion = FormatVersion
	return folder.Write(ctx, IndexFile, store.JSON(index))
}
