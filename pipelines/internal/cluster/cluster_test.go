package cluster

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines"
)

const (
	// toolsVariable names the folder with drivel, Flink and SeaweedFS.
	toolsVariable = "DRIVEL_TEST_CLUSTER"
	// insideVariable is set in the namespaces that the tests have to themselves. It holds the folders of any real models.
	insideVariable = "DRIVEL_TEST_INSIDE"
)

var realModels = flag.Bool("real", false, "also audit DistilBERT on SST-2, from the Hub")

// TestCluster runs itself again in new namespaces, which end with it.
func TestCluster(t *testing.T) {
	if os.Getenv(toolsVariable) == "" {
		t.Skip("needs Flink and SeaweedFS; make cluster-test fetches them")
	}
	if os.Getenv(insideVariable) != "" {
		testOnCluster(t)
		return
	}
	apart := []string{"--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if out, err := exec.Command("unshare", append(apart, "ip", "link", "add", "switch", "type", "bridge")...).CombinedOutput(); err != nil {
		fixture.Lacks(t, "root, iproute2 and util-linux to make namespaces: %v %s", err, out)
	}
	folders, err := json.Marshal(fetchRealModels(t))
	fixture.Must(t, err)
	inside := exec.CommandContext(t.Context(), "unshare", append(apart, os.Args...)...)
	inside.Env = append(os.Environ(), insideVariable+"="+string(folders))
	inside.Stdout = t.Output()
	inside.Stderr = t.Output()
	fixture.Must(t, inside.Run())
}

// fetchRealModels gives their folders, by their flags.
func fetchRealModels(t *testing.T) map[string]string {
	folders := map[string]string{}
	if !*realModels {
		return folders
	}
	const sst2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
	p := pipelines.AuditDefaults()
	_, err := models.OpenClassifier(t.Context(), models.Spec{URI: sst2})
	fixture.Must(t, err)
	_, err = models.OpenMaskFiller(t.Context(), p.Sensitivity.MLM)
	fixture.Must(t, err)
	_, err = models.OpenEmbedder(t.Context(), p.Shortcuts.Embedder)
	fixture.Must(t, err)
	for flag, name := range map[string]string{"model": sst2, "mlm": p.Sensitivity.MLM.URI, "embedder": p.Shortcuts.Embedder.URI} {
		config, err := fixture.Hub(t, name).Path(t.Context(), "config.json")
		fixture.Must(t, err)
		folders[flag] = filepath.Dir(config)
	}
	return folders
}

func testOnCluster(t *testing.T) {
	c := newCluster(t)
	for _, h := range append(c.workers, c.laptop) {
		h.write(t, hubTokenFile, hubToken+"\n")
	}
	upload(t, "in/a.csv", fixture.BackdooredCSV(150, "zeta"))
	upload(t, "in/b.csv", fixture.Reviews(1000, 20))
	uploadModel(t, "bert", fixture.Model("bert"))
	uploadModel(t, "mlm", fixture.Model("distilbert-mlm"))
	t.Run("every job", c.testEveryJob)
	t.Run("python", c.testPython)
	t.Run("onnx", c.testONNX)
	t.Run("real", c.testRealModel)
	t.Run("faults", c.testFaults)
	t.Run("tokens", c.testNoTokenIsFound)
}

const (
	onFlink   = " --runner flink --endpoint master:8099 --parallelism 4 --environment "
	inProcess = onFlink + "process:/tmp/opt/flink/boot"
	inPool    = onFlink + "external:localhost:50000"

	tiny = " s3://audit/in --no-labels --model s3://audit/models/bert"
)

func (c *cluster) launcher(line string) *exec.Cmd {
	args := strings.Fields(line)
	args[0] = "/tmp/opt/cluster/" + args[0]
	return c.laptop.command(args...)
}

// exits runs a command on the laptop, and gives what it printed.
func (c *cluster) exits(t *testing.T, code int, line string) string {
	t.Helper()
	launcher := c.launcher(line)
	out, _ := launcher.CombinedOutput() // its code is checked
	c.laptop.write(t, "launcher.log", c.laptop.log("launcher")+string(out))
	if launcher.ProcessState.ExitCode() != code {
		t.Fatalf("%s: %v\n%s", line, launcher.ProcessState, out)
	}
	return string(out)
}

