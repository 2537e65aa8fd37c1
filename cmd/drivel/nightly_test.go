package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

func TestTheNightlyScriptLoadsATableThatHasGainedAColumn(t *testing.T) {
	path := os.Getenv("PATH") + string(filepath.ListSeparator) + filepath.Dir(os.Getenv("PYTHON"))
	t.Setenv("PATH", path)
	if _, err := exec.LookPath("duckdb"); err != nil {
		fixture.Lacks(t, "the command duckdb, on the path or beside $PYTHON")
	}
	t.Chdir(t.TempDir())
	t.Setenv("BUDGET", "300")
	t.Setenv("MLM", fixture.Model("distilbert-mlm"))
	run := func(name string, args ...string) string {
		t.Helper()
		out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	night := func(date string) {
		t.Setenv("NIGHT", date)
		run(fixture.Path("deploy/nightly.sh"), fixture.Path("examples/reviews.csv"), fixture.Model("distilbert"), "runs", "db.duckdb", "--no-labels")
	}
	night("2030-01-01")
	run("duckdb", "db.duckdb", "ALTER TABLE predictions DROP COLUMN confidence")
	night("2030-01-02")
	night("2030-01-02")
	const query = "SELECT count(*), count(confidence), count(DISTINCT tags['night']) FROM predictions"
	if got := run("duckdb", "-csv", "-noheader", "db.duckdb", query); got != "48,24,2" {
		t.Errorf("got %s", got)
	}
}
