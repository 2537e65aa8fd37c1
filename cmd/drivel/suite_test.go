package main

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

const ownCases = `text,label,test,capability,known
good film,positive,praise,vocabulary,
a good <b>day</b>,positive,praise,vocabulary,
bad film,negative,blame,vocabulary,
not good,negative,denial,negation,
never good,negative,denial,negation,TRUE
,,,,
`

// failuresIn gives the text of each failure in a JUnit file, by its test.
func (s shell) failuresIn(file string) map[string]string {
	s.t.Helper()
	var junit struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	fixture.Must(s.t, xml.Unmarshal([]byte(s.read(file)), &junit))
	failures := map[string]string{}
	for _, c := range junit.Cases {
		failures[c.Name] = c.Failure
	}
	return failures
}

func TestEveryCaseOfASuiteCounts(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{"cases.csv": ownCases})
	naive := " --model " + newMock(t, byWord("good", 0.9, 0.1)).url
	printed := s.exits(0, "suite cases.csv --output old"+naive, "negation 2 2 1 100.0%", "vocabulary praise 2 0 0 0.0%", "denial fails:", "not good")
	if strings.Contains(printed.stdout+printed.stderr, "too few") {
		t.Errorf("it takes the suite for a sample:\n%s", printed.stdout)
	}
	s.exits(3, "check old --junit old.xml", "MISS denial: 2 of 2 cases failed: 1 known", "1 of 3 checks missed")
	if diff := cmp.Diff(map[string]string{"praise": "", "blame": "", "denial": "row_index 3: “not good” got positive; expected negative"}, s.failuresIn("old.xml")); diff != "" {
		t.Error(diff)
	}
	s.exits(0, "check old --accept suite:denial", "accepted")
	s.exits(0, "check old --baseline old", "1 known and 1 as in the baseline")
	s.exits(3, "check old --baseline old --max failure_rate=30%", "40.00%")

	t.Log("One case breaks as another is mended, and a known one passes.")
	s.exits(0, "suite cases.csv --output new --model "+newMock(t, byWord("good film", 0.9, 0.1)).url, "denial now passes:", "never good")
	s.exits(3, "check new --baseline old --junit new.xml --markdown new.md", "MISS praise: 1 of 2 cases failed: 1 new", "now passes 1 known failure")
	if got := s.failuresIn("new.xml")["praise"]; !strings.Contains(got, "“a good <b>day</b>”") || strings.Contains(s.read("new.md"), "<b>") {
		t.Errorf("JUnit has %q, and the Markdown:\n%s", got, s.read("new.md"))
	}
	if diff := cmp.Diff(map[string]int{"new": 1, "fixed": 1, "remaining": 0, "untested": 0}, s.changedFaults("old", "new")); diff != "" {
		t.Error(diff)
	}
	s.exits(0, "report new --output new.html")
	if page := s.read("new.html"); !strings.Contains(page, "Failure rate") || !strings.Contains(page, "a good &lt;b&gt;day") || strings.Contains(page, "<b>day") {
		t.Error("the report lacks the table or the case, or takes a text for markup")
	}

	t.Log("A mark that was left on excuses no relapse.")
	s.exits(3, "check old --baseline new", "denial: 2 of 2 cases failed: 2 new")

	t.Log("A case that the model cannot answer has failed, and excuses nothing later.")
	s.exits(0, "suite cases.csv --output down --model "+newMock(t, failsOn("not", http.StatusRequestEntityTooLarge)).url, "1 with errors")
	s.exits(3, "check down", "got no answer")
	s.exits(3, "check old --baseline down", "not good")

	t.Log("A new case misses if it fails, wherever it is put, and one that has gone is pointed out.")
	s.write("more.csv", strings.Replace(ownCases, "good film,positive,praise,vocabulary,", "hardly good,negative,denial,negation,", 1))
	s.exits(0, "suite more.csv --output more"+naive)
	s.exits(3, "check more --baseline old", "1 known, 1 as in the baseline and 1 new", "hardly good", "lacks 1 case")
}

