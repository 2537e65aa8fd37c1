package dataset

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"
)

// Two kinds of cell look filled in Excel, and are stored empty. Asking about them loads a
// whole sheet, so that is done only for a workbook whose XML shows that it has some.
type hollowCells struct {
	// merged cells span several rows, and formulas were saved by a program that does not calculate them.
	merged, formulas bool
	// merges are by column, from 0, and in the order of their rows.
	merges map[int][]merge
}

var (
	mergedRange  = regexp.MustCompile(`mergeCell ref="[A-Z]+(\d+):[A-Z]+(\d+)"`)
	emptyFormula = regexp.MustCompile(`</(\w+:)?f>\s*(<(\w+:)?v\s*/>|<(\w+:)?v></(\w+:)?v>)?\s*</(\w+:)?c>`)
)

func (s *worksheet) hollowCells() (found hollowCells, err error) {
	for _, file := range s.archive.File {
		if path.Base(path.Dir(file.Name)) == "worksheets" {
			if err := found.scan(file); err != nil {
				return found, damaged(err)
			}
		}
	}
	if found.merged {
		found.merges, err = s.merges()
	}
	return found, err
}

func (h *hollowCells) scan(file *zip.File) error {
	const window, overlap = 1 << 20, 256
	contents, err := file.Open()
	if err != nil {
		return err
	}
	defer contents.Close()
	r := bufio.NewReaderSize(contents, window)
	for {
		xml, err := r.Peek(window)
		for _, rows := range mergedRange.FindAllSubmatch(xml, -1) {
			h.merged = h.merged || !bytes.Equal(rows[1], rows[2])
		}
		h.formulas = h.formulas || emptyFormula.Match(xml)
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		_, _ = r.Discard(window - overlap) // it has just been peeked
	}
}

// A merge is a range of rows in one column, which all show the value of the first.
type merge struct {
	first, last int
	value       string
}

func (s *worksheet) merges() (map[int][]merge, error) {
	ranges, err := s.book.GetMergeCells(s.name)
	if err != nil {
		return nil, damaged(err)
	}
	all := map[int][]merge{}
	for _, r := range ranges {
		column, first, err1 := excelize.CellNameToCoordinates(r.GetStartAxis())
		_, last, err2 := excelize.CellNameToCoordinates(r.GetEndAxis())
		if err := cmp.Or(err1, err2); err != nil {
			return nil, damaged(err)
		}
		if first > s.line {
			all[column-1] = append(all[column-1], merge{first, last, r.GetCellValue()})
		}
	}
	for _, merges := range all {
		slices.SortFunc(merges, func(a, b merge) int { return a.first - b.first })
	}
	return all, nil
}

// fill gives a record's empty cells what Excel shows in them, or else a warning.
func (s *worksheet) fill(r *record, row int, wanted []int, hollow hollowCells) {
	for i, column := range wanted {
		if column < 0 || r.cells[i] != "" {
			continue
		}
		ranges := hollow.merges[column]
		at, _ := slices.BinarySearchFunc(ranges, row, func(m merge, row int) int { return m.last - row })
		if at < len(ranges) && ranges[at].first <= row {
			r.cells[i] = ranges[at].value
		} else if hollow.formulas && s.hasFormula(column, row) {
			r.warning = fmt.Sprintf("Some formulas in the sheet %q have no saved value, and are read as empty. If they should have one, open and save it in a spreadsheet.", s.name)
		}
	}
}

func (s *worksheet) hasFormula(column, row int) bool {
	cell, _ := excelize.CoordinatesToCellName(column+1, row) // a cell that cannot be named has no formula
	formula, _ := s.book.GetCellFormula(s.name, cell)
	return formula != ""
}
