package main

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
)

func TestAnInputElsewhereIsHeldToItsRows(t *testing.T) {
	s := withSamples(t)
	for folder, text := range map[string]string{"a": "good", "moved": "good", "other": "poor"} {
		s.write(folder+"/e.txt", "A "+text+" bakery.\n")
		fixture.Must(t, os.Chtimes(s.path(folder+"/e.txt"), time.Time{}, time.Unix(0, 0)))
	}
	m := newMock(t, failsOn("bakery", http.StatusServiceUnavailable))
	flags := "/e.txt --output p --http-attempts 1 --model " + m.url
	s.exits(1, "predict a"+flags)
	m.become(byWord("", 0.9, 0.9))
	s.refuses("predict other"+flags, "had other rows")
	s.exits(0, "predict moved"+flags)
	s.refuses("predict other"+flags, "had other rows")
	s.exits(0, "predict a"+flags, "already holds")
	s.exits(0, "predict other"+flags+" --dry-run", "A real run would stop")
}

func TestALinkToNowhereInPlaceOfTheClaim(t *testing.T) {
	s := withSamples(t)
	fixture.Must(t, os.Mkdir(s.path("p"), 0o755))
	fixture.Must(t, os.Symlink("gone", s.path("p/_run.json")))
	s.refuses("predict t.txt --output p"+tiny, "_run.json")
}

func TestAnEmptyOptionIsNoOption(t *testing.T) {
	s := withSamples(t)
	m := newMock(t, failsOn("bakery", http.StatusServiceUnavailable))
	line := "predict r.csv --output p --http-attempts 1 --model " + m.url
	s.exits(1, line)
	m.become(byWord("", 0.9, 0.9))
	s.exits(0, line+" --label-names=")
}

func TestOverwriteMendsTheDamagedPartOfAnUnfinishedAudit(t *testing.T) {
	s := withSamples(t)
	line := "audit r.csv --no-labels --budget 450 --paths 0 --output a --overwrite" + tiny + tinyMLM
	s.exits(0, line)
	fixture.Must(t, os.Remove(s.path("a/sensitivity/manifest.json")))
	s.write("a/rubbish/rubbish/part-00000.parquet", "junk")
	s.exits(0, line)
}
