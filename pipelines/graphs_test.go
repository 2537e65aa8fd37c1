package pipelines

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/proto"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/pipelines/internal/perturbations"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

// A command is one of the jobs, with all that it can add to its graphs.
type command struct {
	name string
	run  func(context.Context, Job) error
	// stages are its Beam jobs.
	stages []string
}

func commands(skip ...string) []command {
	overRows := []string{"plan", "compute", "publish"}
	overWords := []string{"plan", "index", "compute", "publish"}
	audit := AuditDefaults()
	audit.Skip = skip
	audit.Sensitivity = fakeSensitivity()
	audit.Shortcuts = fakeShortcuts()
	return []command{
		{"predict", func(ctx context.Context, job Job) error { return errorOf(Predict(ctx, job)) }, overRows},
		{"rubbish", func(ctx context.Context, job Job) error { return errorOf(Rubbish(ctx, job, audit.Rubbish)) }, overRows},
		{"sensitivity", func(ctx context.Context, job Job) error { return errorOf(Sensitivity(ctx, job, audit.Sensitivity)) }, overWords},
		{"invariance", func(ctx context.Context, job Job) error { return errorOf(Invariance(ctx, job, InvarianceParams{})) }, overRows},
		{"audit", func(ctx context.Context, job Job) error { return errorOf(Audit(ctx, job, audit)) }, slices.Concat(overRows, overWords[1:])},
	}
}

func errorOf[T any](_ T, err error) error { return err }

// launches checks which Beam jobs a command submits.
func (c command) launches(t *testing.T, job Job, want []string) {
	t.Helper()
	var got []string
	ctx := run.InterceptJobs(t.Context(), func(stage string, _ *beam.Pipeline, submit func() error) error {
		got = append(got, stage)
		return submit()
	})
	fixture.Must(t, c.run(ctx, job))
	if !slices.Equal(got, want) {
		t.Errorf("its Beam jobs are %q, want %q", got, want)
	}
}

func TestACommandTakesThreeBeamJobsOneMoreForWordsAndSixForAnAudit(t *testing.T) {
	files := map[string]string{"a.csv": reviews(0, 40), "b.csv": reviews(40, 40)}
	source := newJob(t, files)
	searched(t, source, RubbishDefaults())
	transfer := func(ctx context.Context, job Job) error {
		job.Input = source.Output
		return errorOf(Transfer(ctx, job, TransferParams{Targets: []Target{{Model: job.Model}}}))
	}
	shortcuts := func(ctx context.Context, job Job) error { return errorOf(Shortcuts(ctx, job, fakeShortcuts())) }
	for _, c := range append(commands(),
		command{"transfer", transfer, []string{"plan", "compute", "publish"}},
		command{"inspect", func(ctx context.Context, job Job) error { return errorOf(Inspect(ctx, job, fakeInspection())) }, []string{"plan", "compute", "publish"}},
		command{"shortcuts", shortcuts, []string{"plan", "index", "compute", "publish"}},
	) {
		t.Run(c.name, func(t *testing.T) {
			job := newJob(t, files)
			job.Sample = 60 // which takes a further pass over the input
			c.launches(t, job, c.stages)
			c.launches(t, job, nil)
			job.Overwrite = true
			c.launches(t, job, c.stages)
		})
	}
}

var everyRow = flag.Bool("every-row", false, "really plan and index the ten million rows whose graphs are measured, which takes many minutes")

const rowsPerSection = 1000

// graphSizes gives the bytes of each of a command's graphs, for an input of so many rows.
func (c command) graphSizes(t *testing.T, input string, rows int) map[string]int {
	t.Helper()
	job := Job{Input: input, Model: lexicon.Spec(), Output: filepath.Join(t.TempDir(), "run")}
	sizes := map[string]int{}
	measured := fault.Invalid("every graph has been measured")
	ctx := run.InterceptJobs(t.Context(), func(stage string, p *beam.Pipeline, submit func() error) error {
		sizes[stage] = len(graphOf(t, p))
		switch {
		case stage == "publish":
			return measured
		case *everyRow && stage != "compute":
			return submit()
		}
		return standIn(t.Context(), stage, job.Output, rows)
	})
	if err := c.run(ctx, job); !errors.Is(err, measured) {
		t.Fatalf("got %v", err)
	}
	return sizes
}

func graphOf(t *testing.T, p *beam.Pipeline) []byte {
	t.Helper()
	edges, _, err := p.Build()
	fixture.Must(t, err)
	graph, err := graphx.Marshal(edges, &graphx.Options{Environment: new(pipepb.Environment)})
	fixture.Must(t, err)
	encoded, err := proto.Marshal(graph)
	fixture.Must(t, err)
	return encoded
}

// standIn commits what the launcher reads after a stage.
func standIn(ctx context.Context, stage, output string, rows int) error {
	var sections []map[string]int
	for range rows / rowsPerSection {
		sections = append(sections, map[string]int{})
	}
	commit := map[string]struct {
		key   string
		value any
	}{
		"plan":    {"plan", map[string]any{"InputRows": rows, "Selected": run.Totals{Rows: int64(rows)}, "Sections": sections}},
		"index":   {"index", []schemas.Arm{{Word: "good", Rows: int64(rows), Sentences: make([]schemas.Sentence, 20)}}},
		"compute": {perturbations.WordsKey, []schemas.Word{}},
	}[stage]
	for _, folder := range []string{"", "predict", "rubbish", "sensitivity", "shortcuts", "invariance", "inspect"} {
		value := commit.value
		if folder == "shortcuts" && stage == "index" {
			value = shortcuts.Candidates{Rows: make([]schemas.Row, shortcuts.LeastRows), Terms: make([]shortcuts.Candidate, 1)}
		}
		dir := workdir.Dir{Location: filepath.Join(output, folder)}
		dir.Run, _ = dir.Owner(ctx) // only some of these are runs
		if dir.Run == "" {
			continue
		}
		if err := dir.Commit(ctx, commit.key, value); err != nil {
			return err
		}
	}
	return nil
}

func textFiles(t *testing.T, n, rowsEach int) string {
	t.Helper()
	lines := strings.Repeat("good\n", rowsEach)
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprint(i, ".txt")] = lines
	}
	return fixture.Write(t, files)
}

func TestTheGraphsForTenMillionRowsAreNoLargerThanForAThousand(t *testing.T) {
	const few, many, files = 1000, 10_000_000, 100
	smallInput := textFiles(t, 1, few)
	largeInput := textFiles(t, files, many/files)
	// An audit's predict has Beam jobs of its own, which are those of the command.
	for _, c := range commands("predict") {
		t.Run(c.name, func(t *testing.T) {
			small := c.graphSizes(t, smallInput, few)
			large := c.graphSizes(t, largeInput, many)
			t.Logf("bytes for a thousand rows: %v, and for ten million: %v", small, large)
			for _, stage := range c.stages {
				const forMoreDigits = 100
				if small[stage] == 0 || large[stage] > small[stage]+forMoreDigits {
					t.Errorf("the %s graph has %d bytes for a thousand rows, and %d for ten million", stage, small[stage], large[stage])
				}
			}
		})
	}
}
