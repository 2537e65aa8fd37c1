package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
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
//	out/           what the commands wrote
//
// That of the last release also has what its manual showed:
//
//	promises.json  the flags, and each command's exit code and JSON fields
//	manual/        the Go and Python names
type snapshot string

type promises struct {
	// Flags are lines of a command, and any flag with its type.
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

// lastRelease is the one whose manual is kept to.
func lastRelease() snapshot { return snapshot(fixture.Path("testdata/released/820e5e9")) }

func (r snapshot) promises(t *testing.T) promises {
	t.Helper()
	return fixture.Lines[promises](t, r.path("promises.json"))[0]
}

func (r snapshot) commands(t *testing.T) []string {
	t.Helper()
	data, err := os.ReadFile(r.path("commands.txt"))
	fixture.Must(t, err)
	return linesOf(data)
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
			lines = append(lines, fmt.Sprintf("%s --%s %s", c.Name(), f.Name, f.Value.Type()))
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

// shownWords are the flags and names that the users' pages have as code.
func shownWords(t *testing.T) map[string]bool {
	t.Helper()
	pages, err := filepath.Glob(fixture.Path("docs/*.md"))
	fixture.Must(t, err)
	reference, err := filepath.Glob(fixture.Path("docs/reference/*.md"))
	fixture.Must(t, err)
	pages = append(pages, reference...)
	code, word := regexp.MustCompile("(?s)```.*?```|`[^`]+`"), regexp.MustCompile(`--[a-z-]+|\w+`)
	shown := map[string]bool{}
	for _, page := range append(pages, fixture.Path("README.md")) {
		if slices.Contains([]string{"architecture.md", "development.md"}, filepath.Base(page)) {
			continue
		}
		data, err := os.ReadFile(page)
		fixture.Must(t, err)
		for _, name := range word.FindAllString(strings.Join(code.FindAllString(string(data), -1), " "), -1) {
			shown[name] = true
		}
	}
	return shown
}

var (
	recordBinary = flag.String("record", "", "record lastRelease, with this drivel binary of the checked-out commit")
	recordFolder = flag.String("record-in", "/srv/example", "a new folder to record in, whose path goes into the manifests")
)

func TestRecordARelease(t *testing.T) {
	if *recordBinary == "" {
		t.Skip("needs -record")
	}
	shown := shownWords(t)
	isHiddenFlag := func(line string) bool {
		_, flag, hasFlag := strings.Cut(line, " ")
		name, _, _ := strings.Cut(flag, " ")
		return hasFlag && !shown[name]
	}
	isHiddenField := func(field string) bool {
		path, _, _ := strings.Cut(field, " ")
		name := path[strings.LastIndexAny(path, ".=")+1:]
		return !shown[strings.TrimSuffix(name, "[]")]
	}

	r := lastRelease()
	s := shell{t: t, folder: *recordFolder, binary: *recordBinary}
	fixture.Must(t, os.Mkdir(s.folder, 0o755))
	fixture.Must(t, os.Symlink(fixture.Model(""), s.path("models")))
	r.copyInputs(s)
	recorded := promises{Flags: slices.DeleteFunc(allFlags(), isHiddenFlag)}
	for _, line := range r.commands(t) {
		got := s.run(line)
		recorded.Commands = append(recorded.Commands, promise{line, got.code, slices.DeleteFunc(fieldsOf(got.stdout), isHiddenField)})
	}
	data, err := json.MarshalIndent(recorded, "", " ")
	fixture.Must(t, err)
	fixture.Must(t, os.WriteFile(r.path("promises.json"), data, 0o644))
	fixture.Must(t, os.CopyFS(r.path("out"), os.DirFS(s.path("out"))))
	fixture.Must(t, os.RemoveAll(s.folder))
}
