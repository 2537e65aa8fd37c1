package dataset

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/drivel-go/drivel/internal/fault"
)

// A worksheet is one sheet of an Excel workbook.
type worksheet struct {
	book    *excelize.File
	name    string
	archive *zip.Reader
	heading
}

func decodeWorkbook(file *io.SectionReader, o Options, use func(source) error) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return damaged(err)
	}
	if err := checkWorkbook(file, archive); err != nil {
		return err
	}
	book, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: maxWorkbook, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil {
		return damaged(err)
	}
	defer book.Close()
	names := book.GetSheetList()
	if found := matching(names, o.Sheet); len(found) > 0 {
		names = names[found[0]:][:1]
	} else if o.Sheet != "" {
		return fault.Invalid("it has no sheet %q for --sheet; its sheets are %s", o.Sheet, quoteSome(names))
	}
	if o.Sheet == "" {
		names = slices.DeleteFunc(names, func(name string) bool {
			visible, _ := book.GetSheetVisible(name) // the name is the book's own
			return !visible
		})
	}
	var filled, named []*worksheet
	for _, name := range names {
		s := &worksheet{book: book, name: name, archive: archive}
		s.heading = findHeading(s.rows(&err), o)
		if err != nil {
			return err
		}
		if s.width > 0 {
			filled = append(filled, s)
		}
		if s.named {
			named = append(named, s)
		}
	}
	switch {
	case len(filled) == 0:
		return errNoRows
	case len(filled) == 1:
		return use(filled[0])
	case len(named) == 1:
		return use(named[0])
	}
	return fault.Invalid("more than one of its sheets has rows; choose among %s with --sheet", quoteSome(names))
}

func checkWorkbook(file *io.SectionReader, archive *zip.Reader) error {
	var size uint64
	for _, f := range archive.File {
		size += min(f.UncompressedSize64, maxWorkbook+1)
	}
	switch {
	case !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(strings.ToLower(f.Name), "workbook.xml") }):
		return fault.Invalid("it is a zip archive, but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
	case size > maxWorkbook:
		return fault.Invalid("it unpacks to over %d MiB, which is the limit for a workbook; save it as CSV", maxWorkbook>>20)
	case expands(4*file.Size(), 4*int64(size)): // a cell is held several times over, so the free size is a quarter
		return errExpands
	}
	return nil
}

// rows yields those that are not blank, by their numbers.
func (s *worksheet) rows(failure *error) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		shown, err1 := s.book.Rows(s.name)
		stored, err2 := s.book.Rows(s.name)
		if err := cmp.Or(err1, err2); err != nil {
			*failure = damaged(err)
			return
		}
		defer shown.Close()
		defer stored.Close()
		for number := 1; shown.Next() && stored.Next(); number++ {
			cells, err1 := shown.Columns()
			exact, err2 := stored.Columns(excelize.Options{RawCellValue: true})
			if err := cmp.Or(err1, err2, checkColumns(len(cells))); err != nil {
				*failure = damaged(err)
				return
			}
			// Dates and booleans are taken as they are shown. Numbers are not, since Excel rounds a long id to 1.2E+15; 007 stays.
			for i := range min(len(cells), len(exact)) {
				if _, err := strconv.ParseFloat(strings.ReplaceAll(cells[i], ",", ""), 64); err == nil && strings.TrimLeft(cells[i], "0") != exact[i] {
					cells[i] = exact[i]
				}
			}
			if filledCells(cells) > 0 && !yield(number, cells) {
				return
			}
		}
		if err := shown.Error(); err != nil {
			*failure = damaged(err)
		}
	}
}

var excelError = regexp.MustCompile(`^#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!)$`)

func (s *worksheet) records(wanted []int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		hollow, err := s.hollowCells()
		if err != nil {
			yield(record{}, err)
			return
		}
		for number, cells := range s.rows(&err) {
			r := pickCells(cells, wanted)
			s.fill(&r, number, wanted, hollow)
			if i := slices.IndexFunc(r.cells, excelError.MatchString); i >= 0 && i <= contextCell {
				r = record{fault: fmt.Sprintf("row %d of the sheet has the error %s", number, r.cells[i])}
			}
			if number > s.line && !yield(r, nil) {
				return
			}
		}
		if err != nil {
			yield(record{}, err)
		}
	}
}
