package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

func failsOn(word string, status int) scorer {
	return func(text string) (float64, int) {
		if strings.Contains(text, word) {
			return 0, status
		}
		return 0.9, 0
	}
}

func TestATextThatAlwaysFailsIsAnErrorRow(t *testing.T) {
	s := withSamples(t)
	for _, status := range []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusFailedDependency} {
		s.exits(0, "predict r.csv --model "+newMock(t, failsOn("bakery", status)).url+" --overwrite --output a", "1 with errors")
	}
	s.exits(0, "predict r.csv --model "+newMock(t, failsOn("bakery", http.StatusServiceUnavailable)).url+" --http-wait 1s --overwrite --output a", "1 with errors")
	s.exits(1, "predict r.csv --model "+newMock(t, failsOn("", http.StatusInternalServerError)).url+" --http-attempts 2 --output b", "answered 500")
	s.exits(1, "predict t.txt --model "+newMock(t, failsOn("film", http.StatusInternalServerError)).url+" --http-attempts 2 --output c", "every row ended in an error")
}

func TestRoundingIsNoFaultButALogitIs(t *testing.T) {
	s := withSamples(t)
	s.exits(0, "predict r.csv --model "+newMock(t, byWord("bakery", 1.00001, 0.9)).url+" --output a")
	if ok := s.open("a").Count("rows_ok"); ok != 24 {
		t.Errorf("%d rows are ok", ok)
	}
	s.exits(1, "predict r.csv --model "+newMock(t, byWord("bakery", 3.2, 0.9)).url+" --output b", "with a probability")
}

// outage fails every request, from the first that holds a word on, until it has failed so many.
func outage(word string, status int, requests int64) scorer {
	var failed atomic.Int64
	return func(text string) (float64, int) {
		started := failed.Load() > 0 || strings.Contains(text, word)
		if started && failed.Add(1) <= requests {
			return 0, status
		}
		return 0.9, 0
	}
}

func TestAnOutageIsWaitedOutVisibly(t *testing.T) {
	for name, c := range map[string]struct {
		word             string
		status, requests int
	}{
		"a restart": {"bakery", http.StatusServiceUnavailable, 4}, "waking from zero": {"", http.StatusBadGateway, 4},
		"a crash": {"bakery", http.StatusInternalServerError, 8}, // a failure and a probe each time
	} {
		t.Run(name, func(t *testing.T) {
			s := withSamples(t)
			m := newMock(t, outage(c.word, c.status, int64(c.requests)))
			s.exits(0, "predict r.csv --model "+m.url+" --http-attempts 1 --http-wait 5m --output a", "Waiting for the endpoint", "answers again")
			if ok := s.open("a").Count("rows_ok"); ok != 24 {
				t.Errorf("%d rows are ok", ok)
			}
		})
	}
}

func TestADamagedChunkIsMadeAgain(t *testing.T) {
	s := withSamples(t)
	for name, harm := range map[string]func(chunk string) error{
		"junk": func(chunk string) error { return os.WriteFile(chunk, []byte("junk"), 0o644) }, "gone": os.Remove,
	} {
		m := newMock(t, failsOn("bakery", http.StatusServiceUnavailable))
		line := "predict r.csv --sample 24 --model " + m.url + " --http-attempts 1 --output " + name
		s.exits(1, line, "--http-wait", "same command again")
		chunks, _ := filepath.Glob(s.path(name + "/_work/run-*/input/*"))
		fixture.Must(t, harm(chunks[0]))
		m.become(byWord("", 0.9, 0.9))
		s.exits(0, line, "It will be made again")
		if ok := s.open(name).Count("rows_ok"); ok != 24 {
			t.Errorf("%d rows are ok", ok)
		}
	}
}

func TestAnAuditKeepsItsFinishedPartUnderOverwrite(t *testing.T) {
	s := withSamples(t)
	m := newMock(t, byWord("", 0.9, 0.9))
	line := "audit r.csv --model " + m.url + tinyMLM + " --budget 450 --paths 0 --output a --overwrite"
	s.exits(0, line)
	// This is what a kill between the two manifests leaves.
	fixture.Must(t, os.Remove(s.path("a/sensitivity/manifest.json")))
	s.exits(0, line, "a/rubbish already holds this run")
	if again := s.exits(0, line); strings.Contains(again.stderr, "already holds") {
		t.Error("--overwrite kept a finished audit")
	}
}
