package runners

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	df "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/protobuf/proto"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
	"github.com/drivel-go/drivel/internal/store"
)

// A fakeDataflow has the calls of the v1b3 API that drivel makes. It runs nothing: a job's name says how it ends.
type fakeDataflow struct {
	sync.Mutex
	jobs   []*df.Job
	polled func()
}

func (f *fakeDataflow) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.Lock()
	defer f.Unlock()
	rest, known := strings.CutPrefix(r.URL.Path, "/v1b3/projects/p/locations/r/jobs")
	id, job := path.Base(rest), new(df.Job)
	_ = json.NewDecoder(r.Body).Decode(job)
	at := slices.IndexFunc(f.jobs, func(j *df.Job) bool { return j.Id == id })
	var answer any
	switch {
	case !known:
		w.WriteHeader(http.StatusForbidden)
		answer = map[string]any{"error": map[string]any{"code": 403, "message": "no such project"}}
	case r.Method == http.MethodPost:
		job.Id, job.CurrentState = fmt.Sprint("id", len(f.jobs)), "JOB_STATE_RUNNING"
		f.jobs, answer = append(f.jobs, job), job
	case rest == "":
		answer = df.ListJobsResponse{Jobs: slices.DeleteFunc(slices.Clone(f.jobs), func(j *df.Job) bool { return j.CurrentState != "JOB_STATE_RUNNING" })}
	case id == "messages":
		answer = df.ListJobMessagesResponse{JobMessages: []*df.JobMessage{
			{MessageText: "Workflow failed."}, {MessageText: "process bundle failed: " + fault.Mark(fault.Invalid(message)).Error() + "\n\tplan…"},
		}}
	case r.Method == http.MethodPut:
		f.jobs[at].CurrentState, answer = job.RequestedState, f.jobs[at]
	default:
		if answer = f.jobs[at]; f.polled != nil {
			f.polled()
		} else {
			f.jobs[at].CurrentState = "JOB_STATE_" + strings.ToUpper(f.jobs[at].Name)
		}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func onFakeDataflow(t *testing.T) (*fakeDataflow, Options, *beam.Pipeline) {
	t.Helper()
	if runtime.GOOS+runtime.GOARCH != "linuxamd64" {
		t.Skip("this binary cannot be its own worker")
	}
	f := new(fakeDataflow)
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	p, s := beam.NewPipelineWithRoot()
	beam.ParDo0(s, act, beam.Create(s, "nothing"))
	return f, Options{Runner: "dataflow", Endpoint: server.URL, Dataflow: Dataflow{
		Project: "p", Region: "r", Staging: emulator.GCS(t) + "/staging", MachineType: "c3d-highcpu-8", Workers: 2, MaxWorkers: 9,
		ServiceAccount: "a@p.example", Network: "n", Subnetwork: "regions/r/subnetworks/s", PrivateIPs: true, Labels: map[string]string{"team": "ml"},
	}}, p
}

func staged(t *testing.T, url, digest string) []byte {
	t.Helper()
	folder, name := path.Split(url)
	s, err := store.At(folder)
	fixture.Must(t, err)
	data, err := store.ReadAll(t.Context(), s, name)
	if fixture.Must(t, err); fmt.Sprintf("%x", sha256.Sum256(data)) != digest {
		t.Errorf("%s does not have the digest that the job gives", url)
	}
	return data
}

func TestDataflowGetsTheJobItsGraphAndThisBinary(t *testing.T) {
	f, o, p := onFakeDataflow(t)
	fixture.Must(t, Run(t.Context(), "done", p, o))
	job := f.jobs[0]
	env, pool := job.Environment, job.Environment.WorkerPools[0]
	got := fmt.Sprintln(job.Type, job.Labels, env.ServiceAccountEmail, env.TempStoragePrefix, slices.Contains(env.Experiments, "use_runner_v2"),
		pool.MachineType, pool.NumWorkers, pool.AutoscalingSettings.MaxNumWorkers, pool.Network, pool.Subnetwork, pool.IpConfiguration)
	if got != "JOB_TYPE_BATCH map[team:ml] a@p.example gs://audit/staging/tmp true c3d-highcpu-8 2 9 n regions/r/subnetworks/s WORKER_IP_PRIVATE\n" {
		t.Errorf("got %s", got)
	}
	self, err := os.ReadFile(os.Args[0])
	if worker := pool.Packages[0]; err != nil || !slices.Equal(staged(t, worker.Location, worker.Sha256), self) {
		t.Errorf("the worker is not this binary: %v", err)
	}
	var sdk struct {
		Options struct{ PipelineURL, PipelineProtoHash string }
	}
	var graph pipepb.Pipeline
	fixture.Must(t, json.Unmarshal(env.SdkPipelineOptions, &sdk))
	fixture.Must(t, proto.Unmarshal(staged(t, sdk.Options.PipelineURL, sdk.Options.PipelineProtoHash), &graph))
	var artifact pipepb.ArtifactUrlPayload
	fixture.Must(t, proto.Unmarshal(graph.GetComponents().GetEnvironments()["go"].GetDependencies()[0].GetTypePayload(), &artifact))
	if artifact.GetUrl() != pool.Packages[0].Location || !strings.Contains(pool.SdkHarnessContainerImages[0].ContainerImage, "beam_go_sdk:") {
		t.Errorf("the graph's worker is %v", &artifact)
	}
}

func TestHowADataflowJobEnds(t *testing.T) {
	f, o, p := onFakeDataflow(t)
	if err := Run(t.Context(), "failed", p, o); !errors.Is(err, fault.ErrInvalid) || err.Error() != message {
		t.Errorf("a failure gave %v", err)
	}
	if err := Run(t.Context(), "cancelled", p, o); !errors.Is(err, ErrCancelled) {
		t.Errorf("a cancelled job gave %v", err)
	}
	// A job that is still running is found, not submitted again, and Ctrl-C cancels it.
	ctx, interrupt := context.WithCancel(t.Context())
	f.Lock()
	f.jobs, f.polled = []*df.Job{{Id: "old", Name: "slow", CurrentState: "JOB_STATE_RUNNING"}}, interrupt
	f.Unlock()
	if err := Run(ctx, "slow", p, o); !errors.Is(err, context.Canceled) || len(f.jobs) != 1 || f.jobs[0].CurrentState != "JOB_STATE_CANCELLED" {
		t.Errorf("got %v, and the jobs %+v", err, f.jobs)
	}
	o.Dataflow.Project = "other"
	fixture.Invalid(t, Check(t.Context(), o), "no such project")
	o.Dataflow.MachineType = "t2a-standard-4"
	fixture.Invalid(t, Check(t.Context(), o), "GOOS=linux GOARCH=arm64 go build")
}
