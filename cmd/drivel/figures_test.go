package main

import (
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

func TestASampleOfRepeatedTextsIsASampleOfRows(t *testing.T) {
	s := withSamples(t)
	lines := strings.SplitAfter(s.read("r.csv"), "\n")
	s.write("many.csv", lines[0]+strings.Repeat(strings.Join(lines[5:], ""), 100))
	s.exits(0, "predict many.csv"+tiny+" --output all")
	truth := *s.open("all").Metric("accuracy", "").Value
	for _, seed := range []string{"0", "2"} {
		s.exits(0, "predict many.csv"+tiny+" --sample 100 --seed "+seed+" --output "+seed)
		if m := s.open(seed).Metric("accuracy", ""); *m.Low > truth || *m.High < truth || m.N != 100 {
			t.Errorf("seed %s gives %v to %v from %d rows, and the truth is %v", seed, *m.Low, *m.High, m.N, truth)
		}
	}
}

func TestAnUneditedTextIsNotRubbish(t *testing.T) {
	s := withSamples(t)
	s.write("two.txt", "It is lovely.\nThe bridge was closed.\n")
	s.exits(0, "rubbish two.txt --model "+newMock(t, byWord("lovely", 0.99, 0.3)).url+" --output a", "1 that lost their label with every edit")
	run := s.open("a")
	rows, err := review.All[schemas.Rubbish](t.Context(), run, catalog.RubbishRows)
	fixture.Must(t, err)
	if r := rows[0]; r.Status != schemas.StatusUnedited || r.RubbishText != nil || r.Confidence != nil {
		t.Errorf("the first row is %+v", r)
	}
	confidence, rate := run.Metric("confidence", ""), run.Metric("confident_rubbish_rate", "")
	if math.Abs(*confidence.Value-0.7) > 1e-6 || *rate.Value != 0 || rate.N != 2 {
		t.Errorf("confidence is %v, and the rate %v of %d", *confidence.Value, *rate.Value, rate.N)
	}

	// A model that keeps no label through any edit has no rubbish at all.
	s.write("lovely.txt", numbered("It is lovely %d.", 30))
	s.exits(0, "rubbish lovely.txt --model "+newMock(t, byWord("lovely", 0.99, 0.3)).url+" --max-queries-per-row 10 --paths 2 --output b")
	s.exits(0, "check b --baseline b --max confident_rubbish_rate=0")
	s.exits(0, "report b")
}

func TestARunIsNotReusedForAURLThatAnswersDifferently(t *testing.T) {
	s := withSamples(t)
	m := newMock(t, byWord("bakery", 0.9, 0.9))
	line := "predict r.csv --model " + m.url + " --output a"
	s.exits(0, line)
	s.exits(0, line, "already holds this run")
	first := s.open("a").RunID

	m.become(byWord("bakery", 0.2, 0.9)) // no fixed text shows this
	s.refuses(line, "now answers differently", "--overwrite")
	m.become(byWord("bakery", 0.2, 0.2))
	s.refuses(line, "now answers differently")
	s.exits(0, line+" --overwrite")
	if run := s.open("a"); run.RunID == first || math.Abs(*run.Metric("confidence", "").Value-0.8) > 1e-6 {
		t.Errorf("after --overwrite, the run is %s with %+v", run.RunID, run.Metric("confidence", ""))
	}
}

func TestAModelThatChangesDuringARunFailsIt(t *testing.T) {
	s := withSamples(t)
	var changed atomic.Bool
	m := newMock(t, func(text string) (float64, int) {
		if strings.Contains(text, "bakery") {
			changed.Store(true)
		}
		if changed.Load() {
			return 0.2, 0
		}
		return 0.9, 0
	})
	line := "predict r.csv --model " + m.url + " --output a"
	s.exits(2, line, "a model changed during the run")
	m.become(byWord("", 0.9, 0.9))
	s.exits(0, line+" --overwrite")
	if confidence := *s.open("a").Metric("confidence", "").Value; math.Abs(confidence-0.9) > 1e-6 {
		t.Errorf("the confidence is %v, so the other model's results were kept", confidence)
	}
}

// warnsEverywhere checks that a command's warning is told again by every reader of its run.
func warnsEverywhere(s shell, line, warning string) {
	s.t.Helper()
	s.exits(0, line+" --output warned --overwrite", warning)
	s.exits(0, line+" --output warned", warning, "already holds this run")
	s.exits(0, "report warned --output page.html", warning)
	check := s.run("check warned --junit j.xml --markdown m.md --json --quiet")
	for place, text := range map[string]string{
		"the manifest": s.read("warned/manifest.json"), "the page": s.read("page.html"),
		"check --json": check.stdout, "JUnit": s.read("j.xml"), "Markdown": s.read("m.md"),
		"check": strings.Join(strings.Fields(s.run("check warned --quiet").stdout), " "),
	} {
		if !strings.Contains(text, warning) {
			s.t.Errorf("%s does not say %q", place, warning)
		}
	}
}

func TestWarningsReachTheManifestTheReportAndTheGate(t *testing.T) {
	s := withSamples(t)
	s.write("german.txt", strings.Repeat("Unser Nachbar streicht heute seinen alten Zaun grün.\n", 3))
	warnsEverywhere(s, "rubbish german.txt"+tiny+" --max-queries-per-row 10", "do not look like English")
	s.exits(0, "transfer warned"+tiny+" --output transfer", "do not look like English")

	// It gives each text the two labels in turn.
	var wasPositive sync.Map
	fickle := newMock(t, func(text string) (float64, int) {
		if _, again := wasPositive.LoadOrStore(text, true); again {
			wasPositive.Delete(text)
			return 0.1, 0
		}
		return 0.9, 0
	})
	warnsEverywhere(s, "rubbish r.csv --model "+fickle.url+" --max-queries-per-row 10", "one text different answers")

	warnsEverywhere(s, "sensitivity r.csv"+tiny+tinyMLM+" --sample 4 --cover-labels --min-count 1 --budget 20", "--cover-labels has no effect")

	// This one is raised by a worker.
	s.write("prodigy.jsonl", `{"text": "Fine", "label": "positive", "answer": "reject"}`)
	warnsEverywhere(s, "predict prodigy.jsonl"+tiny, "rejected or ignored")
}

func TestAFlagGivenTwiceIsNotDroppedInSilence(t *testing.T) {
	s := withSamples(t)
	s.refuses("predict r.csv --model models/electra --no-labels --target-label spam --target-label toxic --output a", "--target-label", "takes one label")
	s.refuses("predict r.csv"+tiny+" --only-label positive --only-label negative --output a", "--only-label")
	got := s.exits(0, "predict r.csv"+tiny+" --seed 1 --seed 2 --tag a=1 --tag b=2 --keep text --keep label --output a", "--seed is given more than once")
	if strings.Count(got.stderr, "more than once") != 1 {
		t.Error(got.stderr)
	}
}

func TestTheSameRowsInOtherFilesAreTheSameData(t *testing.T) {
	s := withSamples(t)
	lines := strings.SplitAfter(s.read("r.csv"), "\n")
	s.write("two/a.csv", lines[0]+strings.Join(lines[13:], ""))
	s.write("two/b.csv", strings.Join(lines[:13], ""))
	s.write("other.csv", strings.Replace(s.read("r.csv"), "negative", "positive", 1))
	for _, input := range []string{"r.csv", "two", "other.csv"} {
		s.exits(0, "predict "+input+tiny+" --output "+input+".run")
	}
	if s.open("r.csv.run").DataDigest != s.open("two.run").DataDigest {
		t.Error("the digests differ")
	}
	s.exits(0, "check two.run --baseline r.csv.run", "24 rows paired")
	s.exits(0, "check other.csv.run --baseline r.csv.run --min-rows 1", "each label's rate")
}

func TestTheManifestSaysWhatMadeIt(t *testing.T) {
	s := withSamples(t)
	s.exits(0, "predict r.csv"+tiny+" --output a")
	run := s.open("a")
	if strings.Join(run.CommandLine, " ") != "drivel predict r.csv"+tiny+" --output a" || !strings.Contains(s.run("version").stdout, "drivel "+run.DrivelVersion+"\n") {
		t.Errorf("it has the version %q and the command %q", run.DrivelVersion, run.CommandLine)
	}
	got := withoutSecrets([]string{"--flink-console=http://u:p@ss@host:1/a?token=b", "https://host/#key", "gs://b/a@1/*?.csv", "owner/name@main", "s3://id:key@b/a"})
	want := []string{"drivel", "--flink-console=http://…@host:1/a?…", "https://host/?…", "gs://b/a@1/*?.csv", "owner/name@main", "s3://…@b/a"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
