package pipelines

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

// A diarist is lexicon, in any process. It takes its time, and appends each text to a file.
type diarist struct {
	modeltest.Classifier
	path  string
	pause time.Duration
}

func init() {
	models.RegisterClassifier("diary", func(_ context.Context, spec models.Spec) (models.Classifier, error) {
		pause, err := time.ParseDuration(spec.Options["pause"])
		return diarist{lexicon, strings.TrimPrefix(spec.URI, "diary://"), pause}, err
	})
}

func diary(t *testing.T, pause string) (spec models.Spec, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "diary")
	return models.Spec{URI: "diary://" + path, Options: map[string]string{"pause": pause}}, path
}

func (d diarist) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	f, err := os.OpenFile(d.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return nil, err
	}
	for _, in := range inputs {
		fmt.Fprintln(f, in.Text)
	}
	if os.Getenv("DRIVEL_TEST_HURRY") == "" {
		time.Sleep(d.pause)
	}
	outputs, err := d.Classifier.Classify(ctx, inputs)
	return outputs, cmp.Or(err, f.Close())
}

// A bookkeeper holds a run to never asking again about a row that it has committed.
type bookkeeper struct {
	diary, output string
	// since is the diary's length when each text was first seen committed.
	since map[string]int
}

func (b *bookkeeper) note(t *testing.T) {
	t.Helper()
	dir := workdir.Dir{Location: b.output}
	dir.Run, _ = dir.Owner(t.Context()) // there may be no claim yet
	keys, err := dir.Committed(t.Context(), "results/*")
	fixture.Must(t, err)
	written, _ := os.ReadFile(b.diary)
	for _, key := range keys {
		var rows []schemas.Rubbish
		_ = dir.Load(t.Context(), key, &rows) // the run may just have finished
		for _, r := range rows {
			b.since[*r.Text] = cmp.Or(b.since[*r.Text], len(written))
		}
	}
}

// check gives the number of rows that it could check.
func (b *bookkeeper) check(t *testing.T) int {
	t.Helper()
	written, err := os.ReadFile(b.diary)
	fixture.Must(t, err)
	for text, since := range b.since {
		if strings.Contains(string(written[since:]), text+"\n") {
			t.Errorf("%q was computed again after it was committed", text)
		}
	}
	return len(b.since)
}

// launchForTest is what this binary does as a launcher.
func launchForTest(encoded string) error {
	var job Job
	if err := json.Unmarshal([]byte(encoded), &job); err != nil {
		return err
	}
	_, err := Rubbish(context.Background(), job, RubbishDefaults())
	return err
}

func launcher(t *testing.T, job Job) *exec.Cmd {
	t.Helper()
	encoded, err := json.Marshal(job)
	fixture.Must(t, err)
	c := exec.CommandContext(t.Context(), os.Args[0])
	c.Env, c.Stderr = append(os.Environ(), "DRIVEL_TEST_LAUNCH="+string(encoded)), t.Output()
	return c
}

// tables is every file of a run but the two that say where its input lay.
func tables(t *testing.T, location string) map[string]string {
	t.Helper()
	s, err := store.At(location)
	fixture.Must(t, err)
	entries, err := s.Glob(t.Context(), "*/**")
	fixture.Must(t, err)
	files := map[string]string{}
	for _, e := range entries {
		if data, err := store.ReadAll(t.Context(), s, e.Name); strings.Contains(e.Name, "/") {
			fixture.Must(t, err)
			files[e.Name] = string(data)
		}
	}
	return files
}

func upload(t *testing.T, location string, files map[string]string) string {
	t.Helper()
	s, err := store.At(location)
	fixture.Must(t, err)
	for name, content := range files {
		fixture.Must(t, s.Write(t.Context(), name, fixture.Holding(content)))
	}
	return location
}

func TestALauncherKilledAtRandomLosesNothing(t *testing.T) {
	files := map[string]string{"a.csv": reviews(0, 100), "b.csv": reviews(100, 100)}
	emulator.Each(t, func(t *testing.T, location string) {
		calm := newJob(t, files)
		spec, path := diary(t, "4ms")
		calm.Model = spec
		start := time.Now()
		fixture.Must(t, launcher(t, calm).Run())
		took, r := time.Since(start), rand.New(rand.NewPCG(1, 1))

		// Each run is killed until it gets through, so that kills land in every stage.
		for kills, checked, n := 0, 0, 0; kills < 20 || checked == 0; n++ {
			job := calm
			job.Input, job.Output = upload(t, location+"/in", files), fmt.Sprint(location, "/run", n)
			books := bookkeeper{path, job.Output, map[string]int{}}
			for life := took / 4; ; life += took / 10 {
				c := launcher(t, job)
				fixture.Must(t, c.Start())
				timer := time.AfterFunc(time.Duration(r.Int64N(int64(life))), func() { _ = c.Process.Kill() })
				if err := c.Wait(); timer.Stop() || err == nil {
					fixture.Must(t, err)
					break
				}
				kills++
				books.note(t)
			}
			checked += books.check(t)
			sameFiles(t, tables(t, calm.Output), tables(t, job.Output))
		}
	})
}

