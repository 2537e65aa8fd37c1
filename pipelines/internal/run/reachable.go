package pipelines

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/runners"
)

// A sight is what workers must be able to see. It is checked before they read a row.
type sight struct {
	Run workdir.Dir
	// Paths are local ones, by what they are.
	Paths map[string]string
}

func (r *run) sight() sight {
	s := sight{r.dir, map[string]string{"input": r.manifest.InputFolder, "output": r.dir.Location}}
	for role, m := range r.manifest.Models {
		s.Paths[role] = m.URI
	}
	maps.DeleteFunc(s.Paths, func(role, path string) bool { return !filepath.IsAbs(path) || role == "scout" })
	return s
}

const shareIt = "use gs:// or s3://, a Hub name for a model, or a file system that they share"

func (s sight) check(ctx context.Context) error {
	for _, what := range slices.Sorted(maps.Keys(s.Paths)) {
		if _, err := os.Stat(s.Paths[what]); err != nil {
			return fault.Invalid("the workers cannot see the %s, %s; %s", what, s.Paths[what], shareIt)
		}
	}
	owner, err := s.Run.Owner(ctx)
	if err == nil && owner != s.Run.Run {
		return fault.Invalid("what the workers see at %s is not this run's folder; %s", s.Run, shareIt)
	}
	return err
}

func init() { beam.RegisterDoFn(&lookFn{}) }

type lookFn struct {
	Sight sight
	seen  bool
}

func (f *lookFn) ProcessElement(ctx context.Context, split numberedSplit) (_ numberedSplit, err error) {
	if !f.seen {
		err = f.Sight.check(ctx)
		f.seen = err == nil
	}
	return split, fault.Mark(err)
}

// checkRunner fails fast on a cluster that is not there, or that cannot have this machine's files.
func (r *run) checkRunner(ctx context.Context) error {
	var c fault.Checks
	paths := r.sight().Paths
	for _, what := range slices.Sorted(maps.Keys(paths)) {
		if r.DryRun && r.Runner.Runner == "dataflow" && (what != "output" || r.Output != "") {
			progress.Notef(ctx, "A real run could not use the local %s, %s.", what, paths[what])
		}
		c.Require(r.Runner.Runner != "dataflow", "Dataflow's workers cannot see the %s, %s; use gs://, or a Hub name for a model", what, paths[what])
	}
	if r.DryRun {
		return nil
	} else if err := c.Err(); err != nil {
		return err
	}
	return runners.Check(ctx, r.Runner)
}
