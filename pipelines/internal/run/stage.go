package pipelines

import "github.com/apache/beam/sdks/v2/go/pkg/beam"

// A stage turns keyed batches into keyed batches.
type stage = func(beam.Scope, beam.PCollection) (beam.PCollection, error)

// with makes a stage of a transform and its parameters.
func with[P any](transform func(beam.Scope, beam.PCollection, P) (beam.PCollection, error), p P) stage {
	return func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) { return transform(s, in, p) }
}

// chain applies stages in turn.
func chain(stages ...stage) stage {
	return func(s beam.Scope, in beam.PCollection) (_ beam.PCollection, err error) {
		for i := 0; err == nil && i < len(stages); i++ {
			in, err = stages[i](s, in)
		}
		return in, err
	}
}
