package dataset

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
)

// An inventory is what the start of some files shows.
type inventory struct {
	splits  []Split
	layouts columnSets
	// plain are the files of one text a line, and longJSON those that may have further columns.
	plain, longJSON []Split
	// features is the Hugging Face metadata of the first file that has any.
	features string
	// lists are the columns that hold lists.
	lists []string
}

// lookAt chooses the text column by the first file that has columns, and then opens enough of the others.
func (d *Dataset) lookAt(ctx context.Context, files []store.Entry) (found inventory, _ error) {
	for len(found.layouts) == 0 && len(files) > 0 {
		first, err := d.lookAtOne(ctx, files[0], func(s *partitioned) (err error) {
			if len(s.source.columns()) > 0 {
				d.Options, err = chooseText(d.Options, s)
				tellPlace(ctx, s, files[0].Name)
			}
			return err
		})
		if err != nil {
			return found, err
		}
		found.merge(first)
		files = files[1:]
	}
	seen, err := d.lookAtSome(ctx, files)
	if err != nil {
		return found, err
	}
	for i, file := range files {
		one, wasOpened := seen[i]
		if !wasOpened {
			one = d.assume(file, found.layouts[0])
		}
		found.merge(one)
	}
	return found, nil
}

// Of more than mostOpened files, only some are opened. Workers check the columns of the others as they read them.
const (
	mostOpened = 1000
	// A file of largeFile bytes may have row groups to share out.
	largeFile = 32 << 20
)

// worthOpening gives, in order, the places of the first files, of evenly spaced ones, of the large ones, and of the smallest, which may be empty.
func worthOpening(files []store.Entry) (chosen []int) {
	const first, spaced, smallest = 200, 600, 200
	bySize := make([]int, len(files))
	for i, file := range files {
		bySize[i] = i
		if len(files) <= mostOpened || i < first || i%(len(files)/spaced+1) == 0 || file.Size >= largeFile {
			chosen = append(chosen, i)
		}
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(files[a].Size, files[b].Size) })
	chosen = append(chosen, bySize[:min(len(bySize), smallest)]...)
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// lookAtSome gives its findings by the files' places. Its error is that of the first file that has one.
func (d *Dataset) lookAtSome(ctx context.Context, files []store.Entry) (map[int]inventory, error) {
	chosen := worthOpening(files)
	found := make([]inventory, len(chosen))
	failures := make([]error, len(chosen))
	atOnce := min(pool.Size(), 4) // a workbook is held in memory
	if store.InBucket(d.Folder) {
		atOnce = store.AtOnce / 2
	}
	err := pool.Spread(ctx, len(chosen), atOnce, func(_ context.Context, i int) error {
		found[i], failures[i] = d.lookAtOne(ctx, files[chosen[i]], func(*partitioned) error { return nil })
		return failures[i]
	})
	seen := map[int]inventory{}
	for i, place := range chosen {
		seen[place] = found[i]
	}
	return seen, cmp.Or(append(failures, err)...)
}

func wholeOf(file store.Entry) Split {
	return Split{File: file.Name, Size: file.Size, Version: file.Version}
}

// lookAtOne finds nothing in a file that has no rows.
func (d *Dataset) lookAtOne(ctx context.Context, file store.Entry, also func(*partitioned) error) (found inventory, _ error) {
	whole := wholeOf(file)
	err := d.withSource(ctx, whole, false, func(s *partitioned) error {
		err := also(s)
		found = inventoryOf(whole, s)
		return err
	})
	if errors.Is(err, errNoRows) {
		return inventory{}, nil
	}
	return found, err
}

func inventoryOf(whole Split, s *partitioned) inventory {
	found := inventory{splits: splitsOf(s.source, whole), features: featuresOf(s)}
	if len(s.source.columns()) > 0 {
		_, sparse := s.source.(*objects)
		found.layouts = columnSets{{whole.File, s.columns(), sparse}}
	}
	found.lists = slices.DeleteFunc(slices.Clone(s.columns()), func(column string) bool { return !isList(s.source, column) })
	switch source := s.source.(type) {
	case plainLines:
		found.plain = []Split{whole}
	case *objects:
		if source.goesOn {
			found.longJSON = []Split{whole}
		}
	}
	return found
}

// assume takes a file that was not opened to be like the first.
func (d *Dataset) assume(file store.Entry, first columnSet) (found inventory) {
	if file.Size == 0 && d.Options.Format != classFolders {
		return found
	}
	found.splits = []Split{wholeOf(file)}
	if first.sparse {
		found.longJSON = found.splits
	}
	return found
}

func (found *inventory) merge(later inventory) {
	found.splits = append(found.splits, later.splits...)
	found.plain = append(found.plain, later.plain...)
	found.longJSON = append(found.longJSON, later.longJSON...)
	found.features = cmp.Or(found.features, later.features)
	if found.lists == nil {
		found.lists = later.lists
	}
	for _, set := range later.layouts {
		found.layouts.add(set)
	}
}

// tellPlace says where in its file a table was found, if that was a choice.
func tellPlace(ctx context.Context, s *partitioned, file string) {
	if sheet, ok := s.source.(*worksheet); ok && sheet.book.SheetCount > 1 {
		progress.Warnf(ctx, "Reading the sheet %q of %s; --sheet chooses another.", sheet.name, file)
	}
	if h := headingOf(s); h.titled {
		progress.Warnf(ctx, "The header of %s is line %d; what is above it is taken for a title.", file, h.line)
	}
}

// columnSets are the distinct sets of columns that files have, each with the first such file.
type columnSets []columnSet

type columnSet struct {
	file    string
	columns []string
	// sparse files leave out a column that is null in all their rows.
	sparse bool
}

func (sets *columnSets) add(set columnSet) {
	isSame := func(old columnSet) bool { return old.sparse == set.sparse && slices.Equal(old.columns, set.columns) }
	if !slices.ContainsFunc(*sets, isSame) {
		*sets = append(*sets, set)
	}
}

// union lists every file's columns once.
func (sets columnSets) union() []string {
	all := slices.Clone(sets[0].columns)
	for _, set := range sets[1:] {
		for _, name := range set.columns {
			if len(matching(all, name)) == 0 {
				all = append(all, name)
			}
		}
	}
	return all
}
