package runners

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/dataflow/dataflowlib"
	df "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/protobuf/proto"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
)

type dataflow struct {
	Dataflow
	options Options
	jobs    *df.ProjectsLocationsJobsService
}

func newDataflow(ctx context.Context, o Options) (cluster, error) {
	settings := []option.ClientOption{option.WithScopes(df.CloudPlatformScope)}
	if o.Endpoint != "" {
		settings = append(settings, option.WithEndpoint(o.Endpoint))
	}
	if strings.HasPrefix(o.Endpoint, "http://") { // a token never travels in the clear
		settings = append(settings, option.WithoutAuthentication())
	}
	service, err := df.NewService(context.WithoutCancel(ctx), settings...)
	if err != nil {
		return nil, fault.Flag("runner", "dataflow needs credentials, as from gcloud auth application-default login: %w", err)
	}
	return &dataflow{o.Dataflow, o, service.Projects.Locations.Jobs}, nil
}

func (*dataflow) Close() error { return nil }

// A translation is a job, and the files to stage for it by their names in the staging folder.
type translation struct {
	job   *df.Job
	files map[string][]byte
}

// translate does what Beam's own runner does, without its flags or any request.
func translate(ctx context.Context, name string, p *beam.Pipeline, o Options) (*translation, error) {
	path, err := o.workerBinary()
	if err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	d, staging := o.Dataflow, strings.TrimSuffix(o.Dataflow.Staging, "/")+"/"
	environment := cmp.Or(o.Environment, "docker:gcr.io/cloud-dataflow/v1beta3/beam_go_sdk:"+core.SdkVersion)
	graph, err := marshal(ctx, p, environment)
	if err != nil {
		return nil, err
	}
	binaryHash := fmt.Sprintf("%x", sha256.Sum256(binary))
	worker := binaryHash + "/worker"
	payload, err := proto.Marshal(&pipepb.ArtifactUrlPayload{Url: staging + worker, Sha256: binaryHash})
	if err == nil {
		err = graphx.UpdateDefaultEnvWorkerType(graphx.URNArtifactURLType, payload, graph)
	}
	if err != nil {
		return nil, err
	}
	encoded, err := proto.Marshal(graph)
	if err != nil {
		return nil, err
	}
	graphHash := fmt.Sprintf("%x", sha256.Sum256(encoded))
	job, err := dataflowlib.Translate(ctx, graph, &dataflowlib.JobOptions{
		Name: name, Project: d.Project, Region: d.Region, Labels: d.Labels, TempLocation: staging + "tmp",
		Experiments: []string{"beam_fn_api", "use_runner_v2", "use_unified_worker", "use_portable_job_submission"},
		MachineType: d.MachineType, NumWorkers: d.Workers, MaxNumWorkers: d.MaxWorkers, ServiceAccountEmail: d.ServiceAccount,
		Network: d.Network, Subnetwork: d.Subnetwork, NoUsePublicIPs: d.PrivateIPs,
		ContainerImage: strings.TrimPrefix(environment, "docker:"), WorkerHash: binaryHash,
	}, staging+worker, staging+graphHash+"/model", graphHash)
	return &translation{job, map[string][]byte{worker: binary, graphHash + "/model": encoded}}, err
}

// DataflowJob is the JSON that Run would submit. It needs no account and sends nothing.
func DataflowJob(ctx context.Context, name string, p *beam.Pipeline, o Options) ([]byte, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	t, err := translate(ctx, name, p, o)
	if err != nil {
		return nil, err
	}
	return t.job.MarshalJSON()
}

// stage uploads the files that are not there yet. They are named by their digests.
func (d *dataflow) stage(ctx context.Context, files map[string][]byte) error {
	folder, err := store.At(d.Staging)
	if err != nil {
		return err
	}
	for name, data := range files {
		there, err := folder.Glob(ctx, name)
		if err == nil && len(there) == 0 {
			err = folder.Create(ctx, name, func(w io.Writer) error {
				_, err := io.Copy(w, bytes.NewReader(data))
				return err
			})
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("--dataflow-staging: %w", err)
		}
	}
	return nil
}

func (d *dataflow) submit(ctx context.Context, name string, p *beam.Pipeline) (string, error) {
	t, err := translate(ctx, name, p, d.options)
	if err == nil {
		err = d.stage(ctx, t.files)
	}
	if err != nil {
		return "", err
	}
	job, err := d.jobs.Create(d.Project, d.Region, t.job).Context(context.WithoutCancel(ctx)).Do()
	if err != nil {
		return "", explain(err)
	}
	progress.Notef(ctx, "Dataflow job: https://console.cloud.google.com/dataflow/jobs/%s/%s?project=%s", d.Region, job.Id, d.Project)
	return job.Id, nil
}

// explain tells the user's mistakes from what may pass.
func explain(err error) error {
	if err == nil {
		return nil
	}
	answer, ok := errors.AsType[*googleapi.Error](err)
	if ok && answer.Code >= http.StatusBadRequest && answer.Code <= http.StatusNotFound {
		return fault.Invalid("Dataflow refuses (%d): %s", answer.Code, answer.Message)
	}
	return fmt.Errorf("cannot reach Dataflow: %w", err)
}

func (d *dataflow) active(ctx context.Context) (map[string]string, error) {
	names := map[string]string{}
	return names, explain(d.jobs.List(d.Project, d.Region).Filter("ACTIVE").Pages(ctx, func(page *df.ListJobsResponse) error {
		for _, job := range page.Jobs {
			names[job.Id] = job.Name
		}
		return nil
	}))
}

func (d *dataflow) cancel(ctx context.Context, id string) error {
	_, err := d.jobs.Update(d.Project, d.Region, id, &df.Job{RequestedState: "JOB_STATE_CANCELLED"}).Context(ctx).Do()
	return explain(err)
}

func (d *dataflow) wait(ctx context.Context, id string) error {
	const longestOutage = 5 * time.Minute
	answered := time.Now()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 15*time.Second) {
		job, err := d.jobs.Get(d.Project, d.Region, id).Context(ctx).Do()
		if err = explain(err); err == nil {
			answered = time.Now()
		} else if errors.Is(err, fault.ErrInvalid) || time.Since(answered) > longestOutage {
			return fmt.Errorf("the job %s may still be running: %w", id, err)
		}
		switch cmp.Or(job, new(df.Job)).CurrentState {
		case "JOB_STATE_DONE":
			return nil
		case "JOB_STATE_CANCELLED", "JOB_STATE_DRAINED", "JOB_STATE_UPDATED":
			return ErrCancelled
		case "JOB_STATE_FAILED":
			return d.failure(ctx, id)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// failure is a worker's own error if there is one, and else Dataflow's first.
func (d *dataflow) failure(ctx context.Context, id string) error {
	list, err := d.jobs.Messages.List(d.Project, d.Region, id).MinimumImportance("JOB_MESSAGE_ERROR").Context(ctx).Do()
	if err != nil || len(list.JobMessages) == 0 {
		return errors.Join(fmt.Errorf("the Dataflow job %s failed", id), err)
	}
	for _, m := range list.JobMessages {
		if text := errors.New(m.MessageText); fault.Recover(text) != text {
			return fault.Recover(text)
		}
	}
	return fmt.Errorf("the Dataflow job %s failed: %.500s", id, list.JobMessages[0].MessageText)
}
