package main

import (
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

const twoJobs = "audit test.csv --skip rubbish,sensitivity,shortcuts --edits upper,lower,title,typo --no-templates --model "

// changing is one model for so many texts, and then another.
func changing(texts int64, first, second scorer) scorer {
	var asked atomic.Int64
	return func(text string) (float64, int) {
		if asked.Add(1) <= texts {
			return first(text)
		}
		return second(text)
	}
}

func TestNoAnswerOfAnotherModelIsUsed(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	m := newMock(t, soundReader)
	s.exits(0, twoJobs+m.url+" --output calm")
	calls := m.texts.Load()
	opposite := func(text string) (float64, int) {
		p, _ := soundReader(text)
		return 1 - p, 0
	}
	for _, part := range []float64{0.1, 0.4, 0.8} {
		m.become(changing(int64(part*float64(calls)), soundReader, opposite))
		s.exits(2, twoJobs+m.url+" --overwrite --output rough", "answers differently", "Put it back")
		s.refuses("check rough", "unfinished")
		m.become(soundReader)
		s.exits(0, twoJobs+m.url+" --output rough")
		for _, table := range []string{"predict/predictions", "invariance/variants", "findings"} {
			if part := "/" + table + "/part-00000.parquet"; s.read("rough"+part) != s.read("calm"+part) {
				t.Errorf("%s has another model's answers", table)
			}
		}
	}
}

func TestALateShiftCostsFewAnswers(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{"test.csv": opinions(0, 3000)})
	unsure := byWord("good", 0.7, 0.3)
	m := newMock(t, changing(2950, unsure, byWord("good", 0.725, 0.325)))
	line := "predict test.csv --output out --model " + m.url
	s.exits(2, line, "Its earlier answers are kept", "--answer-tolerance 0.05")
	paid := m.texts.Load()
	s.exits(2, line, "--answer-tolerance 0.05")
	s.exits(0, line+" --answer-tolerance 0.05", "Resuming", "differ by up to 0.05")
	if repeats := s.open("out").Repeats; repeats != nil {
		t.Errorf("the change is taken for wavering: %v", repeats)
	}
	if again := m.texts.Load() - paid; 2*again > paid {
		t.Errorf("%d texts were paid for again, of %d", again, paid)
	}
}

func TestAModelsOwnWaveringIsNoFinding(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	noisy := func(spread float64) scorer {
		return func(text string) (float64, int) {
			p, _ := soundReader(text)
			return min(max(0.3+0.4*p+spread*(2*rand.Float64()-1), 0), 1), 0
		}
	}
	for name, c := range map[string]struct {
		model   scorer
		verdict string
	}{"slight": {noisy(0.1), "clean"}, "wild": {noisy(0.4), "suspect"}} {
		var a audited
		s.decode(twoJobs+newMock(t, c.model).url+" --output "+name, &a)
		ofEdits := slices.ContainsFunc(a.faults(), func(fault string) bool { return strings.Contains(fault, "invariance:") })
		if a.Verdict.Status != c.verdict || ofEdits {
			t.Errorf("%s noise gets %q, with %q", name, a.Verdict.Status, a.faults())
		}
	}
	s.exits(3, "check wild", "MISS run:unsteady", "when the model was asked again")

	shuffling := newMock(t, soundReader)
	shuffling.shuffles.Store(true)
	var a audited
	s.decode(twoJobs+shuffling.url+" --output shuffled", &a)
	if a.Verdict.Status != "suspect" || a.find(t, "run:unsteady").Rank != 1 {
		t.Errorf("answers in another order get %q, with %q", a.Verdict.Status, a.faults())
	}
}

func TestTheCallsReportedAreTheCallsSent(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{"test.csv": opinions(0, 100)})
	m := newMock(t, soundReader)
	line := "audit test.csv --budget 8000 --output out --model " + m.url + tinyMLM + tinyEmbedder
	told := regexp.MustCompile(`In all, the ceiling is ([0-9,]+) `).FindStringSubmatch(s.exits(0, line+" --dry-run").stderr)
	ceiling, _ := strconv.ParseInt(strings.ReplaceAll(told[1], ",", ""), 10, 64)
	m.texts.Store(0)
	var printed struct{ Calls int64 }
	s.decode(line, &printed)
	if sent := m.texts.Load(); printed.Calls != sent || sent > ceiling {
		t.Errorf("%d texts were sent, %d reported, and the ceiling was %d", sent, printed.Calls, ceiling)
	}

	// No word moves this model, so each search goes on to its limit.
	m.become(byWord("", 0.9, 0.9))
	line = "rubbish test.csv --no-labels --sample 10 --output hard --model " + m.url
	var dry struct{ Estimate pipelines.Estimate }
	s.decode(line+" --dry-run", &dry)
	m.texts.Store(0)
	s.decode(line, &printed)
	if sent := m.texts.Load(); printed.Calls != sent || sent > dry.Estimate.MostQueries || len(tableOf[schemas.Rubbish](s, "hard", "rubbish")) != 10 {
		t.Errorf("%d texts were sent, %d reported, and the ceiling was %d", sent, printed.Calls, dry.Estimate.MostQueries)
	}
}

func TestAChangeThatOnlyTheRowsShowMixesNothing(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{"test.csv": opinions(0, 3000)})
	first := byWord("awful", 0.1, 0.9)
	m := newMock(t, changing(2900, first, byWord("awful", 0.9, 0.9)))
	line := "predict test.csv --output out --model " + m.url
	s.exits(2, line, "only on the run's own texts")
	m.become(first)
	s.exits(0, line, "starts again")
	if accuracy := *s.open("out").Metric("accuracy", "").Value; accuracy != 1 {
		t.Errorf("the accuracy is %v", accuracy)
	}
}

func TestAnotherReleasesSavedAnswersAreNotTrusted(t *testing.T) {
	s := withSamples(t)
	line := "predict r.csv --output p --http-attempts 1 --model " + newMock(t, failsOn("bakery", http.StatusServiceUnavailable)).url
	s.exits(1, line)
	s.write("p/_run.json", strings.Replace(s.read("p/_run.json"), `"work_version": `, `"work_version": 9`, 1))
	s.refuses(line, "another release")
}

func TestAServerThatBreaksOnLongTextsMakesNoFinding(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	m := newMock(t, changing(400, soundReader, func(text string) (float64, int) {
		if len(text) > 60 {
			return 0, http.StatusBadRequest
		}
		return soundReader(text)
	}))
	s.exits(2, twoJobs+m.url+" --output out", "now fails on texts that it answered before")
	m.become(soundReader)
	s.exits(0, twoJobs+m.url+" --output out", "Clean")
}
