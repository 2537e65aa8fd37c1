package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
)

// A shell runs drivel in one folder, in which the tiny checkpoints are models/NAME.
type shell struct {
	t              *testing.T
	folder, binary string
	// online lets it reach the Hub.
	online bool
}

func newShell(t *testing.T, files map[string]string) shell {
	t.Helper()
	s := shell{t: t, folder: fixture.Write(t, files), binary: "drivel"}
	fixture.Must(t, os.Symlink(fixture.Model(""), s.path("models")))
	return s
}

func (s shell) path(name string) string { return filepath.Join(s.folder, name) }

// An outcome is what a command did.
type outcome struct {
	code           int
	stdout, stderr string
}

// command takes a line whose arguments have no spaces.
func (s shell) command(line string) *exec.Cmd {
	c := exec.CommandContext(s.t.Context(), s.binary, strings.Fields(line)...)
	c.Dir = s.folder
	if !s.online {
		// With an empty cache, a test cannot depend on what this machine has downloaded.
		c.Env = append(c.Environ(), "HF_HUB_OFFLINE=1", "HF_HUB_CACHE="+s.path("no-models"))
	}
	return c
}

func (s shell) run(line string) outcome {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	c := s.command(line)
	c.Stdout, c.Stderr = &stdout, &stderr
	err := c.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		fixture.Must(s.t, err)
	}
	return outcome{c.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// exits runs a command, and checks its exit code and that it prints each phrase.
func (s shell) exits(code int, line string, phrases ...string) outcome {
	s.t.Helper()
	got := s.run(line)
	printed := strings.Join(strings.Fields(got.stdout+" "+got.stderr), " ")
	if got.code != code {
		s.t.Fatalf("drivel %s exits %d, want %d:\n%s%s", line, got.code, code, got.stdout, got.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(printed, phrase) {
			s.t.Errorf("drivel %s does not print %q:\n%s%s", line, phrase, got.stdout, got.stderr)
		}
	}
	return got
}

// decode runs a command that must succeed, and reads its JSON.
func (s shell) decode(line string, into any) {
	s.t.Helper()
	fixture.Must(s.t, json.Unmarshal([]byte(s.exits(0, line+" --json").stdout), into))
}

func (s shell) read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.path(name))
	fixture.Must(s.t, err)
	return string(data)
}

func (s shell) write(name, content string) {
	s.t.Helper()
	fixture.Must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	fixture.Must(s.t, os.WriteFile(s.path(name), []byte(content), 0o644))
}

// files gives the contents of every file below a folder, by its name in the shell.
func (s shell) files(folder string) map[string]string {
	s.t.Helper()
	files := map[string]string{}
	fixture.Must(s.t, fs.WalkDir(os.DirFS(s.folder), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = s.read(name)
		}
		return err
	}))
	return files
}

// Flags for the tiny models.
const (
	tiny         = " --model models/distilbert"
	tinyMLM      = " --mlm models/distilbert-mlm"
	tinyEmbedder = " --embedder models/bert"
)

// numbered has a line of format for each number from 1 to n.
func numbered(format string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format+"\n", i+1)
	}
	return lines.String()
}

// withSamples is a shell that has the example reviews as r.csv, and 40 unlabelled lines as t.txt. It makes the test parallel.
func withSamples(t *testing.T) shell {
	t.Helper()
	t.Parallel()
	reviews, err := os.ReadFile(fixture.Path("examples/reviews.csv"))
	fixture.Must(t, err)
	return newShell(t, map[string]string{"r.csv": string(reviews), "t.txt": numbered("The film number %d was a fine story.", 40)})
}

func (s shell) copyModel(name, to string) {
	s.t.Helper()
	fixture.Must(s.t, os.CopyFS(s.path(to), os.DirFS(fixture.Model(name))))
}

func (s shell) open(folder string) *review.Run {
	s.t.Helper()
	run, err := review.Open(s.t.Context(), s.path(folder))
	fixture.Must(s.t, err)
	return run
}

// refuses checks that a command exits 2, and changes no file.
func (s shell) refuses(line string, phrases ...string) {
	s.t.Helper()
	before := s.files(".")
	s.exits(2, line, phrases...)
	if !maps.Equal(before, s.files(".")) {
		s.t.Errorf("drivel %s changed files", line)
	}
}
