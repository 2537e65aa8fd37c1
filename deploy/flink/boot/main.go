// Boot is a loader for Flink's process environment: it fetches a job's worker
// binary from the TaskManager, and runs it. Beam's own is made for containers.
// Two of those on one machine overwrite each other's download, and each leaves a copy behind.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/apache/beam/sdks/v2/go/container/tools"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/artifact"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
)

func main() {
	id, provision := flag.String("id", "", "the worker's name"), flag.String("provision_endpoint", "", "where to learn all else")
	flag.String("semi_persist_dir", "", "not used")
	flag.Parse()
	ctx, stop := signal.NotifyContext(grpcx.WriteWorkerID(context.Background(), *id), syscall.SIGTERM)
	// A worker would wait for ever for a TaskManager that has been killed.
	go func() {
		for parent := os.Getppid(); os.Getppid() == parent; {
			time.Sleep(time.Second)
		}
		stop()
	}()
	worker, err := start(ctx, *id, *provision)
	if err == nil {
		err = worker.Wait()
	}
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func start(ctx context.Context, id, provision string) (*exec.Cmd, error) {
	info, err := tools.ProvisionInfo(ctx, provision)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "worker-*")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) // a program that has started needs no name
	files, err := artifact.Materialize(ctx, info.GetArtifactEndpoint().GetUrl(), info.GetDependencies(), info.GetRetrievalToken(), folder)
	if err != nil || len(files) != 1 {
		return nil, errors.Join(errors.New("the job did not give one worker binary"), err)
	}
	name, _ := artifact.MustExtractFilePayload(files[0])
	path := filepath.Join(folder, name)
	if err := os.Chmod(path, 0o700); err != nil {
		return nil, err
	}
	worker := exec.CommandContext(ctx, path, "--worker=true", "--id="+id,
		"--logging_endpoint="+info.GetLoggingEndpoint().GetUrl(), "--control_endpoint="+info.GetControlEndpoint().GetUrl())
	worker.Env = append(os.Environ(), "RUNNER_CAPABILITIES="+strings.Join(info.GetRunnerCapabilities(), " "))
	worker.Stdout, worker.Stderr = os.Stdout, os.Stderr
	return worker, worker.Start()
}
