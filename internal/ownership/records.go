package ownership

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
)

var (
	chunkFolders = store.Work + "/run-" + strings.Repeat("[0-9a-f]", 12)
	scratchFiles = store.Scratch + "/." + strings.Repeat("[A-Z2-7]", 26)
	// A record may have been edited, so it can list only names of these forms.
	listable  = regexp.MustCompile(`^([a-z_]+/part-[0-9]{5,}\.(parquet|arrow)|summary\.csv)$`)
	tableName = regexp.MustCompile(`^[a-z_]+$`)
)

// A record is what a claim, a manifest, an audit's record and a sweep's index say of their folder's files.
type record struct {
	FormatVersion int    `json:"format_version"`
	Command       string `json:"command"`
	OutputFormat  string `json:"output_format"`
	// Writes are the tables of a claim, whose parts are not yet counted.
	Writes []string `json:"writes"`
	// Files are those of an audit or a sweep, or of a run that is being replaced.
	Files  []string `json:"files"`
	Tables map[string]struct{ Parts []string }
}

// readRecord gives nil for a file that is absent, damaged or someone else's.
func readRecord(ctx context.Context, location, name string) (*record, error) {
	r := new(record)
	err := store.ReadJSON(ctx, location, name, r)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, store.ErrNotJSON):
		return nil, nil
	case errors.Is(err, fs.ErrPermission):
		return nil, fault.Invalid("%w", err)
	case err != nil:
		return nil, err
	case r.FormatVersion < 1, r.Command == "" && name != store.SweepFile:
		return nil, nil
	}
	return r, nil
}

func readList(ctx context.Context, location string) ([]string, error) {
	claim, err := readRecord(ctx, location, store.ClaimFile)
	if err != nil {
		return nil, err
	}
	if claim == nil {
		return readAuditOrSweepList(ctx, location)
	}
	manifest, err := readRecord(ctx, location, store.ManifestFile)
	if err != nil {
		return nil, err
	}
	listed := []string{store.ClaimFile, store.ManifestFile, chunkFolders, chunkFolders + "/**", scratchFiles}
	listed = append(listed, plausible(claim.Files)...)
	if manifest == nil {
		return append(listed, claim.partGlobs()...), nil
	}
	for _, table := range manifest.Tables {
		listed = append(listed, plausible(table.Parts)...)
	}
	return listed, nil
}

func readAuditOrSweepList(ctx context.Context, location string) ([]string, error) {
	audit, err := readRecord(ctx, location, store.AuditFile)
	if err != nil {
		return nil, err
	}
	if audit != nil {
		return append(plausible(audit.Files), store.AuditFile, scratchFiles), nil
	}
	index, err := readRecord(ctx, location, store.SweepFile)
	if index == nil {
		return nil, err
	}
	return append(plausible(index.Files), store.SweepFile, scratchFiles), nil
}

// partGlobs match the parts that an unfinished run may have written. There were none when it made its claim.
func (claim *record) partGlobs() (globs []string) {
	for _, table := range claim.Writes {
		if tableName.MatchString(table) && tableName.MatchString(claim.OutputFormat) {
			globs = append(globs, table+"/part-"+strings.Repeat("[0-9]", 5)+"."+claim.OutputFormat)
		}
	}
	return globs
}

func plausible(names []string) (kept []string) {
	for _, name := range names {
		if listable.MatchString(name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// A Kind is what drivel keeps in a folder.
type Kind string

// The kinds, as a message names them.
const (
	Nothing Kind = ""
	Run     Kind = "a single run"
	Audit   Kind = "an audit"
	Sweep   Kind = "a sweep"
	// Tables have no claim, so nothing ever replaces them.
	Tables Kind = "tables"
)

// releasedAuditParts are the folders by which an audit that has no record is known.
var releasedAuditParts = []string{"rubbish", "sensitivity"}

// KindAt says what a folder holds, finished or not.
func KindAt(ctx context.Context, location string) (Kind, error) {
	if claim, err := readRecord(ctx, location, store.ClaimFile); claim != nil || err != nil {
		return Run, err
	}
	if index, err := readRecord(ctx, location, store.SweepFile); index != nil || err != nil {
		return Sweep, err
	}
	if audit, err := readRecord(ctx, location, store.AuditFile); audit != nil || err != nil {
		return Audit, err
	}
	for _, part := range releasedAuditParts {
		if !HoldsRun(ctx, store.Join(location, part)) {
			return Nothing, nil
		}
	}
	return Audit, nil
}

// HoldsRun reports whether a run has claimed the folder. It is false if that cannot be found out.
func HoldsRun(ctx context.Context, location string) bool {
	claim, _ := readRecord(ctx, location, store.ClaimFile)
	return claim != nil
}
