// Package sheet keeps text from being run by the spreadsheet that opens a CSV file.
package sheet

import "strings"

// Text puts an apostrophe before a cell that would be taken for a formula.
func Text(cell string) string {
	if first := strings.TrimLeft(cell, " "); first != "" && strings.ContainsAny(first[:1], "=+-@\t\r") {
		return "'" + cell
	}
	return cell
}
