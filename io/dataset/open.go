package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
)

// Open finds the files of input, which is a file, folder or glob, and settles
// their columns. The splits are in the order of the rows.
func Open(ctx context.Context, input string, o Options) (*Dataset, []Split, error) {
	return OpenFor(ctx, input, o, func() (Labels, error) { return Labels{}, nil })
}

// OpenFor is Open and SetLabels. Knowing a model's labels, it also recognises a folder for each class,
// and lines that hold their label. It asks for them once, as late as it can, since that may load the model.
func OpenFor(ctx context.Context, input string, o Options, modelLabels func() (Labels, error)) (*Dataset, []Split, error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	folder, files, err := findFiles(ctx, input)
	if err != nil {
		return nil, nil, err
	}
	modelLabels = sync.OnceValues(modelLabels)
	if classes := classesOf(files); o.Format == "" && classes != nil {
		labels, err := modelLabels()
		if err != nil {
			return nil, nil, err
		}
		if o.readsAsClasses(ctx, files, classes, labels) {
			o.Format = classFolders
		}
	}
	if o.Format == classFolders {
		files = withoutStrays(ctx, files)
	}
	d := &Dataset{Folder: folder.Location(), Options: o}
	found, err := d.lookAt(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	if len(found.layouts) == 0 {
		return nil, nil, fault.Invalid("%s is empty", input)
	}
	if err := d.settleColumns(ctx, found); err != nil {
		return nil, nil, err
	}
	labels, err := modelLabels()
	if err != nil {
		return nil, nil, err
	}
	d.Classes = classNames(found.features, d.Options.LabelColumn)
	if len(labels.Names) > 0 {
		if err := errors.Join(d.SetLabels(labels), d.checkEdges(ctx, found.plain)); err != nil {
			return nil, nil, err
		}
	}
	progress.Notef(ctx, "%s", d.Options.describe())
	return d, found.splits, nil
}

// An inventory is what the start of each file shows.
type inventory struct {
	splits  []Split
	layouts columnSets
	// plain are the files of one text a line, and longJSON those that may have further columns.
	plain, longJSON []Split
	// features is the Hugging Face metadata of the first file that has any.
	features string
	// nestedLabels are columns of Parquet or Arrow that are named as labels, but hold lists.
	nestedLabels []string
}

// lookAt opens each file, and chooses the text column by the first.
func (d *Dataset) lookAt(ctx context.Context, files []store.Entry) (found inventory, _ error) {
	for _, file := range files {
		whole := Split{File: file.Name, Size: file.Size, Version: file.Version}
		err := d.withSource(ctx, whole, false, func(s *partitioned) (err error) {
			if len(found.layouts) == 0 && len(s.source.columns()) > 0 {
				d.Options, err = chooseText(d.Options, s)
				tellPlace(ctx, s, file.Name)
			}
			found.add(whole, s)
			return err
		})
		if err != nil && !errors.Is(err, errNoRows) {
			return found, err
		}
	}
	return found, nil
}

func (found *inventory) add(whole Split, s *partitioned) {
	found.layouts.add(whole.File, s)
	found.splits = append(found.splits, splitsOf(s.source, whole)...)
	found.features = cmp.Or(found.features, featuresOf(s))
	if columnar, ok := s.source.(interface{ nested() []string }); ok && found.nestedLabels == nil {
		found.nestedLabels = conventional(columnar.nested(), labelNames)
	}
	switch source := s.source.(type) {
	case plainLines:
		found.plain = append(found.plain, whole)
	case *objects:
		if source.goesOn {
			found.longJSON = append(found.longJSON, whole)
		}
	}
}

// settleColumns chooses the label column, and checks that every file has the chosen columns.
func (d *Dataset) settleColumns(ctx context.Context, found inventory) error {
	all := found.layouts.union()
	late, err := d.lateColumns(ctx, found.longJSON, all)
	if err != nil {
		return err
	}
	all = append(all, late...)
	asked := d.Options.LabelColumn
	if d.Options, err = chooseLabels(d.Options, all); err != nil {
		return fmt.Errorf("%s: %w", found.layouts[0].file, err)
	}
	chosen := d.Options.LabelColumn
	if choices := choicesAmong(all); asked != chosen && len(choices) > 0 && !slices.Contains(choices, chosen) {
		progress.Warnf(ctx, "The labels are taken from %q, and not from the annotations; --label-column %s takes those.", chosen, choices[0])
	}
	if chosen == "" && !d.Options.NoLabels && len(found.nestedLabels) > 0 {
		progress.Warnf(ctx, "Column %q holds lists, so it is not read as labels; save one label in each row, or give --no-labels.", found.nestedLabels[0])
	}
	for _, set := range found.layouts {
		// A file that lacks even the text is some other table.
		if set.sparse && len(matching(set.columns, d.Options.TextColumn)) > 0 {
			set.columns = all
		}
		if _, err := d.Options.locate(set.columns); err != nil {
			return fmt.Errorf("%s: %w", set.file, err)
		}
	}
	return nil
}

// tellPlace says where in its file a table was found, if that was a choice.
func tellPlace(ctx context.Context, s *partitioned, file string) {
	if sheet, ok := s.source.(*worksheet); ok && sheet.book.SheetCount > 1 {
		progress.Warnf(ctx, "Reading the sheet %q of %s; --sheet chooses another.", sheet.name, file)
	}
	if h := headingOf(s); h.titled {
		progress.Warnf(ctx, "The header of %s is line %d; what is above it is taken for a title.", file, h.line)
	} else if h.line > 0 && !h.named {
		progress.Warnf(ctx, "The first line of %s is taken for its header. If it is a row, give --no-header.", file)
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
