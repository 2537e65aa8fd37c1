package pipelines

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/runners"
)

func onFlink(t *testing.T, job Job, parallelism int) Job {
	t.Helper()
	home := os.Getenv("DRIVEL_TEST_FLINK")
	if home == "" {
		t.Skip("needs a cluster; make flink-test starts one")
	}
	job.Output = filepath.Join(t.TempDir(), "run")
	job.Runner = runners.Options{Runner: "flink", Parallelism: parallelism, Environment: "process:" + home + "/boot"}
	return job
}

func TestFlinkGivesPrismsBytes(t *testing.T) {
	data, err := os.ReadFile(fixture.Path("examples/reviews.csv"))
	fixture.Must(t, err)
	input := fixture.Write(t, map[string]string{"a.csv": string(data), "b.csv": reviews(0, 9), "c.csv": "text\nA third file.\n"})
	words := func(exhaustive bool) func(Job) (*Result, error) {
		p := fakeSensitivity()
		p.MLM, p.Bandit.Exhaustive = models.Spec{URI: fixture.Model("distilbert-mlm")}, exhaustive
		return func(job Job) (*Result, error) { return Sensitivity(t.Context(), job, p) }
	}
	training := tinyShortcutsJob(t).Input
	explained, source := RubbishDefaults(), tinyJob(t)
	explained.Paths, explained.Similarity = 3, models.Spec{URI: fixture.Model("bert")}
	searched(t, source, RubbishDefaults())
	for name, run := range map[string]func(Job) (*Result, error){
		"predict":    func(job Job) (*Result, error) { return Predict(t.Context(), job) },
		"rubbish":    func(job Job) (*Result, error) { return Rubbish(t.Context(), job, explained) },
		"invariance": func(job Job) (*Result, error) { return Invariance(t.Context(), job, InvarianceParams{}) },
		"audit": func(job Job) (*Result, error) {
			p := AuditDefaults()
			p.Budget = 12_000
			p.Shortcuts = tinyShortcuts()
			p.Train = training
			p.Sensitivity.MLM = models.Spec{URI: fixture.Model("distilbert-mlm")}
			all, err := Audit(t.Context(), job, p)
			if err == nil && all["shortcuts"] == nil {
				err = errors.New("the audit has no search for shortcuts")
			}
			return all["rubbish"], err
		},
		"transfer": func(job Job) (*Result, error) {
			job.Input = source.Output
			return Transfer(t.Context(), job, TransferParams{Targets: []Target{{Model: source.Model}}})
		},
		"budget":     words(false),
		"exhaustive": words(true),
	} {
		t.Run(name, func(t *testing.T) {
			prism := tinyJob(t)
			prism.Input, prism.Sample, prism.Model = input, 30, models.Spec{URI: fixture.Model("bert"), Precision: "int8"}
			for _, job := range []Job{prism, onFlink(t, prism, 1), onFlink(t, prism, 4)} {
				_, err := run(job)
				fixture.Must(t, err)
				sameFiles(t, contents(t, prism.Output), contents(t, job.Output))
			}
		})
	}
}

func TestFlinkFindsPrismsShortcuts(t *testing.T) {
	prism := tinyShortcutsJob(t)
	for _, job := range []Job{prism, onFlink(t, prism, 4)} {
		_, err := Shortcuts(t.Context(), job, tinyShortcuts())
		fixture.Must(t, err)
		sameFiles(t, contents(t, prism.Output), contents(t, job.Output))
	}
}

func TestFlinkPassesOnWhatIsWrong(t *testing.T) {
	job := onFlink(t, newJob(t, map[string]string{"a.csv": "text,label\nfine,odd\n"}), 1)
	_, err := Predict(t.Context(), job)
	if fixture.Invalid(t, err, `holds "odd"`); strings.Contains(err.Error(), "\n") {
		t.Errorf("not one line: %v", err)
	}
	// This name means another folder in each process.
	t.Chdir(t.TempDir())
	job.Output = "/proc/self/cwd/run"
	_, err = Predict(t.Context(), job)
	fixture.Invalid(t, err, "the workers cannot see the output")

	job.Output, job.Runner.Environment = t.TempDir(), "process:/no/such/loader"
	_, err = Predict(t.Context(), job)
	fixture.Invalid(t, err, "--environment")
}