func TestASuiteMayHaveAnyColumns(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{
		"hate.csv":   "functionality,test_case,gold,who\nf1,good one ,kind,a\nf2,good too,cruel,b\nf2,so so,neutral,b\n",
		"late.jsonl": numbered(`{"text": "good %d", "label": "positive"}`, 1200) + `{"text": "good", "edited_text": "GOOD", "test": "case", "known": true}`,
		"bare.csv":   "text,label\ngood,positive\nbad,NA\n",
		"unsure.csv": "text,label,known\ngood,positive,fixed\n",
	})
	model := " --model " + newMock(t, byWord("good", 0.9, 0.1)).url
	flags := " --text-column test_case --label-column gold --label-map kind=positive,cruel=negative,neutral=- --keep who" + model
	var printed struct{ Tests []catalog.TestResult }
	s.decode("suite hate.csv --output hate --test-column functionality"+flags, &printed)
	rows := tableOf[schemas.SuiteCase](s, "hate", "cases")
	if got := fmt.Sprint(printed.Tests, *rows[1].Expected, *rows[1].Predicted, rows[1].Kept, rows[2].Passed); got != "[{ f1 1 0 0 0 map[]} { f2 1 1 0 0 map[]}]negativepositivemap[who:b] <nil>" {
		t.Errorf("got %s", got)
	}
	s.exits(3, "check hate", "1 skipped")
	s.exits(0, "suite late.jsonl --output late"+model, "case 1 1 1 100.0%")
	s.exits(0, "check late")
	s.exits(2, "suite hate.csv --output no --test-column function"+flags, `no column "function" for --test-column`)
	s.exits(2, "suite bare.csv --output no"+model, "2nd row", "expects nothing")
	s.exits(2, "suite unsure.csv --output no"+model, `its known is "fixed"`)
	s.exits(2, "suite late.jsonl --output no --sample 10"+model, "every case of a suite counts")
}

func TestASuiteInYAML(t *testing.T) {
	t.Parallel()
	const file = "lists:\r\n  thing: [film, meal]\r\ntests:\r\n  - name: case\r\n    edit: upper\r\n    same_label: true\r\n    cases:\r\n      - good {thing}\r\n      - bad {thing}\r\n"
	s := newShell(t, map[string]string{"s.yaml": "\ufeff" + file, "wrong.yml": strings.Replace(file, "bad {thing}", "bad {thnig}", 1)})
	model := " --model " + newMock(t, byWord("good", 0.9, 0.1)).url
	s.exits(0, "suite s.yaml --output out"+model, "case 4 2 0 50.0%", "GOOD MEAL")
	s.exits(3, "check out", "line 8: “good film” → “GOOD FILM” got negative; expected positive")
	s.exits(2, "suite wrong.yml --output no"+model, "wrong.yml: line 9:", `"thing"`)
	s.write("s.yaml", strings.Replace(file, "meal", "dish", 1))
	s.exits(2, "suite s.yaml --output out"+model, "--overwrite")
}

func TestASuiteJoinsAnAuditAndKeepsACureCured(t *testing.T) {
	s := withOpinions(t)
	const few = " --skip inspect --edits upper --no-templates"
	cased := reader(asItIs, nil)
	s.audit(cased, "before"+few)
	s.exits(0, "report before --output faults.yaml", "3 cases in 1 test")
	s.audit(cased, "tuned --target-label positive --threshold 0.6 --label-column label --sample 200"+few)
	s.exits(0, "report tuned --output tuned.yaml", "drivel suite tuned.yaml --target-label positive --threshold 0.6 --model NEW --output DIR")
	s.exits(2, "report before --output faults.yaml", "is in the way")

	if got := s.audit(cased, "again --suite faults.yaml"+few).faults(); !slices.Contains(got, "high suite:invariance upper") {
		t.Errorf("the faults are %q", got)
	}
	s.exits(0, "report before again", "Do not replace")
	s.exits(3, "check again", "MISS invariance upper: 3 of 3 cases failed")
	s.exits(3, "check again --baseline before", "3 of 3 cases failed")
	if got := s.audit(soundReader, "cured --suite faults.yaml --baseline again"+few); got.Verdict.Status != "clean" {
		t.Errorf("the verdict is %q", got.Verdict.Headline)
	}
	s.exits(0, "check cured --baseline again", "0 of 3 cases failed")
	s.exits(3, "check again --baseline cured", "3 new")
	s.exits(3, "check before --baseline again", "run:without suite")
	if !strings.Contains(s.read("cured/report.html"), "Your own cases") {
		t.Error("the report lacks the suite")
	}

	t.Log("A table needs none of the input's flags.")
	s.write("cases.csv", ownCases)
	if got := s.audit(soundReader, "table --suite cases.csv --sample 100"+few).faults(); !slices.Contains(got, "high suite:denial") {
		t.Errorf("the faults are %q", got)
	}
}
