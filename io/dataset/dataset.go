// Package dataset reads labelled texts from CSV, TSV, JSON, plain lines, Parquet,
// Arrow and Excel files.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/schemas"
)

// Options say how to read a dataset. What is left empty is worked out from the files.
type Options struct {
	// Format is csv, tsv, jsonl, lines, parquet, arrow or xlsx; fasttext, label-first or label-last,
	// for lines that hold their label; or folders, for a file for each text in a folder for each class.
	Format string `json:"input_format,omitempty"`
	// Split chooses among files whose names show several, such as "test". "all" pools them.
	Split string `json:"-"`
	// Encoding is a WHATWG name, such as windows-1252. The default is UTF-8, and a byte-order mark wins.
	Encoding string `json:"encoding,omitempty"`
	// Sheet is the one to read of a workbook.
	Sheet string `json:"sheet,omitempty"`
	// NoHeader names the columns of a CSV or TSV file or a sheet 1, 2, 3 and so on.
	NoHeader bool `json:"no_header,omitempty"`
	// Quotes is how a CSV or TSV file writes a quotation mark inside a quoted
	// field: "doubled", after a "backslash", or "none" if all such marks are text.
	Quotes string `json:"quotes,omitempty"`

	TextColumn string `json:"text_column"`
	// ContextColumn holds the first text of a pair.
	ContextColumn string `json:"context_column,omitempty"`
	LabelColumn   string `json:"label_column,omitempty"`
	// NoLabels leaves a label column unread.
	NoLabels bool   `json:"no_labels,omitempty"`
	IDColumn string `json:"id_column,omitempty"`
	// Keep lists columns to copy into the results.
	Keep []string `json:"keep,omitempty"`
	// KeepAny lists further columns, which join Keep if the files have them.
	KeepAny []string `json:"-"`
	// KeptFor has, for messages, the flag that put a column among those, if that is not --keep.
	KeptFor map[string]string `json:"-"`
	// LabelMap renames the dataset's labels to the model's. "-" means unlabelled. A label that the model lacks may be renamed to itself.
	LabelMap map[string]string `json:"label_map,omitempty"`
}

// A Dataset is a set of files whose columns have been settled. It travels to workers as JSON.
type Dataset struct {
	Folder  string
	Options Options
	// Labels are the model's, from OpenFor. Without them, gold labels are read as they stand.
	Labels Labels

	// Classes are the names that the files' Hugging Face metadata gives the numbers in the label column, if any.
	Classes []string `json:",omitempty"`
}

// A Split is a piece of a dataset that one worker reads: a file, some of its row groups, or some of its lines.
type Split struct {
	File    string
	Size    int64
	Version string
	// From and To are the row groups of a Parquet file. Both are 0 for a whole file.
	From, To int64
	// Start and End are the bytes at which its lines begin, if Divide has cut its file. Otherwise both are 0.
	Start, End int64 `json:",omitempty"`
}

// Validate reports every bad field, by the name of its flag.
func (o Options) Validate() error {
	var c fault.Checks
	c.RequireFlag("input-format", o.Format == "" || slices.Contains(formats, o.Format),
		"is %q; it must be one of %s", o.Format, strings.Join(formats, ", "))
	if o.Encoding != "" {
		_, err := htmlindex.Get(o.Encoding)
		c.RequireFlag("encoding", err == nil, "is %q; give a name such as utf-8, windows-1252, utf-16le or shift_jis", o.Encoding)
	}
	c.RequireFlag("quotes", slices.Contains([]string{"", "doubled", "backslash", "none"}, o.Quotes), "is %q; it must be doubled, backslash or none", o.Quotes)
	c.Require(!o.NoLabels || o.LabelColumn == "", "--no-labels and --label-column contradict each other")
	return c.Err()
}

