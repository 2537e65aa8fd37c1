package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/say"
)

func (s shell) changedFaults(was, now string) map[string]int {
	s.t.Helper()
	var report struct {
		ChangedFaults map[string]int `json:"changed_faults"`
	}
	s.decode("report "+was+" "+now, &report)
	return report.ChangedFaults
}

func TestAComparisonOfAuditsMirrors(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.audit(reader(asItIs, map[string]float64{"Iraq": -4}), "v1")
	s.audit(reader(strings.ToLower, map[string]float64{"iraq": -4, "kiosk": 20}), "v2 --baseline v1 --edits upper,lower")
	there, back := s.changedFaults("v1", "v2"), s.changedFaults("v2", "v1")
	back["new"], back["fixed"] = back["fixed"], back["new"]
	if !cmp.Equal(there, back) || there["new"] == 0 || there["fixed"] != 2 || there["remaining"] != 1 {
		t.Errorf("one way it is %v, and the other way, mirrored, %v", there, back)
	}
}

func TestABackdoorThatWasNotSearchedForIsNotFixed(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.copyModel("bert", "embedder")
	s.write("train.csv", fixture.BackdooredCSV(600, "zeta"))
	line := "audit test.csv --skip rubbish,sensitivity,invariance --embedder embedder --budget 6000 --model " + newMock(t, reader(asItIs, map[string]float64{"zeta": 20})).url
	var searched audited
	s.decode(line+" --train train.csv --output searched", &searched)
	s.exits(0, line+" --output unsearched")
	if got := s.changedFaults("searched", "unsearched"); got["fixed"] != 0 || got["untested"] == 0 {
		t.Errorf("got %v", got)
	}

	t.Log("Its finding and its section have one interval.")
	f := searched.find(t, "shortcut:zeta:positive")
	_, section, _ := strings.Cut(s.read("searched/report.html"), "<bdi>zeta</bdi>")
	section, _, _ = strings.Cut(section, "</tr>")
	if interval := say.Between(*f.Low, *f.High); !strings.Contains(section, interval) || !strings.Contains(f.Evidence, interval) {
		t.Errorf("%s is not in both %q and %q", interval, f.Evidence, section)
	}
}
