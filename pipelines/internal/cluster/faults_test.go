package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

func (c *cluster) sameFindings(t *testing.T, name string) {
	t.Helper()
	var both [2][]schemas.Finding
	for i, location := range []string{filepath.Join(c.laptop.folder, "home", name), bucket + "/" + name} {
		for f, err := range table.Read[schemas.Finding](t.Context(), location, "findings") {
			fixture.Must(t, err)
			// Advice keeps the flags of the command that was run.
			withoutRunner := strings.NewReplacer(inProcess, "", inPool, "")
			f.Command = withoutRunner.Replace(f.Command)
			f.Advice = withoutRunner.Replace(f.Advice)
			both[i] = append(both[i], f)
		}
	}
	if diff := cmp.Diff(both[0], both[1]); diff != "" {
		t.Errorf("the findings differ: %s", diff)
	}
}

// A launch is a command that runs while the test goes on.
type launch struct {
	*exec.Cmd
	ended chan error
}

func (c *cluster) launch(t *testing.T, line string) launch {
	t.Helper()
	log, err := os.OpenFile(filepath.Join(c.laptop.folder, "faults.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	fixture.Must(t, err)
	defer log.Close()
	l := launch{c.launcher(line), make(chan error, 1)}
	l.Stdout = log
	l.Stderr = log
	fixture.Must(t, l.Start())
	go func() { l.ended <- l.Wait() }()
	return l
}

// committedTexts are the edited texts whose answers the run of invariance has committed.
func committedTexts(t *testing.T, audit string) (texts []string) {
	t.Helper()
	dir := workdir.Dir{Location: audit + "/invariance"}
	var err error
	dir.Run, err = dir.Owner(t.Context())
	fixture.Must(t, err)
	keys, err := dir.Committed(t.Context(), "results/0*")
	fixture.Must(t, err)
	for _, key := range keys {
		var rows []schemas.Variant
		fixture.Must(t, dir.Load(t.Context(), key, &rows))
		for _, row := range rows {
			texts = append(texts, row.EditedText)
		}
	}
	return texts
}

// testFaults takes one audit through them all. The model holds its answers at each, so that work is in flight.
func (c *cluster) testFaults(t *testing.T) {
	line := "drivel audit " + upload(t, "many.csv", fixture.BackdooredCSV(1000, "zeta")) + " --model " + c.mock.url + "/classify --http-token-from " + modelTokenName +
		" --mlm private/distilbert-mlm --embedder private/bert --hub-token-from /tmp/" + hubTokenFile + " --http-total-rate 100000"
	// On a cluster the jobs share no answers, so one may pay for a text that invariance has committed.
	c.exits(t, 0, line+" --output others --skip invariance")
	isOthers := map[string]bool{}
	for _, text := range c.mock.texts() {
		isOthers[text] = true
	}
	c.mock.forget()
	c.exits(t, 0, line+" --output faults")
	calmTexts := c.mock.texts()
	// The launcher ends by asking about some texts again, to see that the model is unchanged.
	timesAsked := map[string]int{}
	for _, text := range calmTexts {
		timesAsked[text]++
	}

	line += " --output s3://audit/faults" + inProcess
	c.mock.allow(0)
	current := c.launch(t, line)
	// committedAt has how many texts had been asked when each was first seen committed.
	committedAt := map[string]int{}
	answer := func(texts int, fault string) {
		t.Helper()
		c.mock.allow(texts)
		await(t, "work before "+fault, func() bool { return c.mock.isHolding() || len(current.ended) > 0 })
		if len(current.ended) > 0 {
			t.Fatalf("the audit ended before %s:\n%s", fault, c.laptop.log("faults"))
		}
		for _, text := range committedTexts(t, bucket+"/faults") {
			if committedAt[text] == 0 && timesAsked[text] == 1 && !isOthers[text] {
				committedAt[text] = len(c.mock.texts())
			}
		}
	}
	goOn := func(fault string) {
		t.Helper()
		answer(len(calmTexts)/8, fault)
		t.Logf("%s, with %d texts known to be committed", fault, len(committedAt))
		c.checkProcessArguments(t)
	}

	goOn("the launcher's death")
	fixture.Must(t, current.Process.Kill())
	current = c.launch(t, line)
	await(t, "the next launcher", func() bool {
		return strings.Contains(c.laptop.log("faults"), "is still running, so drivel waits for it")
	})

	goOn("the store's restart")
	c.store.kill(t)
	c.mock.allow(len(calmTexts) / 20)
	time.Sleep(5 * time.Second)
	c.startStore(t)

	goOn("a cut link")
	c.workers[0].unplug(t)
	time.Sleep(time.Minute)
	c.workers[0].plugIn(t)
	c.awaitWorkers(t, 2)

	// Flink chooses when invariance runs, so the last fault waits until there are answers to lose.
	for len(committedAt) == 0 {
		answer(len(calmTexts)/50, "invariance committed anything")
	}
	goOn("a host's death")
	failed := c.countJobs(t, "FAILED")
	c.workers[1].unplug(t)
	c.workers[1].kill(t)
	c.mock.allow(-1)
	if err := <-current.ended; err != nil {
		t.Fatalf("%v:\n%s", err, c.laptop.log("faults"))
	}

	c.sameTables(t, "faults")
	if failed == 0 || c.countJobs(t, "FAILED") == failed {
		t.Error("the cut link and the host's death did not each fail a job")
	}
	for i, text := range c.mock.texts() {
		if at := committedAt[text]; at > 0 && i >= at {
			t.Fatalf("%q was paid for again after it was committed", text)
		}
	}
	t.Logf("the model was asked about %d texts without faults, and %d with them", len(calmTexts), len(c.mock.texts())-len(calmTexts))
	for _, h := range c.workers {
		if c.mock.callsFrom(h) == 0 {
			t.Errorf("%s never reached the model", h.name)
		}
	}
}

func checkNoToken(t *testing.T, where, content string) {
	t.Helper()
	for _, token := range []string{modelToken, hubToken, storeKey} {
		if strings.Contains(content, token) {
			t.Errorf("%s holds %s", where, token)
		}
	}
}

// checkProcessArguments also shows that no worker has a model's token in its environment.
func (c *cluster) checkProcessArguments(t *testing.T) {
	t.Helper()
	workers := 0
	for _, h := range c.hosts() {
		for _, pid := range h.processes(t) {
			args, _ := os.ReadFile("/proc/" + pid + "/cmdline") // it may have ended
			environment, _ := os.ReadFile("/proc/" + pid + "/environ")
			checkNoToken(t, "a process's arguments", string(args))
			checkNoToken(t, "a process's environment", strings.ReplaceAll(string(environment), storeKey, ""))
			workers += strings.Count(string(args), "--worker=true")
		}
	}
	if workers == 0 {
		t.Error("no worker was running")
	}
}

func (c *cluster) testNoTokenIsFound(t *testing.T) {
	for _, h := range c.hosts() {
		for name, content := range files(t, h.folder, "*.log") {
			checkNoToken(t, h.name+"'s "+name, content)
		}
	}
	for name, content := range files(t, bucket, "**/*.{json,html}") {
		checkNoToken(t, name, content)
	}
	for _, job := range c.jobs(t) {
		for _, page := range []string{"config", "plan", "exceptions"} {
			checkNoToken(t, job.Name+"'s "+page, string(c.console(fmt.Sprint("/jobs/", job.Jid, "/", page))))
		}
	}
	if !strings.Contains(c.workers[0].log("taskmanager"), "Beam Fn Logging client connected") {
		t.Error("no worker sends its log to its TaskManager")
	}
}
