package run_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/proto"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/transforms/sink"
)

const (
	files, rowsEach = 100_000, 10_000
	// latency is added to each of the launcher's requests.
	latency = 20 * time.Millisecond
	output  = "s3://audit/run"
	// clusterVariable makes this binary the launcher, and has the address of what stands in for its cluster.
	clusterVariable = "DRIVEL_TEST_STAND_IN"
)

// model is priced as DistilBERT is.
var model = modeltest.Classifier{Weights: fixture.Cues(), SecondsPerToken: 1e-3}.Spec()

func TestMain(m *testing.M) {
	flag.Parse()
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	cluster := os.Getenv(clusterVariable)
	if cluster == "" {
		os.Exit(m.Run())
	}
	if err := launch(cluster); err != nil {
		log.New(os.Stderr, "", 0).Fatal(err)
	}
}

// launch is the real launcher, but that it posts each graph to the stand-in.
func launch(cluster string) error {
	ctx := run.InterceptJobs(context.Background(), func(stage string, p *beam.Pipeline, _ func() error) error {
		edges, _, err := p.Build()
		if err != nil {
			return err
		}
		graph, err := graphx.Marshal(edges, &graphx.Options{Environment: new(pipepb.Environment)})
		if err != nil {
			return err
		}
		response, err := http.Post(fmt.Sprintf("%s/%s?bytes=%d", cluster, stage, proto.Size(graph)), "", nil)
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
	_, err := pipelines.Predict(ctx, pipelines.Job{Input: "s3://audit/in/", Output: output, Model: model, Runner: runners.Options{
		Runner: "dataflow", Endpoint: cluster, Dataflow: runners.Dataflow{Project: "p", Region: "r", Staging: "gs://unused"},
	}})
	fmt.Print(peakMemory())
	return err
}

// peakMemory is this process's, in MiB.
func peakMemory() int {
	status, _ := os.ReadFile("/proc/self/status") // the benchmark has seen it
	kib, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	return kib >> 10
}

// A simulation is a store whose input files all have the same rows, and workers that commit only what the launcher reads.
type simulation struct {
	b    *testing.B
	file string
	// chunks and receipt are those of a real run on that file.
	chunks  []run.Chunk
	receipt sink.Receipt

	mu       sync.Mutex
	requests map[string]int
	// worked is the workers' time.
	worked time.Duration
}

func (s *simulation) runOneFile() {
	job := pipelines.Job{Input: fixture.Write(s.b, map[string]string{"a.jsonl": s.file}), Output: s.b.TempDir(), Model: model}
	ctx := run.InterceptJobs(s.b.Context(), func(stage string, _ *beam.Pipeline, submit func() error) (err error) {
		if err = submit(); err != nil || stage != "publish" {
			return err
		}
		dir := s.dir(job.Output)
		if s.chunks, err = run.FirstSection(s.b.Context(), dir); err != nil {
			return err
		}
		return dir.Load(s.b.Context(), "published/predictions/part-00000.parquet", &s.receipt)
	})
	_, err := pipelines.Predict(ctx, job)
	fixture.Must(s.b, err)

	// Of the rows to study, one part among thousands sends only its share.
	const share = 7
	counts := catalog.NewCounts()
	counts.Evidence.Drawn.Most = share
	fixture.Must(s.b, counts.Merge(s.receipt.Tally))
	s.receipt.Tally, err = counts.Pack()
	fixture.Must(s.b, err)
}

func (s *simulation) dir(location string) workdir.Dir {
	owner, err := workdir.Dir{Location: location}.Owner(s.b.Context())
	fixture.Must(s.b, err)
	return workdir.Dir{Location: location, Run: owner}
}

// answerForStore counts the launcher's requests, and answers those for the input.
func (s *simulation) answerForStore(w http.ResponseWriter, r *http.Request) (answered bool) {
	kind, query := r.Method, r.URL.Query()
	if query.Has("list-type") {
		kind = "LIST"
	}
	if strings.Contains(r.Header.Get("Authorization"), "Credential=launcher") {
		s.mu.Lock()
		s.requests[kind]++
		s.mu.Unlock()
		time.Sleep(latency)
	}
	modified := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	if strings.HasPrefix(r.URL.Path, "/audit/in/") {
		http.ServeContent(w, r, "", modified, strings.NewReader(s.file))
		return true
	}
	name, isInput := strings.CutPrefix(query.Get("prefix"), "in/")
	if !isInput {
		return false
	}
	first, _ := strconv.Atoi(query.Get("continuation-token") + strings.TrimSuffix(name, ".jsonl"))
	end := min(first+1000, files)
	if name != "" {
		end = first + 1
	}
	fmt.Fprint(w, "<ListBucketResult>")
	for i := first; i < end; i++ {
		fmt.Fprintf(w, "<Contents><Key>in/%06d.jsonl</Key><Size>%d</Size><LastModified>%s</LastModified></Contents>", i, len(s.file), modified.Format(time.RFC3339))
	}
	if name == "" && end < files {
		fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%d</NextContinuationToken>", end)
	}
	fmt.Fprint(w, "</ListBucketResult>")
	return true
}

// ServeHTTP takes a job. For anything else it is a Dataflow that has none.
func (s *simulation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, "{}")
	if r.Method != http.MethodPost {
		return
	}
	stage, start, dir := path.Base(r.URL.Path), time.Now(), s.dir(output)
	switch stage {
	case "plan":
		fixture.Must(s.b, run.GatherCopies(r.Context(), dir, files, s.chunks))
		s.b.Logf("one worker gathers %d chunks in %.1f s and %d MiB", files*len(s.chunks), time.Since(start).Seconds(), peakMemory())
	case "publish":
		rows, err := run.SectionRows(r.Context(), dir)
		fixture.Must(s.b, err)
		folder, err := store.At(output)
		fixture.Must(s.b, err)
		for n := range rows {
			part := columnar.PartName("predictions", n, "parquet")
			fixture.Must(s.b, folder.Create(r.Context(), part, func(io.Writer) error { return nil }))
			fixture.Must(s.b, dir.Commit(r.Context(), "published/"+part, sink.Receipt{Rows: rows[n], Tally: s.receipt.Tally}))
		}
		s.b.Logf("there are %d parts", len(rows))
	}
	s.b.Logf("the %s graph has %s bytes", stage, r.FormValue("bytes"))
	s.worked += time.Since(start)
}

// BenchmarkABillionRows measures the launcher of drivel predict, from its start to its end, with no time for its jobs.
func BenchmarkABillionRows(b *testing.B) {
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip("reads memory as Linux gives it")
	}
	var file strings.Builder
	for _, r := range fixture.Backdoored(rowsEach, "") {
		fmt.Fprintf(&file, "{\"text\": \"%s, and %[1]s, and %[1]s\", \"label\": %q}\n", r.Text, r.Label)
	}
	for b.Loop() {
		s := &simulation{b: b, file: file.String(), requests: map[string]int{}}
		s.runOneFile()
		emulator.S3(b, s.answerForStore)
		cluster := httptest.NewServer(s)
		launcher := exec.CommandContext(b.Context(), os.Args[0])
		launcher.Env = append(os.Environ(), clusterVariable+"="+cluster.URL, "AWS_ACCESS_KEY_ID=launcher")
		launcher.Stderr = os.Stderr
		start := time.Now()
		memory, err := launcher.Output()
		fixture.Must(b, err)
		cluster.Close()
		used := launcher.ProcessState.UserTime() + launcher.ProcessState.SystemTime()
		b.Logf("the launcher takes %.1f s, %.1f s of a core, and %s MiB", (time.Since(start) - s.worked).Seconds(), used.Seconds(), memory)
		for _, kind := range slices.Sorted(maps.Keys(s.requests)) {
			b.ReportMetric(float64(s.requests[kind]), kind+"/op")
		}
	}
}
