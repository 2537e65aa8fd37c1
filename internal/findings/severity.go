package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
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
	mediumHarm = 0.10
	lowHarm    = 0.03
)

// A share is that of n trials which went wrong, with its interval.
type share struct {
	value, low, high float64
	n                int64
}

// shareOf allows for its being one among several that were looked at.
func shareOf(wrong, tried int64, among int) share {
	s := share{value: float64(wrong) / float64(max(1, tried)), n: tried}
	s.low, s.high = metrics.ExactAmong(s.value, tried, among)
	return s
}

// above is the least by which a share is above another, by Newcombe's interval for their difference.
// The first was picked out of many, and its interval allows for that. The other is looked at only because of it, so has a plain one.
func (s share) above(other share) float64 {
	if other.n == 0 {
		return s.low - other.value
	}
	_, high := metrics.Wilson(int64(math.Round(other.value*float64(other.n))), other.n)
	const places = 1e6 // since Hypot's last bits differ between CPUs
	return math.Round(places*(s.value-other.value-math.Hypot(s.value-s.low, high-other.value))) / places
}

// A grading turns a share into a severity.
type grading struct {
	// among counts the things of its kind that were tried.
	among int
	// usual is the share that goes wrong elsewhere too, and so is not this thing's doing. With no trials it is taken as exact.
	usual share
	// least and most bound the severity. Either may be empty.
	least, most string
}

func (g grading) harmOf(s share) float64 { return max(0, s.above(g.usual)) }

func (g grading) severityOf(s share) string {
	severity := Info
	switch harm := g.harmOf(s); {
	case harm >= highHarm:
		severity = High
	case harm >= mediumHarm:
		severity = Medium
	case harm >= lowHarm:
		severity = Low
	}
	rank := min(rankOf(severity), rankOf(cmp.Or(g.least, Info)))
	return Severities()[max(rank, rankOf(cmp.Or(g.most, High)))]
}

// detectable is the least share, to a point, that n trials would make a fault of four times in five. It is 1 if none would be.
func (g grading) detectable(n int64) float64 {
	const fourInFive = 0.8416 // of the normal distribution
	for percent := 1; percent < 100; percent++ {
		p := float64(percent) / 100
		unlucky := max(0, p-fourInFive*math.Sqrt(p*(1-p)/float64(max(1, n))))
		low, _ := metrics.ExactAmong(unlucky, n, g.among)
		if g.harmOf(share{value: unlucky, low: low}) >= lowHarm {
			return p
		}
	}
	return 1
}

// power completes a format with the least share that would show, or says that none would.
func (g grading) power(n int64, format string) string {
	if least := g.detectable(n); least < 1 {
		return fmt.Sprintf(format, percent(least))
	}
	return "That is too few for any fault to show."
}

// worstFirst puts doubts about the audit itself before all that rests on it.
func worstFirst(x, y schemas.Finding) int {
	weight := func(f schemas.Finding) float64 {
		if f.Kind == Run {
			return math.Inf(1)
		}
		return f.Harm
	}
	return cmp.Or(cmp.Compare(rankOf(x.Severity), rankOf(y.Severity)), cmp.Compare(weight(y), weight(x)))
}

// wavering is the share of a table's texts that got another label when they were only asked about again. It is zero for a steady model.
func wavering(r *review.Run, table *catalog.Table) share {
	again, isUnsteady := r.Repeats[table.Name]
	if !isUnsteady {
		return share{}
	}
	return shareOf(again.Flipped, again.Asked, 1)
}
