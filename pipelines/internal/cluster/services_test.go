package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
	"github.com/drivel-go/drivel/internal/store"
)

const (
	bucket = "s3://audit"
	// The store checks signatures, so this is a secret too.
	storeKey = "dummy-key-of-the-store"
)

// A cluster is a store, a master with the JobManager and the job server, two workers, and the laptop from which jobs are launched.
type cluster struct {
	store, master, laptop *host
	workers               []*host
	mock                  *mock
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	hosts := newHosts(t, "store", "master", "worker1", "worker2", "laptop")
	c := &cluster{store: hosts["store"], master: hosts["master"], laptop: hosts["laptop"], workers: []*host{hosts["worker1"], hosts["worker2"]}, mock: newMock(t)}
	c.mock.launcher = c.laptop.address
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": "http://" + c.store.address + ":8333", "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": storeKey, "HF_ENDPOINT": c.mock.url, emulator.SecretsVariable: c.mock.secretsURL, "NO_PROXY": "*",
	} {
		t.Setenv(name, value)
		for _, h := range append(c.workers, c.laptop) {
			h.environment = append(h.environment, name+"="+value)
		}
	}
	for _, h := range append(c.workers, c.laptop) {
		h.write(t, "mock.pem", c.mock.certificate)
		h.environment = append(h.environment, "SSL_CERT_FILE=/tmp/mock.pem")
	}
	t.Cleanup(func() { c.showLogs(t) })
	c.startStore(t)
	c.configureFlink(t, c.master)
	c.master.start(t, "jobmanager", java("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint", "--configDir", "/tmp/conf")...)
	c.master.start(t, "jobserver", java("JobServer", "--flink-master", "master:8081", "--artifacts-dir", "/tmp/artifacts",
		"--job-host", "master", "--job-port", "8099", "--artifact-port", "8098", "--expansion-port", "-1")...)
	for _, h := range c.workers {
		c.startWorker(t, h)
	}
	c.makeBucket(t)
	c.awaitWorkers(t, 2)
	await(t, "the job server", func() bool { return strings.Contains(c.master.log("jobserver"), "JobService started") })
	return c
}

func (h *host) log(name string) string {
	data, _ := os.ReadFile(filepath.Join(h.folder, name+".log")) // it may not have started
	return string(data)
}

func (c *cluster) hosts() []*host { return append([]*host{c.store, c.master, c.laptop}, c.workers...) }

// showLogs keeps those of a test that failed.
func (c *cluster) showLogs(t *testing.T) {
	if !t.Failed() {
		return
	}
	kept := filepath.Join(os.Getenv(toolsVariable), "logs")
	fixture.Must(t, os.MkdirAll(kept, 0o755))
	for _, h := range c.hosts() {
		logs, _ := filepath.Glob(filepath.Join(h.folder, "*.log")) // the pattern is sound
		for _, path := range logs {
			name := strings.TrimSuffix(filepath.Base(path), ".log")
			fixture.Must(t, os.WriteFile(filepath.Join(kept, h.name+"-"+name+".log"), []byte(h.log(name)), 0o644))
		}
	}
	t.Logf("the logs are in %s", kept)
}

func (c *cluster) startStore(t *testing.T) {
	t.Helper()
	c.store.write(t, "data/s3.json", `{"identities": [{"name": "drivel", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": "dummy", "secretKey": "`+storeKey+`"}]}]}`)
	c.store.start(t, "seaweedfs", "/tmp/opt/seaweedfs/bin/weed", "server", "-dir=/tmp/data", "-ip="+c.store.address, "-s3", "-s3.config=/tmp/data/s3.json",
		"-master.volumeSizeLimitMB=1024", "-volume.max=40", "-master.telemetry=false")
}

func (c *cluster) makeBucket(t *testing.T) {
	t.Helper()
	settings, err := config.LoadDefaultConfig(t.Context())
	fixture.Must(t, err)
	client := s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = true })
	await(t, "the store", func() bool {
		_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("audit")})
		return err == nil
	})
}

// java puts Beam's jars first, so that its services listen for other hosts as they do anywhere.
func java(args ...string) []string {
	line := []string{"java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"}
	for _, name := range []string{"java.lang", "java.util", "java.net", "java.io", "java.nio", "java.time", "sun.nio.ch"} {
		line = append(line, "--add-opens=java.base/"+name+"=ALL-UNNAMED")
	}
	return append(append(line, "-cp", "/tmp/opt/flink/lib/*:/tmp/opt/flink/classes"), args...)
}

// configureFlink takes the settings of the cluster for one machine, with other addresses.
func (c *cluster) configureFlink(t *testing.T, h *host) {
	t.Helper()
	local, err := os.ReadFile(fixture.Path("deploy/flink/conf/config.yaml"))
	fixture.Must(t, err)
	settings := strings.NewReplacer(
		"rpc.address: 127.0.0.1", "rpc.address: master", "rest.address: 127.0.0.1", "rest.address: master", "127.0.0.1", h.address,
	).Replace(string(local))
	h.write(t, "conf/config.yaml", settings+"heartbeat.timeout: 30s\n")
}

// startWorker starts a TaskManager, and a worker pool beside it. Only the pool is told of ONNX Runtime.
func (c *cluster) startWorker(t *testing.T, h *host) {
	t.Helper()
	c.configureFlink(t, h)
	h.start(t, "taskmanager", java("org.apache.flink.runtime.taskexecutor.TaskManagerRunner", "--configDir", "/tmp/conf")...)
	h.start(t, "pool", "env", "DRIVEL_ONNXRUNTIME=/tmp/opt/cluster/libonnxruntime.so", "/tmp/opt/flink/boot", "--pool", "localhost:50000")
}

// console gives an answer of Flink's REST API, or nothing.
func (c *cluster) console(path string) []byte {
	response, err := http.Get("http://" + c.master.address + ":8081" + path)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return answer
}

func (c *cluster) awaitWorkers(t *testing.T, n int) {
	t.Helper()
	await(t, "the TaskManagers", func() bool { return bytes.Contains(c.console("/overview"), fmt.Appendf(nil, `"taskmanagers":%d`, n)) })
}

type flinkJob struct{ Jid, Name, State string }

func (c *cluster) jobs(t *testing.T) []flinkJob {
	t.Helper()
	var overview struct{ Jobs []flinkJob }
	fixture.Must(t, json.Unmarshal(c.console("/jobs/overview"), &overview))
	return overview.Jobs
}

func (c *cluster) countJobs(t *testing.T, state string) (n int) {
	t.Helper()
	for _, job := range c.jobs(t) {
		if job.State == state {
			n++
		}
	}
	return n
}

func upload(t *testing.T, name, content string) string {
	t.Helper()
	fixture.Must(t, store.WriteFile(t.Context(), bucket+"/"+name, fixture.Holding(content)))
	return bucket + "/" + name
}

func uploadModel(t *testing.T, name, folder string) string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	fixture.Must(t, err)
	for _, e := range entries {
		if data, err := os.ReadFile(filepath.Join(folder, e.Name())); err == nil {
			upload(t, "models/"+name+"/"+e.Name(), string(data))
		}
	}
	return bucket + "/models/" + name
}

// files are those below a location that match a glob.
func files(t *testing.T, location, glob string) map[string]string {
	t.Helper()
	s, err := store.At(location)
	fixture.Must(t, err)
	entries, err := s.Glob(t.Context(), glob)
	fixture.Must(t, err)
	all := map[string]string{}
	for _, e := range entries {
		data, err := store.ReadAll(t.Context(), s, e.Name)
		fixture.Must(t, err)
		all[e.Name] = string(data)
	}
	return all
}
