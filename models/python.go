package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
)

// PythonOptions are for a model named py:FILE.py:NAME. A zero is the default.
type PythonOptions struct {
	// Interpreter is the program to run (python3 on the path, or else python).
	Interpreter string `json:"interpreter,omitempty"`
	// Workers is how many interpreters each process runs (1). Each loads the model.
	Workers int `json:"workers,omitempty"`
	// Timeout is how long a batch may take before its interpreter is restarted (a minute). Importing may take ten times as long.
	Timeout time.Duration `json:"timeout_ns,omitempty"`
	// Files are the files and folders that the model is loaded from. They go into its Digest.
	Files []string `json:"files,omitempty"`
	// Copy, if set, is a copy of FILE.py that any machine can reach, such as one in a bucket. It is run as if it
	// lay at FILE.py. Package pipelines sets it for workers on a cluster.
	Copy string `json:"copy,omitempty"`
}

func (o PythonOptions) isSet() bool {
	return o.Interpreter != "" || o.Workers != 0 || o.Timeout != 0 || len(o.Files) > 0
}

const (
	pythonPrefix = "py:"
	inPython     = "a model in Python"
)

// PythonFile is the file of a model named py:FILE.py:NAME. It is empty for any other.
func (s Spec) PythonFile() string {
	file, _ := splitPython(s.URI)
	return file
}

func splitPython(uri string) (file, name string) {
	rest, isPython := strings.CutPrefix(uri, pythonPrefix)
	at := strings.LastIndex(rest, ":")
	if !isPython || at < 0 {
		return "", ""
	}
	return rest[:at], rest[at+1:]
}

// pickleSuffixes are those of files that run code when they are loaded.
var pickleSuffixes = []string{".joblib", ".pkl", ".pickle"}

func refusePickle(uri string) error {
	return fault.Invalid("loading such a file runs whatever code it holds, so drivel does that only if you ask. Put these two lines in model.py:\n"+
		"import joblib\n"+
		"model = joblib.load(%q)\n"+
		"and give --model py:model.py:model, with that file as --model-file", uri)
}

func openPython(ctx context.Context, spec Spec) (Classifier, Spec, error) {
	config, err := pythonConfig(ctx, spec)
	if err != nil {
		return nil, spec, err
	}
	if spec, err = pinPython(spec, config); err != nil {
		return nil, spec, err
	}
	config.Unchanged = func() error {
		_, err := pinPython(spec, config)
		return err
	}
	starting, end := progress.Begin(ctx, "Importing "+filepath.Base(config.File), progress.Calls, 0, 0)
	defer end()
	c, err := startPython(starting, spec, config)
	return c, spec, err
}

func pythonConfig(ctx context.Context, spec Spec) (python.Config, error) {
	file, name := splitPython(spec.URI)
	if file == "" || name == "" {
		return python.Config{}, fault.Invalid("give py:FILE.py:NAME, where NAME is the model or function in that file")
	}
	o := spec.Python
	var c fault.Checks
	c.Add(spec.requireOwnArithmetic(inPython))
	c.RequireFlag("python-workers", o.Workers >= 0 && o.Workers <= 256, "is %d; it must be from 1 to 256", o.Workers)
	c.RequireFlag("python-timeout", o.Timeout >= 0, "must not be negative")
	source, err := pythonSource(ctx, file, o.Copy)
	if err != nil {
		return python.Config{}, err
	}
	info, err := os.Stat(source)
	c.Require(err == nil && !info.IsDir(), "there is no file %s", file)
	if slices.Contains(pickleSuffixes, strings.ToLower(filepath.Ext(file))) {
		c.Add(refusePickle(file))
	}
	interpreter, err := findPython(o.Interpreter)
	c.Add(err)
	file, err = filepath.Abs(file)
	c.Add(err)
	return python.Config{
		Interpreter: interpreter, File: file, Source: source, Name: name, Workers: max(1, o.Workers), Timeout: cmp.Or(o.Timeout, time.Minute),
	}, c.Err()
}

// pythonSource is the local file to run.
func pythonSource(ctx context.Context, file, copied string) (string, error) {
	if copied == "" {
		return filepath.Abs(file)
	}
	folder, name := filepath.Split(copied)
	s, err := store.At(folder)
	if err != nil {
		return "", err
	}
	source, err := store.Fetch(ctx, s, name)
	if errors.Is(err, fs.ErrNotExist) { // as it is before a run has started, and after it has ended
		return filepath.Abs(file)
	}
	return source, err
}

func findPython(named string) (string, error) {
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fault.Flag("python", "is %s, which is no program that can be run", named)
		}
		return filepath.Abs(path)
	}
	for _, name := range []string{"python3", "python"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fault.Invalid("there is no python3 or python on the path; name one with --python")
}

// pinPython digests the file, the name in it, and the model's files by their order and their paths within a folder.
func pinPython(spec Spec, config python.Config) (Spec, error) {
	f := newFiles(pythonPrefix + config.File + ":" + config.Name)
	f.used["source of "+config.Name] = config.Source
	// A worker has another working folder.
	if strings.ContainsRune(filepath.ToSlash(spec.Python.Interpreter), '/') {
		spec.Python.Interpreter = config.Interpreter
	}
	spec.Python.Files = slices.Clone(spec.Python.Files)
	for i, given := range spec.Python.Files {
		root, err := filepath.Abs(given)
		if err != nil {
			return spec, err
		}
		spec.Python.Files[i] = root
		if err := f.useAll(fmt.Sprint(i), root); err != nil {
			return spec, fault.Flag("model-file", "is %s: %w", given, err)
		}
	}
	return f.pin(spec)
}

// useAll counts a file, or all that is in a folder, as used. It leaves out hidden files and Python's bytecode.
func (f *files) useAll(name, path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no such file or folder")
	case err != nil:
		return err
	case info.Mode().IsRegular():
		f.used[name] = path
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), ".") || e.Name() == "__pycache__" {
			continue
		}
		if err := f.useAll(name+"/"+e.Name(), filepath.Join(path, e.Name())); err != nil {
			return err
		}
	}
	return nil
}
