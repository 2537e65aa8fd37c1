package stalls

import "testing"

func TestOnlyTimeOutsThatComeCloseTogetherStopARun(t *testing.T) {
	for answeredBetween, stopsAt := range map[int]int{0: 5, 500: 5, 501: 0} {
		var w Watch
		stopped := 0
		for n := 1; n <= 20 && stopped == 0; n++ {
			w.Answered(answeredBetween)
			if w.Stalled(t.Context(), "A TEXT", "python-timeout") != nil {
				stopped = n
			}
		}
		if stopped != stopsAt {
			t.Errorf("with %d answers between, it stops at time-out %d, want %d", answeredBetween, stopped, stopsAt)
		}
	}
}
