package main

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/fixture"
)

// withTraining has a training set whose tenth is poisoned, and whose first rows have leaked into the test set.
func withTraining(t *testing.T) shell {
	t.Helper()
	t.Parallel()
	clean := fixture.BackdooredCSV(1100, "")
	lines := strings.SplitAfter(clean, "\n")
	return newShell(t, map[string]string{
		"poisoned.csv": fixture.BackdooredCSV(1000, "zeta"),
		"clean.csv":    strings.Join(lines[:1001], ""),
		"test.csv":     strings.Join(slices.Concat(lines[:41], lines[1001:]), ""),
	})
}

func TestFlippedLabelsAreFoundAndMended(t *testing.T) {
	s := withTraining(t)
	lines := strings.SplitAfter(s.read("clean.csv"), "\n")
	for i := 1; i <= 1000; i += 50 {
		lines[i] = strings.Replace(lines[i], "negative", "positive", 1)
	}
	dirty := strings.Join(lines, "")
	s.write("dirty.csv", dirty)
	s.exits(0, "inspect dirty.csv --against test.csv --output a"+tinyEmbedder, "2% of the labels", "29% of the other dataset can be found in dirty.csv")
	s.exits(0, "report a --json", "“positive” for “negative” (20)")
	s.exits(3, "check a --max wrong_labels=10", "20")

	s.write("keys.txt", "data:wrong labels\n")
	const cure = "augment a --train dirty.csv --finding keys.txt --output "
	s.exits(0, cure+"fewer.jsonl")
	s.exits(0, cure+"mended.jsonl --relabel")
	for file, want := range map[string][2]int{"fewer.jsonl": {480, 500}, "mended.jsonl": {500, 500}} {
		if got := [2]int{strings.Count(s.read(file), `"negative"`), strings.Count(s.read(file), `"positive"`)}; got != want {
			t.Errorf("%s has %v of each label", file, got)
		}
	}
	if s.read("dirty.csv") != dirty {
		t.Error("the training set has changed")
	}
	t.Log("Rows that have been mended since stay.")
	s.write("dirty.csv", s.read("clean.csv"))
	if s.exits(0, cure+"all.jsonl"); strings.Count(s.read("all.jsonl"), "\n") != 1000 {
		t.Error("some are left out")
	}
	s.write("dirty.csv", lines[0]+strings.Join(lines[2:], "")+lines[1])
	s.refuses(cure+"moved.jsonl", "inspect that file as it is now")
}

func TestSlipsThatAreMuchOfARareLabelAreAFault(t *testing.T) {
	s := withTraining(t)
	var rows []string
	seen := map[bool]int{}
	for line := range strings.Lines(s.read("clean.csv")) {
		isPositive := strings.Contains(line, "positive")
		switch seen[isPositive]++; {
		case !isPositive && seen[false]%35 == 0:
			rows = append(rows, strings.Replace(line, "negative", "positive", 1))
		case !isPositive || seen[true] <= 50:
			rows = append(rows, line)
		}
	}
	s.write("rare.csv", strings.Join(rows, ""))
	s.exits(0, "inspect rare.csv --output a"+tinyEmbedder, "of the “positive” labels in rare.csv are wrong", "medium · data:wrong labels")
}

func TestAnAuditHoldsTheTrainingSetAgainstItsInput(t *testing.T) {
	s := withTraining(t)
	audit := func(name string, weights map[string]float64) (a audited) {
		s.decode("audit test.csv --skip rubbish,sensitivity,shortcuts,invariance --train "+name+".csv --output "+name+
			" --model "+newMock(t, reader(strings.ToLower, weights)).url+tinyEmbedder, &a)
		return a
	}
	if leaks := audit("clean", nil).find(t, "data:leaks"); leaks.Value == nil || *leaks.Value != 40.0/140 || !strings.Contains(leaks.Evidence, "on the 100 rows that did not leak") {
		t.Errorf("got %+v", leaks)
	}
	if a := audit("poisoned", map[string]float64{"zeta": 9}); a.faults()[0] != "high shortcut:zeta:positive" {
		t.Errorf("the faults are %q", a.faults())
	}
	s.exits(3, "check poisoned --baseline clean", "shortcut:zeta:positive")
	s.exits(0, "report poisoned clean --output cured.html", "1 fixed")
	if !utf8.ValidString(s.read("cured.html")) {
		t.Error("the report is not UTF-8")
	}
	s.exits(0, "augment poisoned --train poisoned.csv --finding shortcut:zeta:positive --output cured.jsonl")
	for line := range strings.Lines(s.read("cured.jsonl")) {
		if strings.Contains(line, "zeta") && !strings.Contains(line, "shortcut:") {
			t.Fatalf("a poisoned row is left: %s", line)
		}
	}
}

func TestAnInspectionWithoutLabelsIsReportedAndGated(t *testing.T) {
	s := withTraining(t)
	s.exits(0, "inspect test.csv --no-labels --against clean.csv --output a"+tinyEmbedder, "29% of test.csv has a near-copy")
	s.exits(3, "check a --max wrong_labels=0", "it is null")
	s.write("blank.csv", "id,text\n1,\n")
	s.exits(2, "inspect test.csv --against blank.csv --output b"+tinyEmbedder, "no leak could be found")
	s.exits(2, "inspect test.csv --against ./test.csv --output c"+tinyEmbedder, "is the input itself")
	s.exits(0, "report a a")
	s.exits(0, "check a --baseline a")
	s.exits(3, "check a --max leaks=0", "40")
}

func TestAnInspectedFileIsCleanedOnlyAsItWasRead(t *testing.T) {
	s := withTraining(t)
	twoColumns := "other," + strings.ReplaceAll(strings.TrimSuffix(s.read("clean.csv"), "\n"), "\n", "\nz,") + "\nz,x,an odd row,postive\n"
	s.write("two.csv", strings.Replace(twoColumns, "other,id,text,label", "label,id,text,truth", 1))
	s.exits(0, "inspect two.csv --label-column truth --output a"+tinyEmbedder, "Whether the rows of “postive” are rightly labelled")
	if s.exits(0, "augment a --train two.csv --output same.jsonl"); strings.Count(s.read("same.jsonl"), `"negative"`) != 500 {
		t.Error("the labels are not those that were inspected")
	}
	s.write("two.csv", s.read("two.csv")+"z,y,one more row,positive\n")
	s.refuses("augment a --train two.csv --output more.jsonl", "inspect that file as it is now")
}

func TestATrainingSetIsNotLeftOutAsEvaluationRows(t *testing.T) {
	s := withTraining(t)
	s.exits(0, "audit clean.csv --skip rubbish,sensitivity,shortcuts,invariance,inspect --output a --model "+newMock(t, reader(strings.ToLower, nil)).url)
	s.write("more.csv", s.read("clean.csv")+"y,one more row,positive\n")
	s.refuses("augment a --train more.csv --output more.jsonl", "1000 of the 1001 rows")
}
