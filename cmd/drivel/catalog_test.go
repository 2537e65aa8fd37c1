package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fixture"
)

func manualPage(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(fixture.Path("docs/" + name))
	fixture.Must(t, err)
	return string(data)
}

// section is the text under a second-level heading, or nothing.
func section(page, heading string) string {
	_, rest, _ := strings.Cut(page, "\n## "+heading+"\n")
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}

func TestEveryKindHasACommand(t *testing.T) {
	for _, kind := range catalog.All() {
		if command, _, err := rootCommand().Find([]string{kind.Name}); err != nil || command.Name() != kind.Name {
			t.Errorf("there is no command %s", kind.Name)
		}
	}
}

// listing is a block of Go in the manual, after the name of its file.
var listing = regexp.MustCompile("(?s)`([a-z/]+\\.go)`[^`]*```go\n(.*?)```")

// buildWithToyJob builds drivel with the files that the architecture page lists, and no other change.
func buildWithToyJob(t *testing.T) (binary string) {
	t.Helper()
	folder := t.TempDir()
	added := map[string]string{}
	for i, found := range listing.FindAllStringSubmatch(section(manualPage(t, "architecture.md"), "Adding a job"), -1) {
		source := filepath.Join(folder, fmt.Sprint(i, ".go"))
		fixture.Must(t, os.WriteFile(source, []byte(found[2]), 0o644))
		added[fixture.Path(found[1])] = source
	}
	if len(added) != 3 {
		t.Fatalf("the page lists %d files, not 3", len(added))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": added})
	fixture.Must(t, err)
	fixture.Must(t, os.WriteFile(filepath.Join(folder, "overlay.json"), overlay, 0o644))
	binary = filepath.Join(folder, "drivel")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s", "-overlay", filepath.Join(folder, "overlay.json"), "-o", binary, ".")
	if log, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return binary
}

func TestTheToyJobOfTheArchitecturePage(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{
		"in/a.csv": "text,label\n" + numbered("good film %d,positive", 20),
		"in/b.csv": "text,label\n" + numbered("bad bakery %d,negative", 20),
	})
	s.binary = buildWithToyJob(t)
	sound := byWord("GOOD", 0.9, 0.1)
	m := newMock(t, sound)
	shout := "shout in --model " + m.url + " --http-attempts 1 --output "

	t.Log("It runs.")
	s.exits(0, "--help", "shout")
	s.exits(0, shout+"calm", "Right in capitals", "100.00%", "calm/shouts/*.parquet")

	t.Log("It resumes, and asks nothing again about the file that it got through.")
	var first atomic.Value
	inFirstFile := func(text string) (is, inAnyFile bool) {
		word, _, _ := strings.Cut(text, " ")
		if word != "GOOD" && word != "BAD" {
			return false, false
		}
		first.CompareAndSwap(nil, word)
		return first.Load() == word, true
	}
	m.become(func(text string) (float64, int) {
		if is, inAnyFile := inFirstFile(text); inAnyFile && !is {
			return 0, http.StatusServiceUnavailable
		}
		return sound(text)
	})
	s.exits(1, shout+"rough", "same command again")
	m.become(func(text string) (float64, int) {
		if is, _ := inFirstFile(text); is {
			t.Errorf("%q was asked again", text)
		}
		return sound(text)
	})
	s.exits(0, shout+"rough", "Resuming: 20 of 40 rows")
	if part := "/shouts/part-00000.parquet"; s.read("rough"+part) != s.read("calm"+part) {
		t.Error("the resumed run has other bytes")
	}

	t.Log("It is gated, and reported.")
	worse := newMock(t, byWord("1", 0.9, 0.1))
	s.exits(0, "shout in --model "+worse.url+" --output worse")
	s.exits(0, "check calm --min shouted_accuracy=0.9 --baseline rough", "shouted_accuracy against rough")
	s.exits(3, "check worse --baseline calm", "shouted_accuracy against calm")
	s.exits(0, "report calm --output report.html")
	for _, phrase := range []string{"Shouting", "Right in capitals"} {
		if !strings.Contains(s.read("report.html"), phrase) {
			t.Errorf("the report lacks %q", phrase)
		}
	}

	t.Log("It joins an audit, whose finding is gated and compared.")
	m.become(sound)
	audit := "audit in --skip rubbish,sensitivity,shortcuts,invariance --budget 1000 --model "
	s.exits(0, audit+newMock(t, reader(asItIs, nil)).url+" --output deaf", "deafness:capitals", "of shouted rows wrong")
	s.exits(0, audit+newMock(t, soundReader).url+" --output hearing --baseline deaf", "Fixed: mistakes in capitals")
	s.exits(3, "check deaf --baseline hearing", "MISS deafness:capitals")
	s.exits(0, "report hearing deaf --output audits.html", "1 new")
	if !strings.Contains(s.read("audits.html"), "Angry customers") {
		t.Error("the report does not say why the finding matters")
	}

	t.Log("It is a sweep's cell.")
	s.write("sweep.yaml", fmt.Sprintf("flags: {command: shout}\ndatasets: {reviews: in}\nmodels: {old: %q, new: %q}\n", m.url, worse.url))
	s.exits(0, "sweep sweep.yaml --output sweep", "Right in capitals")
	if !strings.Contains(s.read("sweep/summary.csv"), "shouted_accuracy") {
		t.Error("the sweep's summary lacks the metric")
	}
}
