package run

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// MostFilesToRemove is how many of a run's files the launcher removes itself, where workers could. Only tests change it.
var MostFilesToRemove int64 = 50_000

// secondsPerRemoval is a request's time, shared with the others in flight.
const secondsPerRemoval = 2e-3

// tidy has workers remove the bulk of a large run's chunks, once it has its manifest. The launcher removes what they leave.
func (c Config) tidy(ctx context.Context, p planned) {
	files := 2 * int64(p.Chunks)
	if !c.Runner.Remote() || files <= MostFilesToRemove {
		return
	}
	l := c.launcher(ctx, []branch{p.branch})
	l.work.CoreSeconds = secondsPerRemoval * float64(files)
	l.work.Pieces = len(p.Sections)
	err := l.launch(ctx, "tidy", func(s beam.Scope) error {
		numbers := beam.ParDo(s, &countUpFn{l.work.Pieces}, beam.Impulse(s))
		beam.ParDo(s, &tidyFn{Dir: p.dir}, beam.Reshuffle(s, numbers))
		return nil
	})
	if err != nil {
		progress.Notef(ctx, "The run is finished, but workers could not remove its chunks, so this process will: %v", err)
	}
}

func init() {
	beam.RegisterDoFn(&countUpFn{})
	beam.RegisterDoFn(&tidyFn{})
}

type countUpFn struct{ To int }

func (f *countUpFn) ProcessElement(_ []byte, emit func(int)) {
	for number := range f.To {
		emit(number)
	}
}

// A tidyFn removes the files of the section that has a number.
type tidyFn struct {
	Dir     workdir.Dir
	remover *workdir.Remover
}

func (f *tidyFn) ProcessElement(ctx context.Context, number int) (int, error) {
	return number, fault.Mark(f.tidy(ctx, number))
}

func (f *tidyFn) tidy(ctx context.Context, number int) (err error) {
	if f.remover == nil {
		if f.remover, err = f.Dir.Remover(ctx); err != nil {
			return err
		}
	}
	chunks, err := loadSection(ctx, f.Dir, number)
	if err != nil {
		return err
	}
	var keys []string
	for _, c := range chunks {
		keys = append(keys, workdir.Results+c.Name)
		if c.Place == 0 {
			keys = append(keys, inputPrefix+c.Name)
		}
	}
	return f.remover.Keys(ctx, keys)
}
