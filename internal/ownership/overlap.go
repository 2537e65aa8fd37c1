package ownership

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
)

// A Source is a file or folder that a command reads.
type Source struct {
	// What is how a message names it, such as "the input".
	What, Location string
}

// An Output is a folder that a command is about to take.
type Output struct {
	Location string
	Kind     Kind
	// Tables are the folders of parts that it will write, and Files its other files.
	Tables, Files []string
	// Runs are folders in which it will keep runs. Each of those checks its own room.
	Runs []string
}

// Check refuses an output that would overlap a source or another run, or that has someone else's files in its way.
func (o Output) Check(ctx context.Context, sources []Source) error {
	folder, err := Open(ctx, o.Location)
	if err != nil {
		return err
	}
	held, err := KindAt(ctx, o.Location)
	if err != nil {
		return err
	}
	if held != Nothing && held != o.Kind {
		return fault.Invalid("%s holds %s; choose another --output for %s", o.Location, held, o.Kind)
	}
	if err := outsideRuns(ctx, o.Location, "--output"); err != nil {
		return err
	}
	written := slices.Concat(o.Tables, o.Files, o.Runs, folder.tables(), []string{store.Work})
	if err := o.checkLinks(ctx, written); err != nil {
		return err
	}
	if err := o.apartFrom(sources, written); err != nil {
		return err
	}
	return o.checkRoom(ctx, folder)
}

// checkLinks refuses a table's folder that is a link into another run.
func (o Output) checkLinks(ctx context.Context, written []string) error {
	root := store.Canonical(o.Location)
	for _, name := range written {
		location := store.Join(o.Location, name)
		if store.Canonical(location) == root+"/"+name {
			continue
		}
		if err := outsideRuns(ctx, store.Canonical(location), location); err != nil {
			return err
		}
	}
	return nil
}

func (o Output) apartFrom(sources []Source, written []string) error {
	root := store.Canonical(o.Location)
	for _, source := range sources {
		location := store.Canonical(source.Location)
		if location == root {
			return fault.Flag("output", "is the folder of %s, %s; choose another, such as a new folder inside it", source.What, o.Location)
		}
		relative, inside := strings.CutPrefix(location, root+"/")
		if top, _, _ := strings.Cut(relative, "/"); inside && slices.Contains(written, top) {
			return fault.Invalid("%s lies in %s, where drivel would write; choose another --output", source.What, store.Join(o.Location, top))
		}
	}
	return nil
}

// checkRoom looks for files that drivel does not own, where the output needs to write.
func (o Output) checkRoom(ctx context.Context, folder Folder) error {
	var needed []string
	for _, name := range o.Files {
		needed = append(needed, name, name+"/**")
	}
	for _, table := range o.Tables {
		if slices.Contains(folder.tables(), table) {
			// A note that someone left beside the parts does no harm. Another part would be read as rows.
			needed = append(needed, table+"/part-*", table+"/part-*/**", table+"/"+store.ClaimFile)
		} else {
			needed = append(needed, table, table+"/**")
		}
	}
	for _, glob := range needed {
		found, err := folder.files.Glob(ctx, glob)
		if err != nil {
			return fault.Invalid("cannot write to %s: %w", o.Location, err)
		}
		for _, file := range found {
			if o.Kind == Tables {
				return fault.Invalid("%s is in the way, and tables are never replaced; remove it, or choose another folder", store.Join(o.Location, file.Name))
			}
			if !folder.Owns(file.Name) {
				return folder.foreign(file.Name)
			}
		}
	}
	return nil
}

// outsideRuns refuses a location that is, or lies in, a table, record or the chunks of a run or sweep.
func outsideRuns(ctx context.Context, location, flag string) error {
	for inner := store.Canonical(location); ; {
		parent, name := path.Split(inner)
		if name == "" || strings.HasSuffix(parent, "://") {
			return nil
		}
		// A folder above the output that cannot be read holds no run that this could harm.
		above, _ := Open(ctx, parent)
		isChunks := len(above.listed) > 0 && name == store.Work
		if above.Owns(name) || slices.Contains(above.tables(), name) || isChunks {
			return fault.Invalid("%s is %s, which is part of the run in %s; choose another", flag, location, parent)
		}
		inner = strings.TrimSuffix(parent, "/")
	}
}
