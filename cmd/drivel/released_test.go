package main

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

func TestReleasedFlagsStay(t *testing.T) {
	today := allFlags()
	for _, r := range releases(t) {
		for _, line := range r.promises(t).Flags {
			if !slices.Contains(today, line) {
				t.Errorf("%s is gone, or has another type or default", line)
			}
		}
	}
}

// runFolder is where a command leaves a run, an audit or a sweep. It is empty for other commands.
func (p promise) runFolder() string {
	args := strings.Fields(p.Line)
	makesRuns := slices.Contains([]string{"predict", "rubbish", "sensitivity", "transfer", "audit", "sweep"}, args[0])
	at := slices.Index(args, "--output")
	if !makesRuns || p.Code != 0 || at < 0 {
		return ""
	}
	return args[at+1]
}

func TestReleasedCommandsKeepTheirResults(t *testing.T) {
	t.Parallel()
	for _, r := range releases(t) {
		s := newShell(t, nil)
		r.copyInputs(s)
		fixture.Must(t, os.CopyFS(s.path("released"), os.DirFS(r.path("out"))))
		for _, p := range r.promises(t).Commands {
			fields := fieldsOf(s.exits(p.Code, p.Line).stdout)
			for _, field := range p.Fields {
				if !slices.Contains(fields, field) {
					t.Errorf("drivel %s no longer prints %s", p.Line, field)
				}
			}
			// A fresh run compares with the released one, without --allow-mismatch.
			// A transfer's data is its source's parts, which were recorded smaller than a real run cuts them.
			if folder := p.runFolder(); folder != "" && !strings.HasPrefix(p.Line, "transfer") {
				s.exits(0, "check "+folder+" --min-rows 1 --baseline released/"+path.Base(folder), "rows paired")
			}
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

func TestAReleasedRunsOwnCommandFindsItFinished(t *testing.T) {
	t.Parallel()
	tables := func(files map[string]string) map[string]string {
		runs := map[string]string{}
		for name, content := range files {
			writtenAgain := path.Ext(name) == ".html" || strings.HasPrefix(name, "out/sweep/s")
			if !writtenAgain {
				runs[name] = content
			}
		}
		return runs
	}
	for _, r := range releases(t) {
		s := withStoredRuns(t, r)
		before := tables(s.files("out"))
		for _, p := range r.promises(t).Commands {
			if p.runFolder() != "" {
				s.exits(0, p.Line, "already holds this run")
			}
		}
		after := tables(s.files("out"))
		for name, content := range after {
			// An audit gets the jobs that it lacked.
			_, wasThere := before[name]
			isAdded := !wasThere && strings.HasPrefix(name, "out/audit/") && !strings.Contains(name, "/rubbish/") && !strings.Contains(name, "/sensitivity/")
			if content != before[name] && !isAdded {
				t.Errorf("%s was changed", name)
			}
			delete(before, name)
		}
		if len(before) > 0 || after["out/audit/findings/part-00000.parquet"] == "" || after["out/audit/invariance/manifest.json"] == "" {
			t.Errorf("%d stored files are gone, or the audit did not get its other jobs", len(before))
		}
	}
}

func TestReleasedRunsOpenWholeInEveryCommand(t *testing.T) {
	t.Parallel()
	for _, r := range releases(t) {
		s := withStoredRuns(t, r)
		severalParts := map[string]bool{}
		for _, p := range r.promises(t).Commands {
			folder := p.runFolder()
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
