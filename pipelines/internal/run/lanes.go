package run

import "github.com/drivel-go/drivel/internal/pool"

// A lane is a copy of a chain of DoFns, which takes its share of a list. Prism gives one chain one core, so light
// work that a DoFn cannot spread itself has a lane for each. A cluster shares out the list itself, and has one.
type lane struct{ Number, Of int }

// mostLanes bounds the graph, and the memory of the parts being written.
const mostLanes = 8

var onlyLane = lane{0, 1}

func (l lane) takes(index int) bool { return index%l.Of == l.Number }

func (c Config) lanes() (all []lane) {
	if c.Runner.Remote() {
		return []lane{onlyLane}
	}
	count := min(pool.Size(), mostLanes)
	for number := range count {
		all = append(all, lane{number, count})
	}
	return all
}
