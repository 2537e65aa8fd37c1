package run

import "github.com/apache/beam/sdks/v2/go/pkg/beam"

// A Stage turns keyed batches into keyed batches.
type Stage = func(beam.Scope, beam.PCollection) (beam.PCollection, error)

// With makes a stage of a transform and its parameters.
func With[P any](transform func(beam.Scope, beam.PCollection, P) (beam.PCollection, error), p P) Stage {
	return func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) { return transform(s, in, p) }
}

// Chain applies stages in turn. It leaves out any that is nil.
func Chain(stages ...Stage) Stage {
	return func(s beam.Scope, in beam.PCollection) (_ beam.PCollection, err error) {
		for _, stage := range stages {
			if stage == nil {
				continue
			}
			if in, err = stage(s, in); err != nil {
				return in, err
			}
		}
		return in, nil
	}
}
