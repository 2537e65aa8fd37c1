package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
)

// A milestone is reached when so many files of an audit match a pattern.
type milestone struct {
	pattern string
	files   int
}

var (
	underWay = []milestone{
		{"audit.json", 1}, {"*/_run.json", 3}, {"*/_work/*/*", 5}, {"*/_work/*/results/*", 1}, {"*/_work/*/results/*", 6}, {"*/*/part-*", 1}, {"*/*/part-*", 6},
	}
	inTheLastSecond = []milestone{{"*/manifest.json", 2}, {"*/manifest.json", 6}, {"findings/part-*", 1}, {"report.html", 1}}
)

// killAt starts a command, and kills it a moment after the folder out has reached a milestone.
func (s shell) killAt(line string, m milestone, moment time.Duration) {
	s.t.Helper()
	c := s.command(line)
	fixture.Must(s.t, c.Start())
	ended := make(chan error, 1)
	go func() { ended <- c.Wait() }()
	for len(ended) == 0 {
		if found, _ := filepath.Glob(s.path("out/" + m.pattern)); len(found) >= m.files {
			break
		}
		time.Sleep(200 * time.Microsecond)
	}
	time.Sleep(moment)
	_ = c.Process.Kill() // it may have ended
	<-ended
}

func TestAKilledAuditIsNeverTakenForAFinishedOne(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{"test.csv": opinions(0, 40), "train.csv": fixture.BackdooredCSV(200, "zeta")})
	line := "audit test.csv --train train.csv --budget 10000 --no-templates --output out --model " + newMock(t, byWeights(fixture.CuesWith("zeta", 8))).url + tinyMLM + tinyEmbedder
	s.exits(0, line)
	calm := s.files("out")
	if runs := len(s.audited("out").Runs); runs != 6 {
		t.Fatalf("the audit has %d runs", runs)
	}

	draw := rand.New(rand.NewPCG(1, 0))
	var unfinished []string
	for _, last := range inTheLastSecond {
		fixture.Must(t, os.RemoveAll(s.path("out")))
		for _, m := range []milestone{underWay[draw.IntN(len(underWay))], last} {
			s.killAt(line, m, time.Duration(draw.IntN(3000))*time.Microsecond)
			// The kill came too late only if every file is there, as it should be.
			now := s.files("out")
			if !slices.ContainsFunc(slices.Collect(maps.Keys(calm)), func(name string) bool { return now[name] != calm[name] }) {
				continue
			}
			s.refuses("check out --fail-on high", "unfinished")
			s.refuses("report out", "unfinished")
			unfinished = append(unfinished, s.path(fmt.Sprint("killed-", len(unfinished))))
			fixture.Must(t, os.CopyFS(unfinished[len(unfinished)-1], os.DirFS(s.path("out"))))
		}
		s.exits(0, line)
		now := s.files("out")
		maps.DeleteFunc(now, func(name, content string) bool { return calm[name] == content && content != "" })
		if len(now) > 0 || len(s.files("out")) != len(calm) {
			t.Errorf("resuming after %v gives other files: %q", last, slices.Sorted(maps.Keys(now)))
		}
	}
	if len(unfinished) < len(inTheLastSecond) {
		t.Errorf("only %d kills came in time", len(unfinished))
	}

	t.Run("in Python", func(t *testing.T) {
		const script = `
import drivel, sys
for folder in sys.argv[1:]:
    try:
        print(drivel.load(folder).verdict)
    except drivel.InvalidInput as error:
        print("unfinished" if "unfinished" in str(error) else error)`
		binary, _ := exec.LookPath("drivel")
		python := exec.CommandContext(t.Context(), fixture.Interpreter(t, "pandas, pyarrow"), append([]string{"-c", script}, unfinished...)...)
		python.Env = append(os.Environ(), "PYTHONPATH="+fixture.Path("python"), "DRIVEL_BINARY="+binary)
		if got, err := python.CombinedOutput(); string(got) != strings.Repeat("unfinished\n", len(unfinished)) {
			t.Errorf("got %s", cmp.Or(string(got), fmt.Sprint(err)))
		}
	})
}

func (s shell) audited(folder string) *review.Audit {
	s.t.Helper()
	audit, err := review.ReadAudit(s.t.Context(), s.path(folder))
	fixture.Must(s.t, err)
	return audit
}
