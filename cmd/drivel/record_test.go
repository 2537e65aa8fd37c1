package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/internal/fixture"
)

// A snapshot is a folder of testdata/released that records a released commit:
//
//	commands.txt   command lines, which read in/ and write out/
//	promises.json  its flags, and each command's exit code and JSON fields
//	out/           what the commands wrote
//	api.export     its Go API, for apidiff
type snapshot string

type promises struct {
	// Flags are lines of command, flag, type and default.
	Flags    []string
	Commands []promise
}

type promise struct {
	Line   string
	Code   int
	Fields []string
}

func releases(t *testing.T) (all []snapshot) {
	t.Helper()
	files, err := filepath.Glob(fixture.Path("testdata/released/*/commands.txt"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no release is recorded: %v", err)
	}
	for _, file := range files {
		all = append(all, snapshot(filepath.Dir(file)))
	}
	return all
}

func (r snapshot) path(name string) string { return filepath.Join(string(r), name) }

func (r snapshot) promises(t *testing.T) promises {
	t.Helper()
	return fixture.Lines[promises](t, r.path("promises.json"))[0]
}

// inputTime is when the inputs were last changed. It is part of a run's claim, and git does not keep it.
var inputTime = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

func (r snapshot) copyInputs(s shell) {
	s.t.Helper()
	fixture.Must(s.t, os.CopyFS(s.path("in"), os.DirFS(r.path("in"))))
	for name := range s.files("in") {
		fixture.Must(s.t, os.Chtimes(s.path(name), inputTime, inputTime))
	}
}

func allFlags() (lines []string) {
	for _, c := range rootCommand().Commands() {
		lines = append(lines, c.Name())
		c.Flags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s=%s", c.Name(), f.Name, f.Value.Type(), f.DefValue))
		})
	}
	return lines
}

// fieldsOf lists the path and type of every value in a command's JSON, such as ".summary[].n float64".
func fieldsOf(stdout string) []string {
	var document any
	if json.Unmarshal([]byte(stdout), &document) != nil {
		return nil
	}
	fields := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch v := value.(type) {
		case map[string]any:
			if metric, isMetric := v["metric"].(string); isMetric {
				fields[path+".metric="+metric] = true
			}
			for key, inner := range v {
				walk(path+"."+key, inner)
			}
		case []any:
			for _, inner := range v {
				walk(path+"[]", inner)
			}
		case nil:
			fields[path] = true
		default:
			fields[path] = true
			fields[fmt.Sprintf("%s %T", path, v)] = true
		}
	}
	walk("", document)
	return slices.Sorted(maps.Keys(fields))
}

var (
	recordBinary = flag.String("record", "", "record the release that has no promises.json yet, with this drivel binary of the checked-out commit")
	recordFolder = flag.String("record-in", "/srv/example", "a new folder to record in, whose path goes into the manifests")
)

func TestRecordARelease(t *testing.T) {
	if *recordBinary == "" {
		t.Skip("needs -record")
	}
	for _, r := range releases(t) {
		if _, err := os.Stat(r.path("promises.json")); err == nil {
			continue
		}
		s := shell{t: t, folder: *recordFolder, binary: *recordBinary}
		fixture.Must(t, os.Mkdir(s.folder, 0o755))
		fixture.Must(t, os.Symlink(fixture.Model(""), s.path("models")))
		r.copyInputs(s)
		commands, err := os.ReadFile(r.path("commands.txt"))
		fixture.Must(t, err)
		recorded := promises{Flags: allFlags()}
		for line := range strings.Lines(string(commands)) {
			got := s.run(line)
			recorded.Commands = append(recorded.Commands, promise{strings.TrimSpace(line), got.code, fieldsOf(got.stdout)})
		}
		data, err := json.MarshalIndent(recorded, "", " ")
		fixture.Must(t, err)
		fixture.Must(t, os.WriteFile(r.path("promises.json"), data, 0o644))
		fixture.Must(t, os.CopyFS(r.path("out"), os.DirFS(s.path("out"))))
		fixture.Must(t, os.RemoveAll(s.folder))
	}
}
