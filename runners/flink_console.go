package runners

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
)

// cancel goes to Flink itself too, and waits for the job to end there. The job
// server only stops watching a job, calls it cancelled, and leaves it running.
func (f *flink) cancel(ctx context.Context, id string) error {
	all, err := f.jobs.GetJobs(ctx, &jobpb.GetJobsRequest{})
	if err != nil {
		return err
	}
	var name string
	for _, job := range all.GetJobInfo() {
		if job.GetJobId() == id {
			name = job.GetJobName()
		}
	}
	// Flink comes first, or a failure there would leave the job running and unlisted.
	if err := f.stop(ctx, name); err != nil {
		return err
	}
	if err := f.portable.cancel(ctx, id); err != nil {
		return err
	}
	return f.stop(ctx, name) // it may have been on its way to Flink
}

func (f *flink) stop(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for running := true; running; time.Sleep(300 * time.Millisecond) {
		var overview struct {
			Jobs []struct{ Jid, Name, State string }
		}
		if err := f.console(ctx, http.MethodGet, "/jobs/overview", &overview); err != nil {
			return fmt.Errorf("%w; give Flink's REST address in --flink-console", err)
		}
		running = false
		for _, job := range overview.Jobs {
			if job.Name == name && !slices.Contains([]string{"FINISHED", "FAILED", "CANCELED"}, job.State) {
				running = true
				_ = f.console(ctx, http.MethodPatch, "/jobs/"+job.Jid+"?mode=cancel", new(any)) // the next look tells
			}
		}
	}
	return nil
}

func (f *flink) console(ctx context.Context, method, path string, answer any) error {
	host, _, _ := net.SplitHostPort(f.options.Endpoint)
	base := cmp.Or(f.options.FlinkConsole, "http://"+net.JoinHostPort(host, "8081"))
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(base, "/")+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the Flink console answered %s", response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