// afterCommits waits until a run has committed more than it had.
func afterCommits(t *testing.T, books *bookkeeper, ended <-chan error) {
	t.Helper()
	for before := len(books.since); len(books.since) == before; books.note(t) {
		select {
		case err := <-ended:
			t.Fatalf("it ended too soon: %v", err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func background(work func() error) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- work() }()
	return ended
}

// It is last, since it leaves the cluster a TaskManager short.
func TestFlinkSurvivesEachKindOfStop(t *testing.T) {
	calm := newJob(t, map[string]string{"a.csv": reviews(0, 600)})
	spec, path := diary(t, "400ms")
	calm.Model = spec
	job := onFlink(t, calm, 4)
	books := &bookkeeper{path, job.Output, map[string]int{}}
	rubbishOn := func(ctx context.Context, job Job) <-chan error {
		return background(func() error {
			_, err := Rubbish(ctx, job, RubbishDefaults())
			return err
		})
	}
	jobs := func(state string) int {
		out, err := exec.Command("curl", "-fs", "--noproxy", "*", "http://127.0.0.1:8081/jobs").Output()
		fixture.Must(t, err)
		return strings.Count(string(out), state)
	}
	running := func() int { return jobs("RUNNING") }

	// A killed launcher leaves its job running, and the next one finds it and can cancel it.
	first := launcher(t, job)
	fixture.Must(t, first.Start())
	ended := background(first.Wait)
	afterCommits(t, books, ended)
	fixture.Must(t, first.Process.Kill())
	t.Run("closed to other hosts", closedToOtherHosts)
	ctx, interrupt := context.WithCancel(t.Context())
	ended = rubbishOn(ctx, job)
	time.Sleep(2 * time.Second)
	afterCommits(t, books, ended)
	if n := running(); n != 1 {
		t.Errorf("%d jobs are running", n)
	}
	if interrupt(); !errors.Is(<-ended, context.Canceled) {
		t.Fatal("an interrupted run did not say so")
	}
	if books.note(t); running() > 0 {
		t.Fatal("the job was not cancelled")
	}

	// A job cancelled from Flink's console is neither done nor submitted again.
	ended = rubbishOn(t.Context(), job)
	afterCommits(t, books, ended)
	listing, err := exec.Command("curl", "-fs", "--noproxy", "*", "http://127.0.0.1:8081/jobs").Output()
	fixture.Must(t, err)
	id := regexp.MustCompile(`"(\w+)","status":"RUNNING"`).FindSubmatch(listing)[1]
	fixture.Must(t, exec.Command("curl", "-fs", "--noproxy", "*", "-X", "PATCH", "http://127.0.0.1:8081/jobs/"+string(id)).Run())
	if err := <-ended; !errors.Is(err, runners.ErrCancelled) {
		t.Fatalf("got %v", err)
	}
	books.note(t)

	ended = rubbishOn(t.Context(), job)
	afterCommits(t, books, ended)
	failed := jobs("FAILED")
	pid, err := os.ReadFile(os.Getenv("DRIVEL_TEST_FLINK") + "/run/taskmanager1.pid")
	fixture.Must(t, err)
	fixture.Must(t, exec.Command("sh", "-c", fmt.Sprintf("kill -KILL %s", pid)).Run())
	fixture.Must(t, <-ended)
	if books.check(t) == 0 || jobs("FAILED") == failed {
		t.Error("the kill did not hit a job with commits")
	}

	t.Setenv("DRIVEL_TEST_HURRY", "1")
	searched(t, calm, RubbishDefaults())
	sameFiles(t, contents(t, calm.Output), contents(t, job.Output))
}

func TestAnAbsentClusterIsNamedBeforeAnyClaim(t *testing.T) {
	s := serve(t)
	s.Close()
	job := newJob(t, map[string]string{"a.txt": "text"})
	job.Runner = runners.Options{Runner: "flink", Endpoint: strings.TrimPrefix(s.URL, "http://")}
	_, err := Predict(t.Context(), job)
	if _, missing := os.Stat(job.Output); err == nil || !strings.Contains(err.Error(), "no Beam job server for Flink answers at "+job.Runner.Endpoint) || missing == nil {
		t.Errorf("got %v", err)
	}
}

// closedToOtherHosts tries every port of the cluster and its workers from a network namespace of its own making.
func closedToOtherHosts(t *testing.T) {
	const here = "192.0.2.5"
	other := fmt.Sprint("drivel-", os.Getpid())
	if out, err := exec.Command("ip", "netns", "add", other).CombinedOutput(); err != nil {
		fixture.Lacks(t, "root and iproute2 to make a network namespace: %v %s", err, out)
	}
	defer func() { _ = exec.Command("ip", "netns", "delete", other).Run() }()
	for _, args := range []string{
		"link add name " + other + " type veth peer name v1 netns " + other, "address add " + here + "/30 dev " + other, "link set " + other + " up",
		"-n " + other + " address add 192.0.2.6/30 dev v1", "-n " + other + " link set v1 up",
	} {
		fixture.Must(t, exec.Command("ip", strings.Fields(args)...).Run())
	}
	reached := func(port string) bool {
		return exec.Command("ip", "netns", "exec", other, "timeout", "5", "bash", "-c", "exec 3<>/dev/tcp/"+here+"/"+port).Run() == nil
	}
	// An ordinary listener shows that the other host can get through at all.
	control, err := net.Listen("tcp", here+":0")
	fixture.Must(t, err)
	defer control.Close()
	listing, err := exec.Command("ss", "-Hltnp").Output()
	fixture.Must(t, err)
	ports := 0
	for _, found := range regexp.MustCompile(`:(\d+) .*pid=(\d+)`).FindAllStringSubmatch(string(listing), -1) {
		// Every process of the cluster, and every worker, has its folder in TMPDIR.
		if environment, _ := os.ReadFile("/proc/" + found[2] + "/environ"); strings.Contains(string(environment), "flink/run/tmp") {
			if ports++; reached(found[1]) {
				t.Errorf("port %s answers another host", found[1])
			}
		}
	}
	if ports < 8 || !reached(fmt.Sprint(control.Addr().(*net.TCPAddr).Port)) {
		t.Errorf("only %d ports were tried, or the other host is cut off", ports)
	}
}
