// Package suite reads a user's own cases, and judges a classifier's answers to them.
// Its three kinds of test are those of CheckList (Ribeiro et al., ACL 2020).
package suite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// MostTests bounds those of a suite, since each is a finding and a check.
const MostTests = 1000

// A Case is a text, any edit of it, and what the model must make of them.
type Case struct {
	Test, Capability      string
	Context, Text, Edited string
	// Check is one of those in package schemas, or empty for a row that is no case. Label is the one that it names.
	Check, Label string
	// Tolerance is how far a probability may move the wrong way.
	Tolerance float64
	IsKnown   bool
	// Line is 0 for a table's row.
	Line int
}

// A case travels as a row, with these among its kept cells. A table may have the first four as columns.
const (
	testCell       = "test"
	capabilityCell = "capability"
	editedCell     = "edited_text"
	knownCell      = "known"

	checkCell     = "\x00check"
	toleranceCell = "\x00tolerance"
	lineCell      = "\x00line"
)

// A Layout says which of a row's kept cells are what. The zero one has the usual names.
type Layout struct {
	TestColumn       string `json:"test_column,omitempty"`
	CapabilityColumn string `json:"capability_column,omitempty"`
	// Keep are the cells to pass on.
	Keep []string `json:"keep_columns,omitempty"`
}

// Columns gives those that a table must have beside its texts, and those that it may.
func (l Layout) Columns() (needed, usual []string) {
	needed = slices.Clone(l.Keep)
	usual = []string{editedCell, knownCell}
	for _, column := range [][2]string{{l.TestColumn, testCell}, {l.CapabilityColumn, capabilityCell}} {
		if named := column[0]; named == "" {
			usual = append(usual, column[1])
		} else if !slices.Contains(needed, named) {
			needed = append(needed, named)
		}
	}
	return needed, usual
}

// Row is the case as it travels.
func (c Case) Row(index int) schemas.Row {
	kept := map[string]string{
		testCell: c.Test, capabilityCell: c.Capability, editedCell: c.Edited, knownCell: strconv.FormatBool(c.IsKnown),
		checkCell: c.Check, toleranceCell: strconv.FormatFloat(c.Tolerance, 'g', -1, 64), lineCell: strconv.Itoa(c.Line),
	}
	return schemas.Row{Source: schemas.Source{RowIndex: int64(index), Kept: kept}, Context: c.Context, Text: c.Text, Label: c.Label}
}

// CaseOf undoes Row, or reads a row of a table.
func (l Layout) CaseOf(row schemas.Row) Case {
	cell := func(name string) string { return strings.TrimSpace(row.Kept[name]) }
	c := Case{
		Capability: cell(cmp.Or(l.CapabilityColumn, capabilityCell)), IsKnown: marks[strings.ToLower(cell(knownCell))],
		Context: row.Context, Text: row.Text, Label: row.Label, Check: cell(checkCell),
	}
	c.Test = cmp.Or(cell(cmp.Or(l.TestColumn, testCell)), c.Capability, "cases")
	c.Tolerance, _ = strconv.ParseFloat(cell(toleranceCell), 64) // a table has neither
	c.Line, _ = strconv.Atoi(cell(lineCell))
	if cell(editedCell) != "" {
		c.Edited = row.Kept[editedCell]
	}
	switch {
	case c.Check != "":
	case c.Label != "":
		c.Check = schemas.CheckLabel
	case c.Edited != "":
		c.Check = schemas.CheckSameLabel
	}
	return c
}

// marks are the cells that say whether a failure is known.
var marks = map[string]bool{
	"true": true, "t": true, "yes": true, "y": true, "x": true, "1": true, "1.0": true,
	"false": false, "f": false, "no": false, "n": false, "": false, "0": false, "0.0": false, "na": false, "nan": false, "null": false,
}

// CheckRow finds the mistake in a row of a table, as the dataset's reader gives it. A blank row has none, and nor has one whose label the user has mapped to none.
func (l Layout) CheckRow(row schemas.Row, labelMap map[string]string) error {
	c := l.CaseOf(row)
	hasText := strings.TrimSpace(c.Text) != ""
	_, isClear := marks[strings.ToLower(strings.TrimSpace(row.Kept[knownCell]))]
	isMapped := func(from string) bool { return labels.Canonical(from) == labels.Canonical(row.LabelValue) }
	switch {
	case row.Fault != "":
		return errors.New(row.Fault)
	case !isClear:
		return fmt.Errorf("its known is %.60q; write true or false, or leave it empty", row.Kept[knownCell])
	case !hasText && c.Check != "":
		return errors.New("it has no text")
	case hasText && c.Check == "" && !slices.ContainsFunc(slices.Collect(maps.Keys(labelMap)), isMapped):
		return errors.New("it expects nothing; give it a label, or an edited_text that must get the same label as its text")
	}
	return nil
}

// unjudged is a case's row of the table, before the model has answered.
func (l Layout) unjudged(row schemas.Row, c Case) schemas.SuiteCase {
	source := row.Source
	source.Kept = maps.Clone(row.Kept)
	maps.DeleteFunc(source.Kept, func(name, _ string) bool { return !slices.Contains(l.Keep, name) })
	if len(source.Kept) == 0 {
		source.Kept = nil
	}
	return schemas.SuiteCase{
		Test: c.Test, Capability: optional.OrNull(c.Capability), Line: optional.OrNull(int64(c.Line)), Check: c.Check, Known: c.IsKnown,
		Example:    schemas.Example{Source: source, Status: schemas.StatusOK, Text: &c.Text, Context: optional.OrNull(c.Context), Label: optional.OrNull(c.Label)},
		EditedText: optional.OrNull(c.Edited),
	}
}
