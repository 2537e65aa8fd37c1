package main

import (
	"net/http"
	"strings"
	"testing"
)

func TestAJobThatFailsFailsTheAudit(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	line := "audit test.csv --train train.csv --skip rubbish,sensitivity,invariance --output out --model " + newMock(t, soundReader).url
	s.refuses(line, "--embedder", "not in the cache")
	s.exits(0, line+" --budget 500", "--budget")
}

func TestAnAuditThatTestedLessThanItsBaselineMisses(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.audit(soundReader, "full --train train.csv --edits upper,typo")
	for name, c := range map[string]struct{ flags, lacking string }{
		"untrained": {"--edits upper,typo", "--train"},
		"fewer":     {"--train train.csv --edits upper", "typo"},
		"skipped":   {"--train train.csv --skip invariance", "invariance"},
	} {
		s.audit(soundReader, name+" "+c.flags)
		s.exits(3, "check "+name+" --baseline full", "MISS run:without "+c.lacking)
		s.exits(0, "check full --baseline "+name)
	}
	s.write("keys.txt", "run:without --train\n")
	s.exits(0, "check untrained --baseline full --accept keys.txt", "accepted")
}

func TestTheVerdictAndTheGateHaveOneRule(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{"test.csv": opinions(0, 1000), "blank.csv": opinions(0, 120) + strings.Repeat(",positive,web\n", 1080)})
	refusing := func(days string) string {
		return newMock(t, func(text string) (float64, int) {
			if strings.Contains(text, days+" of the trip") {
				return 0, http.StatusBadRequest
			}
			return soundReader(text)
		}).url
	}
	s.exits(0, "predict test.csv --output tenth --model "+refusing("7"))
	s.exits(0, "report tenth", "suspect", "100 of 1,000 rows")
	s.exits(3, "check tenth", "MISS errors", "100 of 1,000 rows")

	s.exits(0, "predict test.csv --output hundredth --model "+refusing("77"))
	s.exits(0, "report hundredth", "Clean")
	s.exits(0, "check hundredth")

	s.exits(0, "predict blank.csv --output blank --model "+refusing("no day"))
	s.exits(0, "report blank", "suspect", "120 of 1,200 rows")
	s.exits(3, "check blank", "MISS rows judged", "120 of 1,200 rows")
}

func TestAReplayedFaultMissesThoughNoTableShowsIt(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	biased := reader(strings.ToLower, map[string]float64{"iraq": -4})
	s.audit(biased, "old")
	s.audit(biased, "narrow --baseline old --edits upper")
	s.audit(soundReader, "sound")
	s.exits(3, "check narrow --baseline sound", "MISS bias:place:negative")
	s.audit(soundReader, "unaware --edits upper")
	s.exits(0, "check narrow --baseline unaware", "the high fault bias:place:negative", "did not test")
}

func TestAdviceIsTheRecordedCommandWithOneThingChanged(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{"data/eval-1.csv": opinions(0, 100), "data/eval-2.csv": opinions(100, 100), "data/train.csv": opinions(200, 100)})
	const same = " --train data/train.csv --sample 150 --seed 7 --skip rubbish,sensitivity,shortcuts,invariance"
	var a audited
	s.decode("audit data/eval-*.csv"+same+" --output out --overwrite --model "+newMock(t, byWord("", 0.9, 0.9)).url, &a)
	if got, want := a.find(t, "accuracy:overall").Command, `drivel audit data/eval-\*.csv`+same+" --model NEW --baseline out --output out-next"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
