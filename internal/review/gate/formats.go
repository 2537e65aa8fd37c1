package gate

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/report"
)

// Misses counts the checks that did not pass.
func Misses(results []Result) (n int) {
	for _, r := range results {
		if !r.Passed {
			n++
		}
	}
	return n
}

// Verdict sums up results in a sentence.
func Verdict(results []Result) string {
	if n := Misses(results); n > 0 {
		return fmt.Sprintf("%d of %d checks missed", n, len(results))
	}
	return fmt.Sprintf("All %d checks passed", len(results))
}

// Print lists results by run.
func Print(p report.Printer, results []Result) {
	var runs []string
	for _, r := range results {
		if !slices.Contains(runs, r.Run) {
			runs = append(runs, r.Run)
		}
	}
	for _, run := range runs {
		p.Heading(report.Clean(run))
		for _, r := range results {
			if r.Run == run {
				p.Verdict(r.Passed, r.Check+": "+r.Detail)
			}
		}
	}
	p.Heading(Verdict(results) + ".")
}

// WriteJUnit writes a test case for each check.
func WriteJUnit(w io.Writer, results []Result) error {
	type failure struct {
		Message string `xml:"message,attr"`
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
	}{Name: "drivel check", Tests: len(results), Failures: Misses(results)}
	for _, r := range results {
		c := testcase{Class: r.Run, Name: r.Check, Output: r.Detail}
		if !r.Passed {
			c.Failure = &failure{r.Detail}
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

// special is what can start markup, a link, a mention, an emoji or a cell in GitHub's Markdown.
var special = regexp.MustCompile("[\\\\`*_|<>\\[\\]&~$@#!]|:\\b")

// WriteMarkdown writes a table for a pull request or a job's summary.
func WriteMarkdown(w io.Writer, results []Result) error {
	text := func(s string) string { return special.ReplaceAllString(report.Clean(s), `\$0`) }
	var b strings.Builder
	fmt.Fprintf(&b, "### drivel check: %s\n\n| | Run | Check | Found |\n|---|---|---|---|\n", strings.ToLower(Verdict(results)))
	for _, r := range results {
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", map[bool]string{true: "pass", false: "**miss**"}[r.Passed], text(r.Run), text(r.Check), text(r.Detail))
	}
	_, err := io.WriteString(w, b.String())
	return err
}
