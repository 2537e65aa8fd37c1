package pipelines

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

func TestMain(m *testing.M) {
	flag.Parse() // a runner starts this binary as a worker, by flags
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if job := os.Getenv("DRIVEL_TEST_LAUNCH"); job != "" {
		if err := launchForTest(job); err != nil {
			panic(err)
		}
		return
	}
	if os.Getenv("DRIVEL_TEST_WORKER") != "" {
		pool, err := extworker.StartLoopback(context.Background(), 0)
		if err != nil {
			panic(err)
		}
		fmt.Println(pool.EnvironmentConfig(context.Background()))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	os.Exit(m.Run())
}

// workerProcess starts this binary as a worker pool, in a folder of its own, and returns its environment.
func workerProcess(t *testing.T) string {
	t.Helper()
	worker := exec.CommandContext(t.Context(), os.Args[0])
	worker.Env, worker.Dir = append(os.Environ(), "DRIVEL_TEST_WORKER=1"), t.TempDir()
	_, err1 := worker.StdinPipe()
	out, err2 := worker.StdoutPipe()
	fixture.Must(t, errors.Join(err1, err2, worker.Start()))
	t.Cleanup(func() { _ = worker.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	fixture.Must(t, err)
	return "external:" + strings.TrimSpace(address)
}

// lexicon claims to be so slow that a chunk holds only a few rows.
var lexicon = modeltest.Classifier{
	Weights:         map[string]float32{"good": 2, "great": 3, "bad": -2, "dull": -1, "above": 3, "without": -3},
	SecondsPerToken: 0.02,
}

// A spy is lexicon, with a record of what it was asked and a hook that may refuse a text.
type spy struct {
	modeltest.Classifier
	mu    sync.Mutex
	asked []string
	hook  func(text string) (inRow, fatal error)
}

var spies sync.Map

func init() {
	models.RegisterClassifier("spy", func(_ context.Context, spec models.Spec) (models.Classifier, error) {
		s, _ := spies.Load(spec.URI)
		return s.(*spy), nil
	})
}

func newSpy(t *testing.T) (*spy, models.Spec) {
	t.Helper()
	s, uri := &spy{Classifier: lexicon, hook: func(string) (_, _ error) { return nil, nil }}, "spy://"+t.TempDir()
	spies.Store(uri, s)
	return s, models.Spec{URI: uri}
}

func (s *spy) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	outputs, err := s.Classifier.Classify(ctx, inputs)
	for i := 0; err == nil && i < len(inputs); i++ {
		s.asked = append(s.asked, inputs[i].Text)
		outputs[i].Err, err = s.hook(inputs[i].Text)
	}
	return outputs, err
}

func newJob(t *testing.T, files map[string]string) Job {
	t.Helper()
	return Job{Input: fixture.Write(t, files), Model: lexicon.Spec(), Output: filepath.Join(t.TempDir(), "run")}
}

var reviews = fixture.Reviews

func rowsOf[T any](t *testing.T, job Job, name string) (rows []T) {
	t.Helper()
	for row, err := range table.Read[T](t.Context(), job.Output, name) {
		fixture.Must(t, err)
		rows = append(rows, row)
	}
	return rows
}

func predict(t *testing.T, job Job) []schemas.Prediction {
	t.Helper()
	_, err := Predict(t.Context(), job)
	fixture.Must(t, err)
	return rowsOf[schemas.Prediction](t, job, "predictions")
}

// contents is every file of a run's folder.
func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	fixture.Must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func sameFiles(t *testing.T, want, got map[string]string) {
	t.Helper()
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s differs", name)
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d files, want %d", len(got), len(want))
	}
}
