package main

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

func TestTheManualsFlagsStay(t *testing.T) {
	today := allFlags()
	for _, line := range lastRelease().promises(t).Flags {
		if !slices.Contains(today, line) {
			t.Errorf("%s is gone, or has another type", line)
		}
	}
}

// runFolder is where a command left a run, an audit or a sweep. It is empty for other commands.
func (r snapshot) runFolder(line string) string {
	args := strings.Fields(line)
	at := slices.Index(args, "--output")
	if at < 0 || !slices.Contains(args, "--json") {
		return ""
	}
	if info, err := os.Stat(r.path(args[at+1])); err != nil || !info.IsDir() {
		return ""
	}
	return args[at+1]
}

func TestTheManualsCommandsKeepTheirResults(t *testing.T) {
	t.Parallel()
	r, s := lastRelease(), newShell(t, nil)
	r.copyInputs(s)
	fixture.Must(t, os.CopyFS(s.path("released"), os.DirFS(r.path("out"))))
	for _, p := range r.promises(t).Commands {
		fields := fieldsOf(s.exits(p.Code, p.Line).stdout)
		for _, field := range p.Fields {
			if !slices.Contains(fields, field) {
				t.Errorf("drivel %s no longer prints %s", p.Line, field)
			}
		}
		// The released run serves as a baseline, without --allow-mismatch.
		// A transfer's data is its source's parts, which were recorded smaller than a real run cuts them.
		if folder := r.runFolder(p.Line); folder != "" && !strings.HasPrefix(p.Line, "transfer") {
			s.exits(0, "check "+folder+" --min-rows 1 --baseline released/"+path.Base(folder), "new or clearly worse")
		}
	}
}

// withStoredRuns is the folder in which a release ran its commands.
func withStoredRuns(t *testing.T, r snapshot) shell {
	t.Helper()
	s := newShell(t, nil)
	r.copyInputs(s)
	fixture.Must(t, os.CopyFS(s.path("out"), os.DirFS(r.path("out"))))
	return s
}

func TestAnOldCommandLeavesItsOldFolderWhole(t *testing.T) {
	t.Parallel()
	for _, r := range releases(t) {
		s := withStoredRuns(t, r)
		before := s.files("out")
		for _, line := range r.commands(t) {
			if r.runFolder(line) == "" {
				continue
			}
			if got := s.run(line); got.code != 0 && got.code != exitUsage {
				t.Errorf("drivel %s exits %d:\n%s", line, got.code, got.stderr)
			}
		}
		after := s.files("out")
		for name, content := range before {
			// These are made from the runs again each time.
			isDerived := path.Ext(name) == ".html" || strings.HasPrefix(name, "out/sweep/s")
			if after[name] != content && (!isDerived || after[name] == "") {
				t.Errorf("%s was changed", r.path(name))
			}
		}
		if len(after) != len(before) {
			t.Errorf("%s has %d files, and had %d", r, len(after), len(before))
		}
	}
}

func TestReleasedRunsOpenWholeInEveryCommand(t *testing.T) {
	t.Parallel()
	for _, r := range releases(t) {
		s := withStoredRuns(t, r)
		severalParts := map[string]bool{}
		for _, line := range r.commands(t) {
			folder := r.runFolder(line)
			if folder == "" {
				continue
			}
			s.exits(0, "report "+folder+" --output page.html")
			runs, _, err := results.Find(t.Context(), s.path(folder))
			fixture.Must(t, err)
			for _, run := range runs {
				for _, table := range run.Tables {
					severalParts[run.OutputFormat] = severalParts[run.OutputFormat] || len(table.Parts) > 1
				}
				opensWhole(s, run)
			}
		}
		if !severalParts["parquet"] || !severalParts["arrow"] {
			t.Errorf("only these formats have a table of several parts: %v", severalParts)
		}
	}
}

// opensWhole holds what each command reads of a run to the counts that were stored with it.
func opensWhole(s shell, run *review.Run) {
	t := s.t
	switch run.Command {
	case "sensitivity":
		var drift review.Drift
		s.decode("drift "+run.Location+" --baseline "+run.Location, &drift)
		words := 0
		for _, n := range drift.Words {
			words += n
		}
		if int64(words) != run.Count("words_tried") {
			t.Errorf("drift reads %d words of %s, which tried %d", words, run.Location, run.Count("words_tried"))
		}
		gateReads(s, run, "flip_rate")
	case "rubbish":
		var transfer struct{ Summary []schemas.Metric }
		s.decode("transfer "+run.Location+" --model models/distilbert --output transferred --overwrite", &transfer)
		if got := int64(*transfer.Summary[0].Value); got != run.Count("rows_ok") {
			t.Errorf("transfer reads %d texts of %s, which has %d", got, run.Location, run.Count("rows_ok"))
		}
		train := "in/parts"
		if len(run.Inputs) == 1 {
			train = "in/" + run.Inputs[0].Name
		}
		got := s.exits(0, "augment "+run.Location+" --train "+train+" --count 5 --output more.jsonl --overwrite", "5 rubbish rows")
		if strings.Contains(got.stderr, "not a run on the training set") {
			t.Errorf("augment does not find the rows of %s in its input", run.Location)
		}
		gateReads(s, run, "rubbish_auroc")
	case "predict":
		gateReads(s, run, "accuracy")
	case "invariance":
		gateReads(s, run, "everyday_flip_rate")
	case "shortcuts":
		facts, err := run.Facts(t.Context())
		fixture.Must(t, err)
		flags := slices.DeleteFunc(catalog.Finalists(facts), func(f catalog.Finalist) bool { return !f.Flagged })
		if len(flags) == 0 || int64(len(flags)) != run.Count("flags") {
			t.Errorf("%s has %d flags, and counts %d", run.Location, len(flags), run.Count("flags"))
		}
		s.exits(exitMissed, "check "+run.Location+" --fail-on low", "shortcut:zeta:positive")
	case "transfer":
		s.exits(0, "check "+run.Location+" --baseline "+run.Location, "transfer_rate of", fmt.Sprint(run.SelectedRows, " rows paired"))
	}
}

// gateReads checks that the gate, which counts a metric again from the rows, comes to the stored one.
func gateReads(s shell, run *review.Run, metric string) {
	var gate struct {
		Checks []struct {
			Check    string
			Baseline float64
		}
	}
	s.decode("check "+run.Location+" --min-rows 1 --baseline "+run.Location+" --compare "+metric, &gate)
	got := gate.Checks[len(gate.Checks)-1]
	want := *run.Metric(metric, "").Value
	if fmt.Sprintf("%.9f", got.Baseline) != fmt.Sprintf("%.9f", want) || !strings.HasPrefix(got.Check, metric) {
		s.t.Errorf("the gate finds %+v in %s, whose summary has %v", got, run.Location, want)
	}
}

func TestAReleasedAuditKeepsItsStoredFindings(t *testing.T) {
	t.Parallel()
	s := withStoredRuns(t, lastRelease())
	var first, next audited
	s.decode("report out/audit", &first)
	s.decode("report out/audit-next", &next)
	if f := first.find(t, "shortcut:zeta:positive"); len(first.Findings) != 8 || f.Kind != "shortcut" || first.Verdict.Headline != "6 faults: 6 high." {
		t.Errorf("got %q and %+v", first.faults(), first.Verdict)
	}
	if f := next.find(t, "invariance:upper"); optional.Value(f.Status) != "fixed" {
		t.Errorf("got %+v", f)
	}
}
