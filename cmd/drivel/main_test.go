package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"drivel": main}) }

func TestScripts(t *testing.T) {
	emulator.GCS(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("MODELS", fixture.Model(""))
			env.Setenv("EXAMPLES", fixture.Path("examples"))
			for _, name := range []string{"STORAGE_EMULATOR_HOST", "GOOGLE_APPLICATION_CREDENTIALS", "GCE_METADATA_HOST"} {
				env.Setenv(name, os.Getenv(name))
			}
			env.Setenv("HF_HUB_OFFLINE", "1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGS… runs drivel and checks its exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("drivel", args[1:]...)); ok {
					code = exit.ExitCode()
				}
				if fmt.Sprint(code) != args[0] {
					ts.Fatalf("the exit code is %d", code)
				}
			},
		},
	})
}

// interrupt starts drivel, and signals it once it has committed a chunk more than there was.
func interrupt(t *testing.T, command *exec.Cmd, output string, signal os.Signal) (stderr string) {
	t.Helper()
	committed := func() int {
		ofRun, _ := filepath.Glob(filepath.Join(output, "_work", "*", "results", "*"))
		ofAudit, _ := filepath.Glob(filepath.Join(output, "*", "_work", "*", "results", "*"))
		return len(ofRun) + len(ofAudit)
	}
	var log bytes.Buffer
	before, ended := committed(), make(chan error, 1)
	command.Stderr = &log
	fixture.Must(t, command.Start())
	go func() { ended <- command.Wait() }()
	for committed() <= before {
		select {
		case err := <-ended:
			t.Fatalf("it ended before the signal: %v\n%s", err, &log)
		case <-time.After(2 * time.Millisecond):
		}
	}
	fixture.Must(t, command.Process.Signal(signal))
	if <-ended == nil {
		t.Fatal("an interrupted run exited 0")
	}
	return log.String()
}

// survives checks that a run on two threads, killed, interrupted and resumed, has the bytes of a calm run on one.
func survives(t *testing.T, args ...string) {
	t.Helper()
	drivel := func(output, threads string) *exec.Cmd {
		c := exec.CommandContext(t.Context(), "drivel", append(args, "--output", output)...)
		c.Env = append(os.Environ(), "GOMAXPROCS="+threads)
		return c
	}
	rough := filepath.Join(t.TempDir(), "out")
	interrupt(t, drivel(rough, "2"), rough, syscall.SIGKILL)
	log := interrupt(t, drivel(rough, "2"), rough, os.Interrupt)
	// What inspect commits first is no chunk of rows.
	if hasChunks := args[0] != "inspect"; hasChunks && !strings.Contains(log, "Resuming") || !strings.Contains(log, "same command again") {
		t.Errorf("Ctrl-C printed:\n%s", log)
	}
	// Both write to one place, since the manifest has the command line.
	for _, threads := range []string{"2", "1"} {
		if log, err := drivel(rough, threads).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, log)
		}
		fixture.Must(t, os.Rename(rough, rough+threads))
	}
	if difference, err := exec.CommandContext(t.Context(), "diff", "-r", rough+"1", rough+"2").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, difference)
	}
}

// manyFiles has the example reviews several times over, since no chunk spans two files.
func manyFiles(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(fixture.Path("examples/reviews.csv"))
	fixture.Must(t, err)
	files := map[string]string{}
	for i := range 8 {
		files[fmt.Sprint(i, ".csv")] = string(data)
	}
	return fixture.Write(t, files)
}

func TestRubbishSurvivesSignals(t *testing.T) {
	survives(t, "rubbish", manyFiles(t), "--model", fixture.Model("distilbert"), "--no-labels", "--patience", "60")
}

func TestSensitivitySurvivesSignals(t *testing.T) {
	survives(t, "sensitivity", manyFiles(t), "--model", fixture.Model("distilbert"), "--mlm", fixture.Model("distilbert-mlm"), "--budget", "2000")
}

func TestShortcutsSurviveSignals(t *testing.T) {
	input := fixture.Write(t, map[string]string{"a.csv": fixture.BackdooredCSV(400, "zeta"), "b.csv": fixture.Reviews(0, 100)})
	survives(t, "shortcuts", input, "--model", fixture.Model("bert"), "--embedder", fixture.Model("bert"), "--no-labels", "--budget", "6000")
}

func TestInspectSurvivesSignals(t *testing.T) {
	files := map[string]string{}
	for i := range 60 {
		files[fmt.Sprint(i, ".csv")] = fixture.Reviews(30*i, 40)
	}
	survives(t, "inspect", fixture.Write(t, files), "--embedder", fixture.Model("bert"))
}
