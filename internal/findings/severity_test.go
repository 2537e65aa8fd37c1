package findings

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/drivel-go/drivel/internal/evidence"
)

func TestSeverityGoesByTheCautiousEnd(t *testing.T) {
	for _, c := range []struct {
		wrong, tried int64
		Grading
		want string
	}{
		// The exact interval for 30 of 100 starts at 21.2%, and for 300 of 1,000 at 27.2%.
		{30, 100, Grading{Among: 1}, Medium},
		{300, 1000, Grading{Among: 1}, High},
		// Among 1,000 things, the latter starts at about 24.3%.
		{300, 1000, Grading{Among: 1000}, Medium},
		{300, 1000, Grading{Among: 1, Usual: Share{Value: 0.2}}, Low},
		// Ten other rows say little of what is usual.
		{350, 1000, Grading{Among: 1, Usual: shareOf(1, 10, 1)}, Info},
		// For n of n it starts at the nth root of 0.025/15: 0.2% for one, and 52.7% for ten.
		{1, 1, Grading{Among: 15}, Info},
		{10, 10, Grading{Among: 15}, High},
		{0, 1000, Grading{Among: 1}, Info},
		{0, 1000, Grading{Among: 1, Least: Medium}, Medium},
		{900, 1000, Grading{Among: 1, Least: Low, Most: Info}, Info},
	} {
		if got := c.SeverityOf(shareOf(c.wrong, c.tried, c.Among)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func binomial(r *rand.Rand, n int64, p float64) (hits int64) {
	for range n {
		if r.Float64() < p {
			hits++
		}
	}
	return hits
}

func TestADetectableFaultShowsFourTimesInFive(t *testing.T) {
	const draws = 2000
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int64{20, 100, 300} {
		g := Grading{Among: 15}
		p := g.detectable(n)
		shown := 0
		for range draws {
			if g.SeverityOf(shareOf(binomial(r, n, p), n, g.Among)) != Info {
				shown++
			}
		}
		// Counts are whole and p is to a point, which both move the chance by more than the draws' own error of 0.01.
		if chance := float64(shown) / draws; math.Abs(chance-0.82) > 0.12 {
			t.Errorf("a share of %v in %d trials shows %v of the time", p, n, chance)
		}
	}
}

func TestOneRateSeldomExceedsItselfInAnyOfFifteenTests(t *testing.T) {
	const draws, tests = 400, 15
	r := rand.New(rand.NewPCG(3, 4))
	alarms := 0
	for range draws * tests {
		if shareOf(binomial(r, 300, 0.1), 300, tests).above(shareOf(binomial(r, 300, 0.1), 300, tests)) > 0.01 {
			alarms++
		}
	}
	if alarms > draws/10 {
		t.Errorf("%d false alarms in %d comparisons of two audits", alarms, draws)
	}
}

func TestAKeyIsOneLineAndTellsItsPartsApart(t *testing.T) {
	if got := word.Key("a:b\n100%", "c"); got != "word:a%3Ab%0A100%25:c" || !IsKey(got) {
		t.Errorf("got %q", got)
	}
	if IsKey("keys.txt") || IsKey(`c:\keys.txt`) {
		t.Error("a file's name is taken for a key")
	}
}

func shareOf(wrong, tried int64, among int) Share {
	return ShareOf(evidence.Plain(wrong, tried), among)
}
