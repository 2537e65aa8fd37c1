package main

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

const smallSweep = "flags: {command: predict}\ndatasets: {d: r.csv}\nmodels: {m: models/distilbert}\n"

func TestOverwriteReplacesOnlyTheRunsOwnFiles(t *testing.T) {
	s := withSamples(t)
	const predict = "predict r.csv" + tiny + " --output a"
	s.exits(0, predict)
	s.write("a/words/mine.txt", "mine")
	s.write("a/predictions/notes.txt", "mine")
	s.write("a/_work/mine.txt", "mine")
	s.exits(0, "predict t.txt"+tiny+" --output a/rubbish")
	s.write("a/words/in.csv", s.read("r.csv"))
	s.copyModel("distilbert", "a/cues")
	before := s.files("a")
	s.exits(0, "predict a/*/in.csv --model a/cues --output-format arrow --overwrite --output a")
	after := s.files("a")
	for name, content := range before {
		own := path.Dir(name) == "a" || path.Ext(name) == ".parquet" && !strings.HasPrefix(name, "a/rubbish")
		if kept := after[name] == content; kept == own {
			t.Errorf("%s is the run's own: %v, and was kept: %v", name, own, kept)
		}
	}
	s.exits(0, "report a")

	s.write("a/predictions/part-00007.arrow", "mine")
	s.refuses(predict+" --overwrite", "part-00007.arrow is in the way")
}

func TestAnOutputThatOverlapsIsRefused(t *testing.T) {
	s := withSamples(t)
	s.write("sweep.yaml", smallSweep)
	s.copyModel("distilbert", "m/summary")
	s.write("data/a.csv", s.read("r.csv"))
	s.exits(0, "rubbish r.csv"+tiny+" --max-queries-per-row 10 --output a")
	s.exits(0, "audit r.csv"+tiny+tinyMLM+" --budget 450 --paths 0 --output audit")
	s.exits(0, "sweep sweep.yaml --output sweep")
	fixture.Must(t, os.Symlink("a", s.path("link")))
	fixture.Must(t, os.CopyFS(s.path("copy"), os.DirFS(s.path("a"))))
	fixture.Must(t, errors.Join(os.RemoveAll(s.path("copy/rubbish")), os.Symlink("../a/rubbish", s.path("copy/rubbish"))))
	for line, why := range map[string]string{
		"transfer a" + tiny + " --output a":                                                                     "is the folder of the input",
		"transfer a" + tiny + " --output link":                                                                  "is the folder of the input",
		"predict r.csv" + tiny + " --output copy":                                                               "part of the run",
		"transfer audit" + tiny + " --output audit":                                                             "holds an audit",
		"predict link/rubbish" + tiny + " --output a":                                                           "the input lies in",
		"predict data" + tiny + " --output data":                                                                "is the folder of the input",
		"predict r.csv --model m/summary --output m":                                                            "a model lies in",
		"predict r.csv --model m/summary --output m/summary":                                                    "is the folder of a model",
		"predict r.csv" + tiny + " --output a/rubbish":                                                          "part of the run",
		"predict r.csv" + tiny + " --output link/_work/deep":                                                    "part of the run",
		"predict r.csv" + tiny + " --output sweep/summary":                                                      "part of the run",
		"predict r.csv" + tiny + " --output sweep":                                                              "holds a sweep",
		"predict r.csv" + tiny + " --output r.csv/a":                                                            "lies in a file",
		"audit r.csv" + tiny + tinyMLM + " --output a":                                                          "holds a single run",
		"audit r.csv" + tiny + tinyMLM + " --output sweep":                                                      "holds a sweep",
		"sweep sweep.yaml --output audit":                                                                       "holds an audit",
		"augment a --train r.csv --count 1 --output r.csv":                                                      "the training set itself",
		"augment a --train r.csv --count 1 --output data/a.csv":                                                 "is in the way",
		"augment a --train r.csv --count 1 --output a/cues/part-00000.arrow":                                    "part of the run",
		"sensitivity t.txt" + tiny + tinyMLM + " --min-sensitivity 0 --verify audit --output audit/sensitivity": "the run to --verify",
	} {
		s.refuses(line+" --overwrite", why)
	}
}

func TestALoneFileIsReplacedOnlyIfItIsDrivels(t *testing.T) {
	s := withSamples(t)
	s.exits(0, "rubbish r.csv"+tiny+" --max-queries-per-row 10 --output a")
	s.write("out/report.html", "mine")
	s.refuses("audit r.csv"+tiny+tinyMLM+" --output out", "report.html is in the way")
	s.refuses("report a --output out/report.html", "is in the way")
	s.refuses("check a --markdown a/manifest.json", "part of the run")
	s.refuses("check a --junit r.csv", "is in the way")
	s.refuses("check a --junit same --markdown same", "the file of --junit")
	s.refuses("check a --markdown out", "not a file")

	fixture.Must(t, os.Symlink("nowhere", s.path("dangling.md")))
	s.refuses("check a --markdown dangling.md", "not a file")

	s.write("empty", "")
	fixture.Must(t, os.Symlink("empty", s.path("link.md")))
	for range 2 {
		s.exits(0, "check a --min-rows 1 --junit j.xml --markdown link.md")
		s.exits(0, "report a")
		for _, format := range []string{"csv", "jsonl", "parquet", "arrow"} {
			s.exits(0, "augment a --train r.csv --count 1 --overwrite --output more."+format)
		}
	}
	s.write("empty", s.read("empty")+"\nMy own notes.\n")
	s.refuses("check a --markdown link.md", "is in the way")
	s.refuses("augment a --train r.csv --count 1 --output more.csv", "--overwrite")
}

