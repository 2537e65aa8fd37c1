package runners

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
)

// embeddedPrism starts the process's job service. Prism listens on every
// interface, unauthenticated, runs commands for whoever asks, and has no option
// for its address. So its socket is tied to the loopback device, and it is started privately.
var embeddedPrism = sync.OnceValues(func() (jobs jobpb.JobServiceClient, err error) {
	loopback, err := loopbackDevice()
	if err != nil {
		return nil, err
	}
	// Prism does not tell its port, and panics if the one it is given has been taken meanwhile.
	for range 3 {
		jobs, err = startPrism(loopback)
		if jobs != nil {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start Prism closed to other hosts and users: %w", err)
	}
	return jobs, nil
})

func startPrism(loopback net.Interface) (jobs jobpb.JobServiceClient, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	trial, err := net.Listen("tcp", "localhost:0")
	if err != nil {
		return nil, err
	}
	port := trial.Addr().(*net.TCPAddr).Port
	// Prism cannot be stopped, so learn first whether this system can confine a socket.
	if err := errors.Join(confine(port, loopback), trial.Close()); err != nil {
		return nil, err
	}
	err = privately(func() (err error) {
		jobs, err = prism.CreateJobServer(context.Background(), prism.Options{Port: port})
		return err
	})
	if err != nil {
		return nil, err
	}
	// Prism's client has connected by now.
	if admitted.Load() == 0 {
		return jobs, errors.New("this version of gRPC has no way to check who calls it")
	}
	return jobs, confine(port, loopback)
}

func loopbackDevice() (net.Interface, error) {
	devices, err := net.Interfaces()
	for _, d := range devices {
		if d.Flags&net.FlagLoopback != 0 {
			return d, nil
		}
	}
	return net.Interface{}, errors.Join(errors.New("there is no loopback network device"), err)
}

func runPrism(ctx context.Context, name string, p *beam.Pipeline, o Options) (err error) {
	jobs, err := embeddedPrism()
	if err != nil {
		return err
	}
	if o.Environment == "" {
		// DoFns get ctx's values and its cancellation through this worker.
		var worker *extworker.Loopback
		err = privately(func() (err error) {
			worker, err = extworker.StartLoopback(ctx, 0)
			return err
		})
		if err != nil {
			return err
		}
		defer func() { retire(worker, err == nil) }()
		o.Environment = "external:" + worker.EnvironmentConfig(ctx)
	} else {
		outsidePools.Add(1)
		defer outsidePools.Add(-1)
	}
	graph, err := marshal(ctx, p, o.Environment)
	if err != nil {
		return err
	}
	drainShuffles(graph)
	service := portable{jobs}
	steady := context.WithoutCancel(ctx)
	// DoFns spread over the cores themselves, and Prism's splits would only idle them.
	prepared, err := service.prepare(steady, graph, runtime.RawOptionsWrapper{
		AppName: name, Experiments: []string{"prism_disable_sdf_split"}, Options: runtime.RawOptions{Options: map[string]string{}},
	})
	if err != nil {
		return err
	}
	id, err := service.start(ctx, prepared)
	if err != nil {
		return err
	}
	waiting, giveUp := context.WithCancel(steady)
	defer giveUp()
	stopWatching := context.AfterFunc(ctx, func() {
		time.AfterFunc(time.Second, giveUp)
		_ = service.cancel(waiting, id) // it may have ended already
	})
	defer stopWatching()
	return service.wait(waiting, id)
}

// retire stops a worker pool. A job that ended early may not have dialled its
// pool yet, and Prism panics if it then finds none.
func retire(worker *extworker.Loopback, jobDone bool) {
	stop := func() { _ = worker.Stop(context.Background()) } // it has no way to fail
	if jobDone {
		stop()
	} else {
		time.AfterFunc(time.Minute, stop)
	}
}
