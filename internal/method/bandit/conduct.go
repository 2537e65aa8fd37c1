package bandit

import "github.com/drivel-go/drivel/schemas"

// Conduct plays every round on this goroutine, for simulations. try finishes a probe.
func (s Settings) Conduct(arms []schemas.Arm, try func(*schemas.Probe)) []schemas.Word {
	l := s.Open(arms)
	for round := range s.Rounds() {
		var outcomes []Outcome
		for _, b := range s.Plan(l, round) {
			for _, p := range b.Probes {
				try(&p)
				outcomes = append(outcomes, OutcomeOf(p))
			}
		}
		s.Record(l, outcomes)
	}
	return s.Rank(l)
}
