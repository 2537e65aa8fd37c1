package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// FailedTest is the kind of finding in which some of the user's own cases fail.
var FailedTest = findings.Declare(findings.Kind{Name: "suite", Stakes: "Your suite says that the model must get these right.", IsOfCases: true})

// A TestResult counts the cases of one test that have one capability, or all those of either.
type TestResult struct {
	Capability string `json:"capability"`
	Test       string `json:"test"`
	Cases      int64  `json:"cases"`
	// Failed includes the Known failures. Mended are marked as known, and pass.
	Failed int64 `json:"failures"`
	Known  int64 `json:"known_failures"`
	Mended int64 `json:"known_passes"`

	examples map[*evidence.Test][]schemas.Case
}

func (t *TestResult) add(outcome *evidence.Test, trials *evidence.Counter) {
	n := trials.Where(evidence.Any).N
	t.Cases += n
	switch outcome {
	case failures:
		t.Failed += n
	case knownFailures:
		t.Failed += n
		t.Known += n
	case knownPasses:
		t.Mended += n
	}
	t.examples[outcome] = append(t.examples[outcome], trials.All()...)
}

// resultsBy sums a run's cases under the names that group gives, in the order of those.
func resultsBy(r *Facts, group func(capability, test string) [2]string) []*TestResult {
	all := map[[2]string]*TestResult{}
	for _, outcome := range []*evidence.Test{passes, failures, knownFailures, knownPasses} {
		for _, test := range r.Evidence.Subjects(outcome) {
			for _, key := range r.Evidence.Parts(outcome, test) {
				names := group(key.Part, test)
				if all[names] == nil {
					all[names] = &TestResult{Capability: names[0], Test: names[1], examples: map[*evidence.Test][]schemas.Case{}}
				}
				all[names].add(outcome, r.Evidence.Of(key))
			}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *TestResult) int {
		return cmp.Or(cmp.Compare(a.Capability, b.Capability), cmp.Compare(a.Test, b.Test))
	})
}

// TestResults has one for each capability and test of a suite's run.
func TestResults(r *Facts) []*TestResult {
	return resultsBy(r, func(capability, test string) [2]string { return [2]string{capability, test} })
}

func (t *TestResult) cells() []string {
	return []string{humanize.Comma(t.Cases), humanize.Comma(t.Failed), humanize.Comma(t.Known), fmt.Sprintf("%.1f%%", 100*float64(t.Failed)/float64(t.Cases))}
}

func listTests(r *Facts) []Listing {
	figures := []string{"Cases", "Failed", "Known", "Failure rate"}
	capabilities := Listing{Title: "Capabilities", Columns: slices.Concat([]string{"Capability"}, figures), Names: 1}
	for _, t := range resultsBy(r, func(capability, _ string) [2]string { return [2]string{capability} }) {
		capabilities.Rows = append(capabilities.Rows, Listed{Cells: slices.Concat([]string{cmp.Or(t.Capability, "(none)")}, t.cells())})
	}
	hasCapabilities := len(capabilities.Rows) > 1 || slices.ContainsFunc(TestResults(r), func(t *TestResult) bool { return t.Capability != "" })
	names := func(capability, test string) []string {
		if hasCapabilities {
			return []string{capability, test}
		}
		return []string{test}
	}
	tests := Listing{Title: "Tests", Columns: slices.Concat(names("Capability", "Test"), figures), Names: len(names("", ""))}
	mended := Listing{Title: "Known failures that now pass", Note: "Take their marks off, so that they stay mended.", Columns: []string{"Test", "Cases"}, Names: 1}
	for _, t := range TestResults(r) {
		row := Listed{Cells: slices.Concat(names(t.Capability, t.Test), t.cells()), Caption: t.Test + " fails", Examples: t.examples[failures]}
		row.More = t.Failed - t.Known - int64(len(row.Examples))
		if t.Failed > t.Known {
			row.Mark = "fails"
		}
		tests.Rows = append(tests.Rows, row)
		if shown := t.examples[knownPasses]; t.Mended > 0 {
			mended.Rows = append(mended.Rows, Listed{Cells: []string{t.Test, humanize.Comma(t.Mended)}, Caption: t.Test + " now passes", Examples: shown, More: t.Mended - int64(len(shown))})
		}
	}
	if !hasCapabilities {
		capabilities.Rows = nil
	}
	return []Listing{capabilities, tests, mended}
}

func findFailedTests(s *findings.Sheet, r *Facts) {
	capabilityOf := map[string]string{}
	for _, t := range TestResults(r) {
		capabilityOf[t.Test] = t.Capability
	}
	tests := resultsBy(r, func(_, test string) [2]string { return [2]string{"", test} })
	for _, t := range tests {
		c := addTest(s, t)
		if capability := capabilityOf[t.Test]; capability != "" {
			c.Causes = []string{"capability " + capability}
		}
	}
	s.Tested("Your own %s, in %s.", say.Count(r.Count("cases"), "case"), say.Count(len(tests), "test"))
}

// addTest makes a fault of any failure that is not known. Every case was run, so its share is exact.
func addTest(s *findings.Sheet, t *TestResult) *findings.Candidate {
	unexpected := t.Failed - t.Known
	c := s.Add(FailedTest, t.Test, "", "failures of the test "+say.Quote(t.Test))
	var g findings.Grading
	if unexpected > 0 {
		g.Least = findings.Low
	}
	c.Measure(findings.ExactShare(unexpected, t.Cases), g)
	c.IsNotable = t.Known+t.Mended > 0
	c.Advise("Mend the model, or mark the cases as known in the suite. Until then, this fails and lists them:", findings.Command("check", findings.Here))
	switch {
	case unexpected > 0:
		c.Headline = fmt.Sprintf("The test %s fails %s of its %s", say.Quote(t.Test), humanize.Comma(unexpected), say.Count(t.Cases, "case"))
		c.Examples = t.examples[failures]
	case t.Mended > 0:
		c.Headline = fmt.Sprintf("The test %s now passes %s", say.Quote(t.Test), say.Count(t.Mended, "known failure"))
		c.Examples = t.examples[knownPasses]
		c.Advise("Take their marks off in the suite, so that they stay mended. This lists them:", findings.Command("check", findings.Here))
	default:
		c.Headline = fmt.Sprintf("The test %s has %s", say.Quote(t.Test), say.Count(t.Known, "known failure"))
		c.Examples = t.examples[knownFailures]
		c.Advise(findings.HoldLater())
	}
	c.Examples = c.Examples[:min(len(c.Examples), 3)]
	c.Evidence = fmt.Sprintf("The model gets %s of its %s right, and %s wrong.", humanize.Comma(t.Cases-t.Failed), say.Count(t.Cases, "case"), humanize.Comma(t.Failed))
	if t.Known > 0 {
		c.Evidence += fmt.Sprintf(" The suite marks %s of those as known.", humanize.Comma(t.Known))
	}
	return c
}