// All reads splits in turn. Their rows' RowIndex counts from the start of the first, as a run's does.
func (d *Dataset) All(ctx context.Context, splits []Split) iter.Seq2[schemas.Row, error] {
	return func(yield func(schemas.Row, error) bool) {
		var index int64
		for _, split := range splits {
			for row, err := range d.Rows(ctx, split) {
				row.RowIndex = index
				index++
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// Rows reads a split. Their RowIndex counts from the split's start, so it repeats among splits;
// All gives each row its own. A row that cannot be read comes with a Fault. An error ends the
// sequence, and there is one if the file changes before it has been read.
func (d *Dataset) Rows(ctx context.Context, split Split) iter.Seq2[schemas.Row, error] {
	return func(yield func(schemas.Row, error) bool) {
		for row, err := range d.RowsFrom(ctx, split, 0) {
			row.Place = 0
			if !yield(row, err) {
				return
			}
		}
	}
}

// RowsFrom is Rows from the row that has a Place, or from the first if that is 0. Its rows have theirs, unless the
// file can only be read from its start. RowIndex, and any line that a Fault names, count from where it starts.
func (d *Dataset) RowsFrom(ctx context.Context, split Split, place int64) iter.Seq2[schemas.Row, error] {
	return func(yield func(schemas.Row, error) bool) {
		err := d.withSource(ctx, split, true, func(s *partitioned) error {
			if err := d.seek(ctx, split, s.source, place); err != nil {
				return err
			}
			return d.read(ctx, split, s, func(row schemas.Row) bool { return yield(row, nil) })
		})
		if errors.Is(err, errStopped) {
			return
		}
		if errors.Is(err, errNoRows) {
			err = nil
		}
		// A file that changed may have looked damaged.
		if err = cmp.Or(d.checkUnchanged(ctx, split), err); err != nil {
			yield(schemas.Row{}, err)
		}
	}
}

// A seeker is a source whose records can have places. seek is false if this one's have none.
type seeker interface{ seek(place int64) bool }

func (d *Dataset) seek(ctx context.Context, split Split, s source, place int64) error {
	if place == 0 && split.End == 0 {
		return nil
	}
	// A place means nothing in a file that has changed.
	if err := d.checkUnchanged(ctx, split); err != nil {
		return err
	}
	if split.End > 0 {
		if err := confine(s, split); err != nil || place == 0 {
			return err
		}
	}
	if to, can := s.(seeker); !can || place < 0 || !to.seek(place) {
		return fault.Invalid("it has no row at the place %d", place)
	}
	return nil
}

var errChanged = fault.Invalid("it changed while the run was reading it; run it again once the file is whole")

func (d *Dataset) checkUnchanged(ctx context.Context, split Split) error {
	folder, err := store.At(d.Folder)
	if err != nil {
		return err
	}
	now, err := store.Stat(ctx, folder, split.File)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Invalid("%s: it changed, and is now missing", split.File)
	}
	if err != nil {
		return err
	}
	rewritten := split.Version != "" && now.Version != split.Version
	if now.Size != split.Size || rewritten {
		return fmt.Errorf("%s: %w", split.File, errChanged)
	}
	return nil
}

var errStopped = errors.New("stopped")

func (d *Dataset) read(ctx context.Context, split Split, s *partitioned, use func(schemas.Row) bool) error {
	if json, ok := s.source.(*objects); ok {
		json.expect(slices.DeleteFunc(d.Options.chosen(), func(name string) bool { return len(matching(s.keys, name)) > 0 }))
		json.watchesForLabels = d.Options.LabelColumn == "" && !d.Options.NoLabels
	}
	wanted, err := d.Options.locate(s.columns())
	if err != nil {
		return err
	}
	if err := d.Options.checkFile(s, wanted); err != nil {
		return err
	}
	labels := newLabeller(d, s, wanted[labelCell])
	var index, size int64
	var warned string
	encoding := newEncodingCheck(d.Options.Encoding)
	for r, err := range s.records(wanted) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if r.fault == "" {
			encoding.see(r.cells[textCell])
			if d.Options.Format == "" && strings.HasPrefix(r.cells[textCell], fastTextPrefix) {
				return errLabelInText
			}
		}
		if r.warning != "" && r.warning != warned {
			warned = r.warning
			progress.Warnf(ctx, "%s", warned)
		}
		// A dictionary can repeat one long value in every row.
		for _, cell := range r.cells {
			size += int64(len(cell))
		}
		if expands(split.Size*dictionaryGain, size) {
			return errExpands
		}
		row := d.row(r, index, labels)
		index++
		if labels.failed() && labels.seenEnough() {
			break
		}
		if !labels.failed() && !use(row) {
			return errStopped
		}
	}
	return cmp.Or(labels.err(d), encoding.err(d.Options.Encoding))
}

// checkFile looks at the columns of one file, which the launcher may not have opened.
func (o Options) checkFile(s *partitioned, wanted []int) error {
	// In JSON, one row may have a list where others have a text.
	_, isJSON := s.source.(*objects)
	for _, column := range wanted[:labelCell] {
		if !isJSON && column >= 0 && isList(s.source, s.columns()[column]) {
			return fault.Invalid("its column %q holds lists, and not texts", s.columns()[column])
		}
	}
	if unread := labelCandidates(o.free(s.columns())); len(unread) > 0 && o.LabelColumn == "" && !o.NoLabels {
		return fault.Invalid("it has the column %q, which other files lack; give --label-column %[1]s, or --no-labels", unread[0])
	}
	return nil
}

var errLabelInText = fault.Invalid("a text starts with a fastText label, which the model would read; " +
	"--input-format fasttext takes it out of plain lines, and any other --input-format, such as csv or lines, keeps it")

func (d *Dataset) row(r record, index int64, labels *labeller) schemas.Row {
	row := schemas.Row{Source: schemas.Source{RowIndex: index}, Fault: r.fault, Place: r.place}
	if r.fault != "" {
		return row
	}
	for i, cell := range r.cells {
		if len(cell) > maxRow {
			r.cells[i] = ""
			row.Fault = tooLong
		} else if !utf8.ValidString(cell) {
			r.cells[i] = strings.ToValidUTF8(cell, "\uFFFD")
			row.Fault = notUTF8
		}
	}
	row.Text = r.cells[textCell]
	row.Context = r.cells[contextCell]
	row.Label, row.LabelValue = labels.read(r.cells[labelCell])
	if id := r.cells[idCell]; id != "" {
		row.ID = &id
	}
	for i, cell := range r.cells[keptCells:] {
		if cell == "" {
			continue
		}
		if row.Kept == nil {
			row.Kept = map[string]string{}
		}
		row.Kept[d.Options.Keep[i]] = cell
	}
	return row
}

const (
	tooLong   = "the row is larger than the limit of 1 MiB"
	tooNested = "the row is nested deeper than the limit of 64"
	notUTF8   = "the row is not UTF-8; give the file's --encoding, such as windows-1252"
)

// withSource opens a split for use, and names the file in any error.
func (d *Dataset) withSource(ctx context.Context, split Split, all bool, use func(*partitioned) error) (err error) {
	defer func() {
		// The Parquet and Arrow readers panic on some damaged files.
		if p := recover(); p == errExpands {
			err = errExpands
		} else if p != nil {
			err = damaged(fmt.Errorf("%v", p))
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", split.File, err)
		}
	}()
	folder, err := store.At(d.Folder)
	if err != nil {
		return err
	}
	object, err := folder.Open(ctx, split.File)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return fault.Invalid("%w", err)
	}
	if err != nil {
		return err
	}
	// A store's failure is no fault of the file, whatever the decoder made of it.
	defer func() { err = cmp.Or(object.Close(), err) }()
	if object.Size() != split.Size {
		return errChanged
	}
	return decode(object.SectionReader, split, d.Options, all, func(s source) error {
		if err := checkColumns(len(s.columns())); err != nil {
			return err
		}
		return use(withPartitions(s, split.File))
	})
}