func TestASweepLeavesOtherFilesAlone(t *testing.T) {
	s := withSamples(t)
	s.write("sweep.yaml", smallSweep)
	s.write("out/_work/mine.txt", "mine")
	s.exits(0, "sweep sweep.yaml --output out")
	s.write("out/summary/mine.txt", "mine")
	s.exits(0, "sweep sweep.yaml --output out --output-format arrow --overwrite")
	summary := slices.Sorted(maps.Keys(s.files("out/summary")))
	if s.read("out/_work/mine.txt") != "mine" || !slices.Equal(summary, []string{"out/summary/mine.txt", "out/summary/part-00000.arrow"}) {
		t.Errorf("the summary's folder has %q", summary)
	}
}

func TestOutputsInsideTheInputAreNotReadAsData(t *testing.T) {
	s := withSamples(t)
	s.write("data/t.txt", s.read("t.txt"))
	s.write("sweep.yaml", strings.Replace(smallSweep, "r.csv", "data", 1))
	for _, line := range []string{
		"sweep sweep.yaml --output data/sweep",
		"audit data" + tiny + tinyMLM + " --budget 450 --paths 0 --output data/audit",
		"audit data" + tiny + " --skip rubbish,sensitivity,shortcuts,invariance --output data/smaller",
	} {
		s.exits(0, line)
		s.exits(0, line, "already holds this run")
	}
}

// Names that drivel uses, and some that it does not.
var (
	scatterFolders = []string{
		"", "_work", "_work/tmp", "_work/run-1", "predictions", "rubbish", "cues", "paths", "transfers", "words", "perturbations", "summary",
		"sensitivity", "runs", "runs/d.m", "runs/d.m/summary", "rubbish/cues", "sensitivity/words", "mine",
	}
	scatterNames = []string{"mine.txt", ".mine", "part-00000.parquet", "part-00003.arrow", "manifest.json", "_run.json", "sweep.json", "summary.csv", "report.html", "out.md", "out.csv"}
)

// scatter puts files, empty folders and runs where nothing is yet. It gives the files, and the folders with a slash.
func scatter(s shell, r *rand.Rand, root string) map[string]string {
	theirs := map[string]string{}
	for range 1 + r.IntN(3) {
		folder := path.Join(root, scatterFolders[r.IntN(len(scatterFolders))])
		name := path.Join(folder, scatterNames[r.IntN(len(scatterNames))])
		if _, err := os.Stat(s.path(name)); err == nil {
			continue
		}
		switch unique := fmt.Sprint(folder, "/theirs", r.Int()); r.IntN(4) {
		case 0:
			fixture.Must(s.t, os.MkdirAll(s.path(unique), 0o755))
			theirs[unique+"/"] = ""
		case 1:
			fixture.Must(s.t, os.CopyFS(s.path(unique), os.DirFS(s.path("source"))))
			maps.Copy(theirs, s.files(unique))
		default:
			theirs[name] = fmt.Sprintf(`{"mine": %d}`, r.Int())
			s.write(name, theirs[name])
		}
	}
	return theirs
}

func firstHarmed(s shell, theirs map[string]string) string {
	for name, content := range theirs {
		_, err := os.Stat(s.path(name))
		if err != nil || content != "" && s.read(name) != content {
			return name
		}
	}
	return ""
}

func TestNoCommandHarmsWhatItDidNotWrite(t *testing.T) {
	const seeds = 4
	for n, line := range []string{
		"predict r.csv" + tiny + " --output OUT",
		"rubbish r.csv" + tiny + " --sample 3 --paths 1 --max-queries-per-row 10 --output OUT",
		"sensitivity r.csv" + tiny + tinyMLM + " --min-count 1 --budget 20 --output OUT",
		"shortcuts b.csv --no-labels --model models/bert" + tinyEmbedder + " --budget 1000 --output OUT",
		"transfer source" + tiny + " --output OUT",
		"audit r.csv" + tiny + tinyMLM + " --sample 3 --budget 60 --paths 0 --output OUT",
		"sweep sweep.yaml --output OUT",
		"augment source --train r.csv --count 1 --output OUT/out.csv",
		"report source --output OUT/report.html",
		"check source --min-rows 1 --markdown OUT/out.md --junit OUT/summary.csv",
	} {
		command, _, _ := strings.Cut(line, " ")
		t.Run(command, func(t *testing.T) {
			s := withSamples(t)
			s.write("sweep.yaml", smallSweep)
			s.write("b.csv", fixture.BackdooredCSV(80, ""))
			s.exits(0, "rubbish r.csv"+tiny+" --max-queries-per-row 10 --output source")
			succeeded := 0
			for seed := range uint64(seeds) {
				r, out := rand.New(rand.NewPCG(seed, uint64(n))), fmt.Sprint("out", seed)
				line := strings.ReplaceAll(line, "OUT", out)
				attempts := []string{line, line + " --overwrite"}
				if command == "report" || command == "check" {
					attempts[1] = line
				}
				// Half the time the command's own earlier output is there too.
				if seed%2 == 0 {
					s.exits(0, line)
				}
				theirs := map[string]string{}
				for _, attempt := range attempts {
					maps.Copy(theirs, scatter(s, r, out))
					if s.run(attempt).code == 0 {
						succeeded++
					}
					if name := firstHarmed(s, theirs); name != "" {
						t.Fatalf("seed %d: drivel %s harmed %s", seed, attempt, name)
					}
				}
			}
			if succeeded < seeds/2 {
				t.Errorf("only %d commands succeeded, so refusing everything would pass", succeeded)
			}
		})
	}
}
