package runners

import (
	"cmp"
	"net"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/drivel-go/drivel/internal/fault"
)

// Options choose where a pipeline runs. The zero value is embedded Prism, with
// its worker in this process.
type Options struct {
	// Runner is "prism", "flink" or "dataflow".
	Runner string
	// Endpoint is the host:port of Flink's job server, by default localhost:8099, or a URL in place of Dataflow's own.
	Endpoint string
	// FlinkConsole is the URL of Flink's REST API, for cancelling. The default is port 8081 of the job server's host.
	FlinkConsole string
	// FlinkStaging, if set, is a folder in a bucket from which drivel's boot loader takes the worker binary. Otherwise
	// every TaskManager must see the job server's disk. Package pipelines sets it, where the output is in a bucket.
	FlinkStaging string
	// Parallelism is Flink's. 0 leaves it to the job server.
	Parallelism int
	// Environment says how workers start: "process:PATH" runs a boot loader,
	// "docker:IMAGE" a container, and "external:HOST:PORT" asks a worker pool. The
	// default is this process on Prism, and Beam's Go image elsewhere.
	Environment string
	// WorkerBinary is this program built for the workers, by default the running one.
	WorkerBinary string
	Dataflow     Dataflow
	// Work, if set, decides how many workers a Dataflow job starts, up to its MaxWorkers. Package pipelines sets it for each job.
	Work Work
}

// Work is an estimate of what a pipeline has to do.
type Work struct {
	CoreSeconds float64
	// Pieces is how many cores it can keep busy.
	Pieces int
}

// Dataflow is the settings of that runner. The first three are needed.
type Dataflow struct {
	Project, Region string
	// Staging is a gs:// folder for the worker binary, the graph and Dataflow's temporary files.
	Staging             string
	MachineType         string
	Workers, MaxWorkers int64
	ServiceAccount      string
	Network, Subnetwork string
	PrivateIPs          bool
	Labels              map[string]string
	// Zone lies in Region. By default the service chooses it.
	Zone string
	// DiskType is such as pd-ssd. By default it is hyperdisk-balanced on machines that take no other.
	DiskType string
	DiskGB   int64
	// KMSKey encrypts the job's state, as projects/P/locations/L/keyRings/R/cryptoKeys/K.
	KMSKey      string
	Experiments []string
}

// Remote reports whether workers may be on other machines.
func (o Options) Remote() bool { return o.Runner == "flink" || o.Runner == "dataflow" }

// label is Google Cloud's rule for a label's key and its value.
var label = sync.OnceValue(func() *regexp.Regexp { // It is slow to compile.
	return regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}=[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
})

var kmsKey = regexp.MustCompile(`^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+$`)

// Validate reports every bad field, by the name of its flag.
func (o Options) Validate() error {
	var c fault.Checks
	kind, config, _ := strings.Cut(o.Environment, ":")
	allowed := map[string]string{"prism": "external", "flink": "process docker external", "dataflow": "docker"}[cmp.Or(o.Runner, "prism")]
	if allowed == "" {
		return fault.Flag("runner", "is %q; it must be prism, flink or dataflow", o.Runner)
	}
	c.RequireFlag("environment", o.Environment == "" || config != "" && strings.Contains(" "+allowed+" ", " "+kind+" "),
		"is %q; this runner takes KIND:SETTING, where KIND is one of: %s", o.Environment, allowed)
	c.Require(o.Remote() || o.Endpoint+o.WorkerBinary == "", "--endpoint and --worker-binary are for --runner flink or dataflow")
	c.RequireFlag("parallelism", o.Parallelism == 0 || o.Parallelism > 0 && o.Runner == "flink", "is for --runner flink, and must be above 0")
	c.RequireFlag("flink-console", o.FlinkConsole == "" || o.Runner == "flink" && strings.HasPrefix(o.FlinkConsole, "http"), "is a URL, for --runner flink")
	if _, _, err := net.SplitHostPort(o.Endpoint); o.Runner == "flink" && o.Endpoint != "" {
		c.RequireFlag("endpoint", err == nil && !strings.Contains(o.Endpoint, "/"), "is %q; give the HOST:PORT of Beam's job server for Flink", o.Endpoint)
	}
	d := o.Dataflow
	if o.Runner != "dataflow" {
		c.Require(reflect.ValueOf(d).IsZero(), "the --dataflow- flags are for --runner dataflow")
		return c.Err()
	}
	c.RequireFlag("runner", d.Project != "" && d.Region != "", "dataflow needs --dataflow-project and --dataflow-region")
	c.RequireFlag("runner", strings.HasPrefix(d.Staging, "gs://"), "dataflow needs --dataflow-staging, a gs:// folder")
	c.RequireFlag("dataflow-workers", d.Workers >= 0 && (d.MaxWorkers == 0 || d.MaxWorkers >= max(1, d.Workers)), "must be from 0 to --dataflow-max-workers")
	c.RequireFlag("dataflow-zone", d.Zone == "" || strings.HasPrefix(d.Zone, d.Region+"-"), "is %q, which does not lie in %s", d.Zone, d.Region)
	c.RequireFlag("dataflow-disk-size", d.DiskGB >= 0, "must not be negative")
	c.RequireFlag("dataflow-kms-key", d.KMSKey == "" || kmsKey.MatchString(d.KMSKey), "must be projects/P/locations/L/keyRings/R/cryptoKeys/K")
	for key, value := range d.Labels {
		c.RequireFlag("dataflow-label", label().MatchString(key+"="+value), "%s=%s must be up to 63 lower-case letters, digits, _ and - on each side", key, value)
	}
	return c.Err()
}