// sameTables holds a run in the bucket to one of that name on the laptop. Findings are compared apart, since their advice names the runner.
func (c *cluster) sameTables(t *testing.T, name string) {
	t.Helper()
	want := files(t, filepath.Join(c.laptop.folder, "home", name), "**/part-*")
	got := files(t, bucket+"/"+name, "**/part-*")
	if len(want) < 2 || !slices.Equal(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		t.Fatalf("%s has the parts %q, want %q", name, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	for part := range want {
		if want[part] != got[part] && !strings.HasPrefix(part, "findings/") {
			t.Errorf("%s/%s differs", name, part)
		}
	}
	if left := files(t, bucket+"/"+name, "**/_work/**"); len(left) > 0 {
		t.Errorf("%s still has %q", name, slices.Sorted(maps.Keys(left)))
	}
	if _, isAudit := want["findings/part-00000.parquet"]; isAudit {
		c.sameFindings(t, name)
	}
}

// matchesPrism runs a command on the laptop alone, and then on the cluster.
func (c *cluster) matchesPrism(t *testing.T, name, line, runner string) {
	t.Helper()
	c.exits(t, 0, line+" --output "+name)
	c.exits(t, 0, line+" --output "+bucket+"/"+name+runner)
	c.sameTables(t, name)
}

func (c *cluster) testEveryJob(t *testing.T) {
	const mlm, embedder = " --mlm s3://audit/models/mlm", " --embedder s3://audit/models/bert"
	c.matchesPrism(t, "predict", "drivel predict"+tiny, inPool)
	c.matchesPrism(t, "rubbish", "drivel rubbish"+tiny+" --sample 20 --paths 2", inProcess)
	c.matchesPrism(t, "transfer", "drivel transfer s3://audit/rubbish --model s3://audit/models/bert", inProcess)
	c.matchesPrism(t, "sensitivity", "drivel sensitivity"+tiny+mlm+" --budget 300", inProcess)
	c.matchesPrism(t, "shortcuts", "drivel shortcuts"+tiny+embedder+" --budget 1500", inProcess)
	c.matchesPrism(t, "inspect", "drivel inspect s3://audit/in/a.csv --against s3://audit/in"+embedder, inProcess)
	c.matchesPrism(t, "audit", "drivel audit"+tiny+mlm+embedder+" --budget 12000", inPool)

	sweep := "flags: {command: invariance, sample: 20, no-labels: true%s}\nmodels: {bert: s3://audit/models/bert}\ndatasets: {reviews: s3://audit/in}\n"
	c.laptop.write(t, "home/here.yaml", fmt.Sprintf(sweep, ""))
	c.laptop.write(t, "home/there.yaml", fmt.Sprintf(sweep, ", runner: flink, endpoint: 'master:8099', parallelism: 4, environment: 'external:localhost:50000'"))
	finished := c.countJobs(t, "FINISHED")
	c.exits(t, 0, "drivel sweep here.yaml --output sweep")
	c.exits(t, 0, "drivel sweep there.yaml --output s3://audit/sweep")
	c.sameTables(t, "sweep")
	if c.countJobs(t, "FINISHED") == finished {
		t.Error("the sweep did not run on the cluster")
	}

	c.exits(t, 0, "drivel report s3://audit/audit s3://audit/sweep --output s3://audit/report.html")
	if page := files(t, bucket, "report.html")["report.html"]; !strings.Contains(page, "</html>") {
		t.Error("the bucket has no report")
	}
	c.exits(t, 0, "drivel check s3://audit/audit --baseline audit")
	c.exits(t, 3, "drivel check s3://audit/predict --max rows=1")

	if out := c.exits(t, 2, "drivel predict"+tiny+" --output local"+inProcess); !strings.Contains(out, "the --output must be in a bucket") {
		t.Errorf("a folder of the laptop gave: %s", out)
	}
}

func (c *cluster) testPython(t *testing.T) {
	const source = "def model(texts):\n    return [{'negative': 1 / len(t), 'positive': 1 - 1 / len(t)} for t in texts]\n"
	c.laptop.write(t, "home/model.py", source)
	c.matchesPrism(t, "python", "drivel audit s3://audit/in --model py:model.py:model --skip sensitivity,shortcuts,rubbish,inspect --sample 10", inProcess)

	c.laptop.write(t, "home/needy.py", "import laptops_own\n"+source)
	c.laptop.write(t, "home/laptops_own.py", "")
	for model, lacked := range map[string]string{"py:needy.py:model": "No module named 'laptops_own'", "py:model.py:model --model-file needy.py": "/tmp/home/needy.py"} {
		failed := c.countJobs(t, "FAILED")
		out := c.exits(t, 2, "drivel predict s3://audit/in --output s3://audit/needy --model "+model+inProcess)
		if !strings.Contains(out, "on the worker worker") || !strings.Contains(out, lacked) || c.countJobs(t, "FAILED") != failed+1 {
			t.Errorf("%s gave: %s", model, out)
		}
	}
}

func (c *cluster) testONNX(t *testing.T) {
	if _, err := os.Stat(filepath.Join(os.Getenv(toolsVariable), "cluster", "drivel-onnx")); err != nil {
		fixture.Lacks(t, "the build with ONNX Runtime; make cluster-test makes it")
	}
	c.laptop.environment = append(c.laptop.environment, "DRIVEL_ONNXRUNTIME=/tmp/opt/cluster/libonnxruntime.so")
	line := "drivel-onnx predict s3://audit/in --no-labels --model " + uploadModel(t, "onnx", fixture.Model("onnx-words")) + "/model.onnx"
	if out := c.exits(t, 2, line+" --output s3://audit/onnx"+inProcess); !strings.Contains(out, "on the worker worker") || !strings.Contains(out, "DRIVEL_ONNXRUNTIME") {
		t.Errorf("a worker without the library gave: %s", out)
	}
	c.matchesPrism(t, "onnx", line, inPool)
}

func (c *cluster) testRealModel(t *testing.T) {
	var folders map[string]string
	fixture.Must(t, json.Unmarshal([]byte(os.Getenv(insideVariable)), &folders))
	if len(folders) == 0 {
		t.Skip("takes many minutes; ask for it with -real")
	}
	reviews, err := os.ReadFile(fixture.Data(t, "sst2/dev.tsv"))
	fixture.Must(t, err)
	line := []string{"drivel audit", upload(t, "sst2.tsv", string(reviews))}
	for flag, folder := range folders {
		line = append(line, "--"+flag, uploadModel(t, "real-"+flag, folder))
	}
	c.matchesPrism(t, "real", strings.Join(line, " "), inProcess)
}
