package sweep

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
)

// FormatVersion is that of the index.
const FormatVersion = 1

// An Index lists what a sweep has done.
type Index struct {
	FormatVersion int       `json:"format_version"`
	Finished      bool      `json:"finished"`
	Cells         []Outcome `json:"cells"`
	// Files are those that the sweep writes beside its runs.
	Files         []string `json:"files"`
	DrivelVersion string   `json:"drivel_version,omitempty"`
	CommandLine   []string `json:"command_line,omitempty"`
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
func ReadIndex(ctx context.Context, location string) (index Index, _ error) {
	if err := store.ReadJSON(ctx, location, store.SweepFile, &index); err != nil {
		return index, err
	}
	if index.FormatVersion < 1 || index.FormatVersion > FormatVersion {
		return index, fault.Invalid("%s in %s is not drivel's, or is from a later drivel", store.SweepFile, location)
	}
	return index, nil
}

// A Folder is where a sweep writes, and the format of its summary table.
type Folder struct{ Location, Format string }

const csvFile = "summary.csv"

func (f Folder) tableFile() string { return "summary/part-00000." + f.Format }

// Claim marks the folder as an unfinished sweep's, unless that would overlap one of the sources.
func (f Folder) Claim(ctx context.Context, sources []ownership.Source) error {
	output := ownership.Output{
		Location: f.Location, Kind: ownership.Sweep, Tables: []string{"summary"}, Files: []string{store.SweepFile, csvFile}, Runs: []string{"runs"},
	}
	if err := output.Check(ctx, sources); err != nil {
		return err
	}
	if _, err := ReadIndex(ctx, f.Location); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	folder, err := ownership.Open(ctx, f.Location)
	if err != nil {
		return err
	}
	// An earlier summary stays listed until Finish replaces it.
	earlier, err := folder.Parts(ctx)
	if err != nil {
		return err
	}
	index := Index{FormatVersion: FormatVersion, Files: append(earlier, f.tableFile(), csvFile)}
	return folder.Replace(ctx, store.SweepFile, store.JSON(index))
}

// Finish writes the summary, as a table and as CSV, and then the index.
func (f Folder) Finish(ctx context.Context, index Index, table, csv func(io.Writer) error) error {
	folder, err := ownership.Open(ctx, f.Location)
	if err != nil {
		return err
	}
	earlier, err := folder.Parts(ctx)
	if err != nil {
		return err
	}
	if err := folder.Remove(ctx, earlier...); err != nil {
		return err
	}
	if err := errors.Join(folder.Replace(ctx, f.tableFile(), table), folder.Replace(ctx, csvFile, csv)); err != nil {
		return err
	}
	index.FormatVersion = FormatVersion
	index.Finished = true
	index.Files = []string{f.tableFile(), csvFile}
	if err := folder.Replace(ctx, store.SweepFile, store.JSON(index)); err != nil {
		return err
	}
	return folder.RemoveWork(ctx)
}
