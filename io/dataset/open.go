package dataset

import (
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

// OpenFor is Open for a model, to whose labels it maps the gold ones. Knowing those, it also recognises a folder for each class,
// and lines that hold their label. It asks for them once, as late as it can, since that may load the model.
func OpenFor(ctx context.Context, input string, o Options, modelLabels func() (Labels, error)) (*Dataset, []Split, error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	folder, files, strays, err := findFiles(ctx, input, o.Split)
	if err != nil {
		return nil, nil, err
	}
	modelLabels = sync.OnceValues(modelLabels)
	d := &Dataset{Folder: folder.Location(), Options: o}
	if classes := classesOf(files); o.Format == "" && classes != nil {
		labels, err := modelLabels()
		if err != nil {
			return nil, nil, err
		}
		if err := d.settleFolders(ctx, files, classes, labels); err != nil {
			return nil, nil, err
		}
	}
	if d.Options.Format == classFolders {
		var loose []store.Entry
		files, loose = inClassFolders(files)
		strays = append(strays, loose...)
	}
	if err := d.checkStrays(ctx, strays); err != nil {
		return nil, nil, err
	}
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
	if labels.AreAsWritten {
		d.Labels = labels
	}
	if len(labels.Names) > 0 {
		if err := errors.Join(d.setLabels(labels), d.checkEdges(ctx, found.plain)); err != nil {
			return nil, nil, err
		}
	}
	progress.Notef(ctx, "%s", d.Options.describe())
	return d, found.splits, nil
}

// OpenTraining is OpenFor for a training set. Of several splits, it takes the one named train.
func OpenTraining(ctx context.Context, input string, o Options, modelLabels func() (Labels, error)) (*Dataset, []Split, error) {
	o.Split = ""
	d, splits, err := OpenFor(ctx, input, o, modelLabels)
	if fault.FlagOf(err) != "split" {
		return d, splits, err
	}
	o.Split = "train"
	if d, splits, err = OpenFor(ctx, input, o, modelLabels); fault.FlagOf(err) == "split" {
		return nil, nil, fault.Invalid("the files of %s are of several splits, and none is named train; give the training set's own file, or a glob", input)
	}
	return d, splits, err
}

// settleColumns chooses the label column, and checks that every file has the chosen columns.
func (d *Dataset) settleColumns(ctx context.Context, found inventory) error {
	all := found.layouts.union()
	late, err := d.lateColumns(ctx, found.longJSON, all)
	if err != nil {
		return err
	}
	all = append(all, late...)
	for _, name := range d.Options.KeepAny {
		if len(matching(d.Options.free(all), name)) > 0 && !slices.Contains(d.Options.Keep, name) {
			d.Options.Keep = append(slices.Clip(d.Options.Keep), name)
		}
	}
	asked := d.Options.LabelColumn
	// A column of lists is taken for the labels only where no other has as usual a name.
	offered := slices.DeleteFunc(slices.Clone(all), func(column string) bool { return slices.Contains(found.lists, column) })
	if len(conventional(d.Options.free(offered), labelNames[:1])) == 0 {
		offered = all
	}
	if d.Options, err = chooseLabels(d.Options, offered); err != nil {
		return fmt.Errorf("%s: %w", found.layouts[0].file, err)
	}
	chosen := d.Options.LabelColumn
	if choices := choicesAmong(all); asked != chosen && len(choices) > 0 && !slices.Contains(choices, chosen) {
		return fault.Invalid("either %q or the annotations in %q could be the labels; name one with --label-column", chosen, choices[0])
	}
	for _, set := range found.layouts {
		if isAugmented(set.columns) && len(found.layouts) > 1 {
			return fault.Invalid("%s is a training set that drivel augment wrote; give it by itself, or leave it out by giving a glob of the others", set.file)
		}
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

func isAugmented(columns []string) bool {
	return slices.Contains(columns, "rubbish") && slices.Contains(columns, "row_index")
}
