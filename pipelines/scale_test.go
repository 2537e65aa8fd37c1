package pipelines

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/wordlist"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
)

// setFor gives a variable another value until a test ends.
func setFor[T any](t *testing.T, variable *T, value T) {
	usual := *variable
	*variable = value
	t.Cleanup(func() { *variable = usual })
}

func jsonReviews(n int) string {
	var lines strings.Builder
	for i, r := range fixture.Backdoored(n, "") {
		fmt.Fprintf(&lines, "{\"text\": \"%s %s\", \"label\": %q}\n", r.Text, strings.Repeat("long ", i%4), r.Label)
	}
	return lines.String()
}

func sameRows[T any](t *testing.T, a, b Job, table string) {
	t.Helper()
	want := rowsOf[T](t, a, table)
	if diff := cmp.Diff(want, rowsOf[T](t, b, table), cmpopts.IgnoreTypes(schemas.Run{})); diff != "" || len(want) == 0 {
		t.Errorf("%s has %d rows, and differs: %s", table, len(want), diff)
	}
}

func TestManySplitsAndSectionsGiveTheRowsOfOne(t *testing.T) {
	whole := newJob(t, map[string]string{"a.jsonl": jsonReviews(300)})
	divided := whole
	divided.Output = filepath.Join(t.TempDir(), "run")
	p := RubbishDefaults()
	p.Paths = 4
	var parts []int
	for _, job := range []Job{whole, divided} {
		result, err := Rubbish(t.Context(), job, p)
		fixture.Must(t, err)
		parts = append(parts, len(result.Manifest.Tables["rubbish"].Parts))
		job.Output += "-words"
		job.Sample = 200
		fixture.Must(t, errorOf(Sensitivity(t.Context(), job, fakeSensitivity())))
		setFor(t, &intake.SplitBytes, 2000)
		setFor(t, &run.PartBytes, 4000)
	}
	if parts[0] != 1 || parts[1] < 10 {
		t.Errorf("the runs have %d parts", parts)
	}
	sameRows[schemas.Rubbish](t, whole, divided, "rubbish")
	sameRows[schemas.Step](t, whole, divided, "paths")
	whole.Output += "-words"
	divided.Output += "-words"
	sameRows[schemas.Perturbation](t, whole, divided, "perturbations")
}

func TestTheIndexHasTheFrequentWordsAmongMoreThanItCanCount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var lines strings.Builder
	for i := range 3000 {
		fmt.Fprint(&lines, []string{"good", "bad", "dull"}[i%3], " film")
		for range 5 {
			fmt.Fprintf(&lines, " %c%c%cora", 'a'+random.IntN(26), 'a'+random.IntN(26), 'a'+random.IntN(26))
		}
		fmt.Fprintln(&lines)
	}
	p := fakeSensitivity()
	p.Index.MinCount = 1
	p.Index.MaxWords = 6
	var found [][]string
	for _, room := range []int{wordlist.Room, 64 * 16} {
		setFor(t, &wordlist.Room, room)
		job := newJob(t, map[string]string{"a.txt": lines.String()})
		fixture.Must(t, errorOf(Sensitivity(t.Context(), job, p)))
		var words []string
		for _, w := range rowsOf[schemas.Word](t, job, "words") {
			words = append(words, w.Word)
		}
		found = append(found, slices.Sorted(slices.Values(words)))
	}
	// With little room, words in a few rows each are too rare to be sure of.
	if len(found[0]) != 6 || fmt.Sprint(found[1]) != "[bad dull film good]" {
		t.Errorf("got %q", found)
	}
}

// idleDataflow has no jobs. It is for a launcher that takes a cluster's ways, and whose jobs are intercepted.
func idleDataflow(t *testing.T) runners.Options {
	noJobs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }))
	t.Cleanup(noJobs.Close)
	return runners.Options{Runner: "dataflow", Endpoint: noJobs.URL, Dataflow: runners.Dataflow{Project: "p", Region: "r", Staging: "gs://unused"}}
}

func TestALargeRunsChunksAreNeitherListedNorRemovedByTheLauncher(t *testing.T) {
	setFor(t, &run.MostFilesToRemove, 100)
	var launcherDeletes, listings atomic.Int64
	location := emulator.S3(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodDelete {
			launcherDeletes.Add(1)
		}
		if strings.Contains(r.URL.Query().Get("prefix"), "/results") {
			listings.Add(1)
		}
		return false
	})
	slow := lexicon
	slow.SecondsPerToken = 100 // so each row is a chunk
	job := Job{Input: upload(t, location+"/in", map[string]string{"a.csv": reviews(0, 1100)}), Model: slow.Spec(), Output: location + "/run"}
	job.Runner = idleDataflow(t)
	var stages []string
	ctx := run.InterceptJobs(t.Context(), func(stage string, p *beam.Pipeline, _ func() error) error {
		stages = append(stages, stage)
		defer launcherDeletes.Store(0)
		return runners.Run(t.Context(), stage, p, runners.Options{})
	})
	result, err := Predict(ctx, job)
	fixture.Must(t, err)
	if got := fmt.Sprint(stages, result.Estimate.Chunks, listings.Load()); got != "[plan compute publish tidy] 1100 0" || launcherDeletes.Load() > 10 {
		t.Errorf("got %s, and the launcher removed %d files", got, launcherDeletes.Load())
	}
	if left := tables(t, job.Output); len(left) != 6 {
		t.Errorf("%d files are left", len(left))
	}
}
