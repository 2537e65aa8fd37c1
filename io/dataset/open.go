package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
)

// Open finds the files of input, which is a file, folder or glob, and settles
// their columns. The splits are in the order of the rows.
func Open(ctx context.Context, input string, o Options) (*Dataset, []Split, error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	folder, files, err := findFiles(ctx, input)
	if err != nil {
		return nil, nil, err
	}
	d := &Dataset{Folder: folder.Location(), Options: o}
	var splits []Split
	var layouts columnSets
	for _, file := range files {
		whole := Split{File: file.Name, Size: file.Size, Version: file.Version}
		err := d.withSource(ctx, whole, false, func(s *partitioned) (err error) {
			if len(layouts) == 0 && len(s.source.columns()) > 0 {
				d.Options, err = chooseText(d.Options, s)
				tellPlace(ctx, s, file.Name)
			}
			layouts.add(file.Name, s)
			splits = append(splits, splitsOf(s.source, whole)...)
			return err
		})
		if err != nil && !errors.Is(err, errNoRows) {
			return nil, nil, err
		}
	}
	if len(layouts) == 0 {
		return nil, nil, fault.Invalid("%s is empty", input)
	}
	if d.Options, err = layouts.settle(d.Options); err != nil {
		return nil, nil, err
	}
	progress.Notef(ctx, "%s", d.Options.describe())
	return d, splits, nil
}

// tellPlace says where in its file a table was found, if that was a choice.
func tellPlace(ctx context.Context, s *partitioned, file string) {
	if sheet, ok := s.source.(*worksheet); ok && sheet.book.SheetCount > 1 {
		progress.Notef(ctx, "Reading the sheet %q of %s; --sheet chooses another.", sheet.name, file)
	}
	if h := headingOf(s); h.titled {
		progress.Notef(ctx, "The header of %s is line %d; what is above it is taken for a title.", file, h.line)
	} else if h.line > 0 && !h.named {
		progress.Notef(ctx, "The first line of %s is taken for its header. If it is a row, give --no-header.", file)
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

func (sets *columnSets) add(file string, s *partitioned) {
	_, sparse := s.source.(*objects)
	set := columnSet{file, s.columns(), sparse}
	if len(s.source.columns()) > 0 && !slices.ContainsFunc(*sets, func(old columnSet) bool { return old.sparse == sparse && slices.Equal(old.columns, set.columns) }) {
		*sets = append(*sets, set)
	}
}

// settle chooses the label column, and checks that every file has the chosen columns.
func (sets columnSets) settle(o Options) (Options, error) {
	all := slices.Clone(sets[0].columns)
	for _, set := range sets[1:] {
		for _, name := range set.columns {
			if len(matching(all, name)) == 0 {
				all = append(all, name)
			}
		}
	}
	o, err := chooseLabels(o, all)
	if err != nil {
		return o, fmt.Errorf("%s: %w", sets[0].file, err)
	}
	for _, set := range sets {
		// A file that lacks even the text is some other table.
		if set.sparse && len(matching(set.columns, o.TextColumn)) > 0 {
			set.columns = all
		}
		if _, err := o.locate(set.columns); err != nil {
			return o, fmt.Errorf("%s: %w", set.file, err)
		}
	}
	return o, nil
}
