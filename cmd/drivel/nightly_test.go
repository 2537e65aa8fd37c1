package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/drivel-go/drivel/internal/fixture"
)

func TestTheNightlyScriptLoadsATableThatHasGainedAColumn(t *testing.T) {
	path := os.Getenv("PATH") + string(filepath.ListSeparator) + filepath.Dir(os.Getenv("PYTHON"))
	t.Setenv("PATH", path)
	if _, err := exec.LookPath("duckdb"); err != nil {
		fixture.Lacks(t, "the command duckdb, on the path or beside $PYTHON")
	}
	t.Chdir(t.TempDir())
	t.Setenv("SAMPLE", "24")
	t.Setenv("BUDGET", "3000")
	t.Setenv("EMBEDDER", fixture.Model("bert"))
	t.Setenv("MLM", fixture.Model("distilbert-mlm"))
	run := func(name string, args ...string) string {
		t.Helper()
		out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	night := func(date, warehouse string) {
		t.Setenv("NIGHT", date)
		run(fixture.Path("deploy/nightly.sh"), fixture.Path("examples/reviews.csv"), fixture.Model("distilbert"), "runs", warehouse, "--no-labels")
	}
	night("2030-01-01", "db.duckdb")
	run("duckdb", "db.duckdb", "ALTER TABLE predictions DROP COLUMN confidence")
	night("2030-01-02", "db.duckdb")
	night("2030-01-02", "db.duckdb")
	const query = "SELECT count(*), count(confidence), count(DISTINCT tags['night']) FROM predictions"
	if got := run("duckdb", "-csv", "-noheader", "db.duckdb", query); got != "48,24,2" {
		t.Errorf("got %s", got)
	}
	if got := run("duckdb", "-csv", "-noheader", "db.duckdb", "SELECT count(DISTINCT tags['night']) FROM findings"); got != "2" {
		t.Errorf("the findings are of %s nights", got)
	}

	// Files bring required columns, which BigQuery would not add. So they go only to a table that is replaced whole.
	standIn := fixture.Write(t, map[string]string{"bq": "#!/bin/sh\necho \"$*\" >>bq.log\n"})
	fixture.Must(t, os.Chmod(filepath.Join(standIn, "bq"), 0o755))
	t.Setenv("PATH", standIn+string(filepath.ListSeparator)+path)
	night("2030-01-02", "bq:audits")
	calls := run("cat", "bq.log")
	for call := range strings.Lines(calls) {
		if strings.HasPrefix(call, "load") && (strings.Contains(call, "$") || !strings.Contains(call, "--replace")) {
			t.Errorf("it runs bq %s", call)
		}
	}
	for _, table := range []string{"predictions", "findings", "rubbish", "rubbish_summary"} {
		if !strings.Contains(calls, "--destination_table=audits."+table+"$20300102") {
			t.Errorf("no query fills %s:\n%s", table, calls)
		}
	}
}

// GitHub's own token reads only the repository whose workflow it is.
func TestTheWorkflowCanCheckOutAPrivateCopy(t *testing.T) {
	data, err := os.ReadFile(fixture.Path("examples/github-workflow.yml"))
	fixture.Must(t, err)
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct{ With map[string]string }
		}
	}
	fixture.Must(t, yaml.Unmarshal(data, &workflow))
	var tokens []string
	for _, step := range workflow.Jobs["audit"].Steps {
		if step.With["repository"] != "" {
			tokens = append(tokens, step.With["token"])
		}
	}
	if len(tokens) != 1 || !strings.Contains(tokens[0], "secrets.") {
		t.Errorf("other repositories get the tokens %q", tokens)
	}
}
