package gate

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/review"
)

// An Outcome is all that the gate has to say.
type Outcome struct {
	Results []Result
	Changes []review.Changes
	// Warnings are those that the runs raised. They fail nothing.
	Warnings []string
}

// Misses counts the checks that did not pass.
func (o Outcome) Misses() (n int) {
	for _, r := range o.Results {
		if !r.Passed {
			n++
		}
	}
	return n
}

func (o Outcome) verdict() string {
	if n := o.Misses(); n > 0 {
		return fmt.Sprintf("%d of %d checks missed", n, len(o.Results))
	}
	return fmt.Sprintf("All %d checks passed", len(o.Results))
}

// casesToRead are as many of a test's as a person would.
const casesToRead = 10

// listed gives some of its cases, and then the number of any more.
func (r Result) listed(most int) []string {
	shown := slices.Clone(r.Cases[:min(len(r.Cases), most)])
	if more := r.MoreCases + int64(len(r.Cases)-len(shown)); more > 0 {
		return append(shown, fmt.Sprintf("and %d more", more))
	}
	return shown
}

// Print lists results by run.
func (o Outcome) Print(p terminal.Printer) {
	var runs []string
	for _, r := range o.Results {
		if !slices.Contains(runs, r.Run) {
			runs = append(runs, r.Run)
		}
	}
	for _, run := range runs {
		p.Heading(terminal.Clean(run))
		for _, r := range o.Results {
			if r.Run == run {
				p.Verdict(r.Passed, r.Check+": "+r.Detail)
				p.Under(r.listed(casesToRead))
			}
		}
	}
	for _, changes := range o.Changes {
		if changes.Changed > 0 {
			p.Heading("Labels that changed in " + terminal.Clean(changes.Run))
			p.Note("%s", changes)
		}
		for _, row := range changes.Shown() {
			p.Bullet(row.String())
		}
		if len(changes.Shown()) < len(changes.Rows) {
			p.Note("--json lists %d.", len(changes.Rows))
		}
	}
	if len(o.Warnings) > 0 {
		p.Heading("Warnings")
	}
	for _, warning := range o.Warnings {
		p.Indented(warning)
	}
	p.Heading(o.verdict() + ".")
}

// WriteJUnit writes a test case for each check.
func (o Outcome) WriteJUnit(w io.Writer) error {
	type failure struct {
		Message string `xml:"message,attr"`
		Cases   string `xml:",chardata"`
	}
	type testcase struct {
		Class   string   `xml:"classname,attr"`
		Name    string   `xml:"name,attr"`
		Failure *failure `xml:"failure"`
		Output  string   `xml:"system-out"`
	}
	suite := struct {
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Cases    []testcase `xml:"testcase"`
		Warnings string     `xml:"system-err,omitempty"`
	}{Name: "drivel check", Tests: len(o.Results), Failures: o.Misses(), Warnings: strings.Join(o.Warnings, "\n")}
	for _, r := range o.Results {
		c := testcase{Class: r.Run, Name: r.Check, Output: r.Detail}
		if !r.Passed {
			c.Failure = &failure{r.Detail, strings.Join(r.listed(mostListed), "\n")}
		}
		suite.Cases = append(suite.Cases, c)
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   any      `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

var (
	// special is what can start markup, an emoji or a cell in GitHub's Markdown.
	special = regexp.MustCompile("[\\\\`*_|<>\\[\\]&~$!]|:\\b")
	// linking is what starts a mention, a reference or an address. GitHub links those even when they are escaped, but not across a comment.
	linking = regexp.MustCompile(`(?i)[@#]|\bgh-|:/|\bww`)
)

func markdownText(s string) string {
	return linking.ReplaceAllString(special.ReplaceAllString(terminal.Clean(s), `\$0`), "$0<!---->")
}

// WriteMarkdown writes a table for a pull request or a job's summary.
func (o Outcome) WriteMarkdown(w io.Writer) error {
	text := markdownText
	var b strings.Builder
	fmt.Fprintf(&b, "### drivel check: %s\n\n| | Run | Check | Found |\n|---|---|---|---|\n", strings.ToLower(o.verdict()))
	for _, r := range o.Results {
		verdict := "**miss**"
		if r.Passed {
			verdict = "pass"
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", verdict, text(r.Run), text(r.Check), text(r.Detail))
		for _, told := range r.listed(casesToRead) {
			fmt.Fprintf(&b, "| | | | %s |\n", text(told))
		}
	}
	for _, changes := range o.Changes {
		if changes.Changed > 0 {
			fmt.Fprintf(&b, "| changed | %s | | %s |\n", text(changes.Run), text(changes.String()))
		}
		for _, row := range changes.Shown() {
			fmt.Fprintf(&b, "| | | | %s |\n", text(row.String()))
		}
	}
	for _, warning := range o.Warnings {
		fmt.Fprintf(&b, "| warning | | | %s |\n", text(warning))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// IsJUnit reports whether a file starts as WriteJUnit's does.
func IsJUnit(head []byte) bool {
	return bytes.HasPrefix(head, []byte(xml.Header+"<testsuites>\n  <testsuite name=\"drivel check\""))
}

var wholeMarkdown = regexp.MustCompile(`^### drivel check: .*\n\n(\|.*\n)*(\|.*)?$`)

// IsMarkdown reports whether a file is WriteMarkdown's, with nothing added below its table.
func IsMarkdown(head []byte) bool { return wholeMarkdown.Match(head) }
