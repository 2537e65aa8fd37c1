package shortcuts

import "github.com/apache/beam/sdks/v2/go/pkg/beam"

// Find applies all the steps, with no checkpoint between them.
//
//	KV<string, []schemas.Row> → Results
func Find(s beam.Scope, rows beam.PCollection, p Params) (Results, error) {
	s = s.Scope("shortcuts")
	nominees, err := Nominate(s, rows, p)
	if err != nil {
		return Results{}, err
	}
	candidates, err := Count(s, rows, nominees, p)
	if err != nil {
		return Results{}, err
	}
	return Halve(s, candidates, p, func(s beam.Scope, batches beam.PCollection) (beam.PCollection, error) {
		return Try(s, beam.Reshuffle(s, batches), p)
	})
}
