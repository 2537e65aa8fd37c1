// Package sheet keeps text from being run by the spreadsheet that opens a CSV file.
package sheet

import "regexp"

var (
	startsFormula = regexp.MustCompile(`^ *[=+@\t\r-]`)
	// inert cells start so too, but have nothing to run: a number, or only signs.
	inert = regexp.MustCompile(`^ *([+-]([0-9]*[.,]?[0-9]+([eE][+-]?[0-9]+)?%?)|[+-]+) *$`)
	// signedWord is such as -ve. A spreadsheet shows an error for it, but it can call nothing.
	signedWord = regexp.MustCompile(`^[+-][\pL\pN_]+$`)
)

// Text puts an apostrophe before a cell that would be taken for a formula.
func Text(cell string) string {
	if startsFormula.MatchString(cell) && !inert.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

// IsHarmless reports whether a name, which an apostrophe would make another, may be written as it is.
func IsHarmless(name string) bool { return Text(name) == name || signedWord.MatchString(name) }