func TestTwoLaunchesIntoOneFolder(t *testing.T) {
	emulator.Each(t, func(t *testing.T, location string) {
		calm := newJob(t, map[string]string{"a.csv": reviews(0, 60)})
		calm.Model, _ = diary(t, "2ms")
		searched(t, calm, RubbishDefaults())
		for n, delay := range []time.Duration{0, 300 * time.Millisecond} {
			job := calm
			job.Output = fmt.Sprint(location, "/run", n)
			first, second := launcher(t, job), launcher(t, job)
			fixture.Must(t, first.Start())
			time.Sleep(delay)
			fixture.Must(t, errors.Join(second.Run(), first.Wait()))
			sameFiles(t, tables(t, calm.Output), tables(t, job.Output))
		}
	})
}

func TestAReplacedRunCannotWriteIntoItsSuccessor(t *testing.T) {
	model, spec := newSpy(t)
	old := newJob(t, map[string]string{"a.csv": reviews(0, 30)})
	calm := old
	calm.Output, calm.Model = t.TempDir(), modeltest.Classifier{SecondsPerToken: lexicon.SecondsPerToken}.Spec()
	searched(t, calm, RubbishDefaults())
	successor := calm
	successor.Output, successor.Overwrite, old.Model = old.Output, true, spec
	var replace sync.Once
	model.hook = func(string) (_, fatal error) {
		replace.Do(func() { _, fatal = Rubbish(t.Context(), successor, RubbishDefaults()) })
		return nil, fatal
	}
	if _, err := Rubbish(t.Context(), old, RubbishDefaults()); err == nil {
		t.Error("the replaced run claims success")
	}
	if left, _ := filepath.Glob(filepath.Join(old.Output, "_work", "run-*")); len(left) > 0 {
		t.Errorf("it left %q", left)
	}
	searched(t, Job{Input: calm.Input, Model: calm.Model, Output: old.Output}, RubbishDefaults())
	sameFiles(t, tables(t, calm.Output), tables(t, old.Output))
}

func TestAModelInABucket(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	local := tinyJob(t)
	local.Model.URI = fixture.Model("deberta")
	predict(t, local)
	for _, bucket := range []string{emulator.GCS(t), emulator.S3(t)} {
		job := local
		job.Model.URI, job.Output = upload(t, bucket+"/model", contents(t, local.Model.URI)), bucket+"/run"
		predict(t, job)
		sameFiles(t, tables(t, local.Output), tables(t, job.Output))
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	disk := t.TempDir()
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", disk).CombinedOutput(); err != nil {
		fixture.Lacks(t, "root to mount a small file system: %v %s", err, out)
	}
	t.Cleanup(func() { _ = exec.Command("umount", disk).Run() })
	calm := newJob(t, map[string]string{"a.csv": reviews(0, 150)})
	spec, path := diary(t, "0s")
	calm.Model = spec
	searched(t, calm, RubbishDefaults())
	job := calm
	job.Output = disk
	if _, err := Rubbish(t.Context(), job, RubbishDefaults()); err == nil || !strings.Contains(err.Error(), "no space left") {
		t.Fatalf("got %v", err)
	}
	books := bookkeeper{path, disk, map[string]int{}}
	books.note(t)
	fixture.Must(t, exec.Command("mount", "-o", "remount,size=8m", disk).Run())
	searched(t, job, RubbishDefaults())
	if books.check(t) == 0 {
		t.Error("the disk was full before any commit")
	}
	sameFiles(t, tables(t, calm.Output), tables(t, disk))
}

func TestAReplacedRunCannotReleaseItsSuccessor(t *testing.T) {
	old, successor := rundir.Claim{FormatVersion: 1, Command: "predict"}, rundir.Claim{FormatVersion: 1, Command: "rubbish"}
	dir := workdir.Dir{Location: t.TempDir(), Run: workdir.Digest(old)}
	fixture.Must(t, errors.Join(dir.Take(t.Context(), successor), dir.Release(t.Context())))
	if owner, _ := dir.Owner(t.Context()); owner != workdir.Digest(successor) {
		t.Error("the successor has lost its claim")
	}
}
