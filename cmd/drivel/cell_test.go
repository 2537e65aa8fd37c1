package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/cmd/drivel/internal/sweep"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/outline"
)

const oneCell = "datasets:\n  d: a.csv\nmodels:\n  m: owner/name\n"

func TestSweepMistakesNameTheirLine(t *testing.T) {
	folder := fixture.Write(t, map[string]string{"a.csv": "text\nA film.\n"})
	for file, want := range map[string]string{
		"":                                                         "line 1: a sweep needs datasets",
		"datasets:\n  d: a.csv\n":                                  "line 2: a sweep needs models",
		oneCell + "flag:\n  seed: 1":                               `line 5: "flag" is unknown`,
		oneCell + "flags:\n  sed: 1":                               "line 6: drivel rubbish has no flag --sed",
		oneCell + "flags:\n  seed: [1, x]":                         `line 6: invalid argument "x"`,
		oneCell + "flags:\n  seed:":                                "line 6: seed has no value",
		oneCell + "flags:\n  seed: [1":                             "line 6: ",
		oneCell + "flags:\n\tseed: 1":                              "line 6: ",
		oneCell + "flags:\n  seed: *a":                             "line 6: there is no anchor",
		oneCell + "  m: other/name":                                "line 5: ",
		oneCell + "---\nflags:":                                    "line 5: a second document",
		oneCell + "flags:\n  output: x":                            "line 6: --output is for the whole sweep",
		oneCell + "flags:\n  method: magic":                        `line 6: --method is "magic"`,
		oneCell + "flags:\n  population: 9":                        "line 6: --population is for --method agps",
		oneCell + "flags:\n  command: check":                       `line 6: command is "check"`,
		oneCell + "flags:\n  text-column: x":                       `line 6: a.csv: it has no column "x"`,
		oneCell + "flags: {seed: 1, sed: 1}":                       "line 5: drivel rubbish has no flag --sed",
		oneCell + "flags:\n  seed: [1, 2]\n  sample: -1":           "line 7: --sample is -1",
		strings.Replace(oneCell, "a.csv", "b.csv", 1):              "line 2: there is no file",
		"datasets:\n  d:\n    input: a.csv\n    models: [other]\n": `line 4: "other" is not among`,
	} {
		_, err := readCells(t.Context(), []byte(file), folder)
		fixture.Invalid(t, err, want)
	}
}

func TestSweepCells(t *testing.T) {
	cells, err := readCells(t.Context(), []byte(`
flags: {method: [fast, agps], population: [4, 8], seed: 18446744073709551615, tag: {note: "a, b"}}
models:
  m: &m {model: owner/name, sample: 5}
  M/2: {<<: *m, method: reduction}
datasets:
  d: {input: a.csv, sample: 9, keep: [text, id]}
`), fixture.Write(t, map[string]string{"a.csv": "id,text\n1,A film.\n"}))
	fixture.Must(t, err)
	var names []string
	for _, c := range cells {
		if names = append(names, c.name); c.job.Sample != 5 || c.job.Seed != 1<<64-1 || c.job.Tags["note"] != "a, b" || len(c.job.Data.Keep) != 2 {
			t.Errorf("%s is %+v", c.name, c.job)
		}
	}
	if diff := cmp.Diff([]string{"d.m.method-fast", "d.m.method-agps.population-4", "d.m.method-agps.population-8"}, names[:3]); diff != "" || len(names) != 4 || !strings.HasPrefix(names[3], "d.m_2-") {
		t.Error(diff, names)
	}
}

func TestTheExampleSweepsAreSound(t *testing.T) {
	for file, want := range map[string]int{"paper.yaml": 70, "results/results.yaml": 42, "results/cure.yaml": 30} {
		data, err := readSmall(fixture.Path("examples/"+file), outline.MostBytes)
		fixture.Must(t, err)
		grid, err := sweep.Cells(data)
		unused := map[string]error{}
		for i := 0; err == nil && i < len(grid); i++ {
			_, err = newCell(grid[i], fixture.Path("examples/results"), unused)
		}
		if err != nil || len(grid) != want || len(unused) > 0 {
			t.Errorf("%s has %d cells: %v %v", file, len(grid), err, unused)
		}
	}
}
