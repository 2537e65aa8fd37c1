package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// The severities, the worst first.
const (
	High   = "high"
	Medium = "medium"
	Low    = "low"
	// Info is no fault.
	Info = "info"
)

// Severities lists them all, the worst first.
func Severities() []string { return []string{High, Medium, Low, Info} }

func rankOf(severity string) int { return slices.Index(Severities(), severity) }

// IsAtLeast reports whether a finding is as bad as a severity, or worse.
func IsAtLeast(f schemas.Finding, severity string) bool {
	return rankOf(f.Severity) <= rankOf(severity)
}

// IsFault reports whether a finding is more than information.
func IsFault(f schemas.Finding) bool { return IsAtLeast(f, Low) }

// The least harm of each severity.
const (
	highHarm   = 0.25
	MediumHarm = 0.10
	lowHarm    = 0.03
)

// A Share is that of N trials which went wrong, with its interval.
type Share struct {
	Value, Low, High float64
	N                int64
	// size is the effective number of weighted trials, or 0 if it is N.
	size float64
	// isExact says that the trials are all that there are, and no sample.
	isExact bool
}

// ExactShare has no interval.
func ExactShare(wrong, all int64) Share {
	share := evidence.Plain(wrong, all).Rate()
	return Share{Value: share, Low: share, High: share, N: all, isExact: true}
}

// ShareOf allows for its being one among several that were looked at.
func ShareOf(c evidence.Count, among int) Share {
	s := Share{Value: c.Rate(), N: c.Tried.N, size: c.Tried.Size()}
	s.Low, s.High = metrics.ExactAmong(s.Value, s.size, among)
	return s
}

// ShareIn is a metric's.
func ShareIn(m schemas.Metric) Share {
	return Share{Value: *m.Value, Low: *m.Low, High: *m.High, N: m.N}
}

// Percent is as in "12%".
func (s Share) Percent() string { return say.Percent(s.Value) }

// Interval is as in "8–17%".
func (s Share) Interval() string { return say.Between(s.Low, s.High) }

// String is as in "12% (8–17%)".
func (s Share) String() string {
	if s.isExact {
		return fmt.Sprintf("%.0f of %d", s.Value*float64(s.N), s.N)
	}
	interval := s.Interval()
	if isNearAnEnd := s.Value < 0.01 || s.Value > 0.99; strings.Contains(interval, ".") && !isNearAnEnd {
		return fmt.Sprintf("%.1f%% (%s)", 100*s.Value, interval)
	}
	return fmt.Sprintf("%s (%s)", s.Percent(), interval)
}

// above is the least by which a share is above another, by Newcombe's interval for their difference.
// The first was picked out of many, and its interval allows for that. The other is looked at only because of it, so has a plain one.
func (s Share) above(other Share) float64 {
	if other.N == 0 || other.isExact {
		return s.Low - other.Value
	}
	_, high := metrics.WilsonAt(other.Value, cmp.Or(other.size, float64(other.N)))
	const places = 1e6 // since Hypot's last bits differ between CPUs
	return math.Round(places*(s.Value-other.Value-math.Hypot(s.Value-s.Low, high-other.Value))) / places
}

// A Grading turns a share into a severity.
type Grading struct {
	// Among counts the things of its kind that were tried.
	Among int
	// Usual is the share that goes wrong elsewhere too, and so is not this thing's doing. With no trials it is taken as exact.
	Usual Share
	// Cost, if not 0, is how many changes each wrong trial took. The harm is that for one.
	Cost int
	// Least and Most bound the severity. Either may be empty.
	Least, Most string
}

func (g Grading) excess(s Share) float64 { return s.above(g.Usual) / float64(max(1, g.Cost)) }

func (g Grading) harmOf(s Share) float64 { return max(0, g.excess(s)) }

// SeverityOf goes by the harm.
func (g Grading) SeverityOf(s Share) string {
	severity := Info
	switch harm := g.harmOf(s); {
	case harm >= highHarm:
		severity = High
	case harm >= MediumHarm:
		severity = Medium
	case harm >= lowHarm:
		severity = Low
	}
	rank := min(rankOf(severity), rankOf(cmp.Or(g.Least, Info)))
	return Severities()[max(rank, rankOf(cmp.Or(g.Most, High)))]
}

// detectable is the least share, to a point, that n trials would make a fault of four times in five. It is 1 if none would be.
func (g Grading) detectable(n int64) float64 {
	const fourInFive = 0.8416 // of the normal distribution
	for percent := 1; percent < 100; percent++ {
		p := float64(percent) / 100
		unlucky := max(0, p-fourInFive*math.Sqrt(p*(1-p)/float64(max(1, n))))
		low, _ := metrics.ExactAmong(unlucky, float64(n), g.Among)
		if g.harmOf(Share{Value: unlucky, Low: low}) >= lowHarm {
			return p
		}
	}
	return 1
}

// Power completes a format with the least share that would show, or says that none would.
func (g Grading) Power(n int64, format string) string {
	if least := g.detectable(n); least < 1 {
		return fmt.Sprintf(format, say.Percent(least))
	}
	return "That is too few for any fault to show."
}

// WorstFirst puts doubts about the audit itself before all that rests on it and, within a severity, those that have a Cause last.
func WorstFirst(x, y schemas.Finding) int {
	weight := func(f schemas.Finding) float64 {
		if f.Kind == Doubt.Name {
			return math.Inf(1)
		}
		if f.Cause != nil {
			return f.Harm - 2
		}
		return f.Harm
	}
	return cmp.Or(cmp.Compare(rankOf(x.Severity), rankOf(y.Severity)), cmp.Compare(weight(y), weight(x)))
}
