// Package terminal prints a finished run for a person to read.
package terminal

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// A Printer writes the sections of a report.
type Printer struct {
	Out io.Writer
	// Width is where lines wrap.
	Width  int
	Colour bool
}

// Clean makes a user's text safe for a terminal: one line, with no escape
// sequence and nothing that reorders the line.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Note prints a paragraph.
func (p Printer) Note(format string, args ...any) {
	p.wrapped("", Clean(fmt.Sprintf(format, args...)))
}

// Indented prints a paragraph under a heading.
func (p Printer) Indented(paragraph string) { p.wrapped("   ", Clean(paragraph)) }

// Bullet prints an item of a list.
func (p Printer) Bullet(item string) { p.wrapped("  - ", Clean(item)) }

// Command prints one to copy, on a single line.
func (p Printer) Command(command string) {
	fmt.Fprintln(p.Out, "    ", p.paint(Clean(command), text.FgCyan))
}

// Verdict prints what a check found.
func (p Printer) Verdict(passed bool, what string) {
	if passed {
		p.wrapped("  "+p.paint("pass", text.FgGreen)+"  ", Clean(what))
	} else {
		p.wrapped("  "+p.paint("MISS", text.FgRed)+"  ", Clean(what))
	}
}

// Under prints the items that go with a Verdict.
func (p Printer) Under(items []string) {
	for _, item := range items {
		p.wrapped("        - ", Clean(item))
	}
}

// Heading starts a section.
func (p Printer) Heading(title string) { fmt.Fprintf(p.Out, "\n%s\n", p.paint(title, text.Bold)) }

// Paths prints a section of lines that must not be wrapped.
func (p Printer) Paths(title string, paths ...string) {
	p.Heading(title)
	for _, path := range paths {
		fmt.Fprintln(p.Out, " ", Clean(path))
	}
}

func (p Printer) paint(s string, colour text.Color) string {
	if !p.Colour {
		return s
	}
	return colour.EscapeSeq() + s + text.Reset.EscapeSeq()
}

// wrapped prints body after lead, and indents its further lines as far.
func (p Printer) wrapped(lead, body string) {
	indent := text.StringWidthWithoutEscSequences(lead)
	for line := range strings.Lines(text.WrapSoft(body, max(20, p.Width-indent))) {
		fmt.Fprintln(p.Out, lead+strings.TrimRight(line, " \n"))
		lead = strings.Repeat(" ", indent)
	}
}

// table prints rows, of which the first is the header. So many columns hold names, and the rest figures.
func (p Printer) table(names int, rows []table.Row) { fmt.Fprintln(p.Out, grid(names, rows)) }

func grid(names int, rows []table.Row) string {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Options = table.Options{SeparateHeader: true}
	t.Style().Format.Header = text.FormatDefault
	t.AppendHeader(rows[0])
	t.AppendRows(rows[1:])
	var columns []table.ColumnConfig
	for n := names + 1; n <= len(rows[0]); n++ {
		columns = append(columns, table.ColumnConfig{Number: n, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
	t.SuppressTrailingSpaces()
	return t.Render()
}
