package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/drivel-go/drivel/internal/fault"
)

// flink is Beam's job server in front of a Flink cluster.
type flink struct {
	portable
	*grpc.ClientConn
	options Options
}

func dial(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)))
}

func newFlink(o Options) (cluster, error) {
	o.Endpoint = cmp.Or(o.Endpoint, "localhost:8099")
	conn, err := dial(o.Endpoint)
	return &flink{portable{jobpb.NewJobServiceClient(conn)}, conn, o}, err
}

func (f *flink) active(ctx context.Context) (map[string]string, error) {
	all, err := f.jobs.GetJobs(ctx, &jobpb.GetJobsRequest{})
	if err != nil {
		return nil, fmt.Errorf("no Beam job server for Flink answers at %s (%s); start one, or give its --endpoint", f.options.Endpoint, status.Convert(err).Message())
	}
	names := map[string]string{}
	for _, job := range all.GetJobInfo() {
		if !ended(job.GetState()) && job.GetState() != jobpb.JobState_CANCELLING {
			names[job.GetJobId()] = job.GetJobName()
		}
	}
	return names, nil
}

func (f *flink) submit(ctx context.Context, name string, p *beam.Pipeline) (string, error) {
	binary, err := f.options.workerBinary()
	if err != nil {
		return "", err
	}
	graph, err := marshal(ctx, p, f.options.Environment)
	if err == nil {
		err = runnerlib.UpdateGoEnvironmentWorker(binary, graph)
	}
	if err != nil {
		return "", err
	}
	prepared, err := f.prepare(ctx, name, graph, cmp.Or(f.options.Parallelism, -1))
	if err != nil {
		return "", err
	}
	// A job server that calls itself localhost means its own machine.
	address := prepared.GetArtifactStagingEndpoint().GetUrl()
	if port, local := strings.CutPrefix(address, "localhost:"); local {
		host, _, _ := net.SplitHostPort(f.options.Endpoint)
		address = net.JoinHostPort(host, port)
	}
	artifacts, err := dial(address)
	if err != nil {
		return "", err
	}
	defer artifacts.Close()
	if err := runnerlib.StageViaPortableAPI(ctx, artifacts, binary, prepared.GetStagingSessionToken()); err != nil {
		return "", fmt.Errorf("cannot send the worker binary to the job server at %s: %w", address, err)
	}
	return f.start(ctx, prepared)
}

// wait cuts a Java stack trace down to its last cause, unless a worker's own error is in it.
func (f *flink) wait(ctx context.Context, id string) error {
	err := f.portable.wait(ctx, id)
	if err == nil {
		return nil
	}
	if own := fault.Recover(err); own != err {
		return own
	}
	var lines []string
	for line := range strings.Lines(err.Error()) {
		if !strings.HasPrefix(line, "\t") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	switch last := lines[len(lines)-1]; {
	case errors.Is(err, ErrCancelled), strings.Contains(err.Error(), "JobCancellationException"), strings.Contains(last, "Job was cancelled"):
		return ErrCancelled
	case strings.Contains(last, "IOException: error="): // from exec
		return fault.Invalid("Flink cannot start a worker (%.300s); --environment must name something that every TaskManager can run", last)
	default:
		return fmt.Errorf("on Flink: %.500s", last)
	}
}
