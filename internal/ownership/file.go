package ownership

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
)

// A File is an output that is one file, such as a report. It has no claim beside it, so its own contents are its claim.
type File struct {
	Location string
	// Flag is the one that names it.
	Flag string
	// Recognise reports whether a file is one that drivel wrote for this purpose.
	Recognise func(*io.SectionReader) bool
}

// Check refuses a file that a command reads, that is part of a run, or that is there and is someone else's.
func (f File) Check(ctx context.Context, sources ...Source) (exists bool, _ error) {
	location := store.Canonical(f.Location)
	for _, source := range sources {
		if store.Canonical(source.Location) == location {
			return true, fault.Invalid("%s is %s itself; choose another file", f.Flag, source.What)
		}
	}
	if err := outsideRuns(ctx, f.Location, f.Flag); err != nil {
		return false, err
	}
	// Every link that leads to a file has been followed. Writing would replace one that does not, such as /dev/stdout.
	if info, err := os.Lstat(location); err == nil && !info.Mode().IsRegular() {
		return true, fault.Invalid("%s is %s, which is not a file, nor a link to one; choose another", f.Flag, f.Location)
	}
	parent, name := path.Split(location)
	files, err := store.At(parent)
	if err != nil {
		return false, err
	}
	object, err := files.Open(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case errors.Is(err, fs.ErrPermission):
		return true, fault.Invalid("%s: %w", f.Flag, err)
	case err != nil:
		return true, err
	}
	defer object.Close()
	folder := Folder{files: files}
	// An empty file, as mktemp makes, has nothing to lose.
	if object.Size() == 0 || f.Recognise(object.SectionReader) {
		folder.listed = []string{store.Literally(name)}
	}
	if !folder.Owns(name) {
		return true, fault.Invalid("%s is in the way, and is not a file that drivel wrote for this; move it, or change %s", f.Location, f.Flag)
	}
	return true, nil
}

// Write makes the file, or replaces drivel's own. A link to it stays a link.
func (f File) Write(ctx context.Context, fill func(io.Writer) error) error {
	if _, err := f.Check(ctx); err != nil {
		return err
	}
	location := store.Canonical(f.Location)
	parent, name := path.Split(location)
	// In an audit's folder, a write that is cut short lies where resuming clears it away.
	if folder, err := Open(ctx, parent); err == nil && folder.Owns(store.AuditFile) {
		defer Tidy(parent)
		return folder.files.Write(ctx, name, fill)
	}
	return store.WriteFile(ctx, location, fill)
}

// ByHead makes a Recognise function of one that needs only the start of a file.
func ByHead(recognise func(head []byte) bool) func(*io.SectionReader) bool {
	return func(file *io.SectionReader) bool {
		const enough = 1 << 16
		head, err := io.ReadAll(io.NewSectionReader(file, 0, enough))
		return err == nil && recognise(head)
	}
}
