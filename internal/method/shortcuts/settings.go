// Package shortcuts finds the words that set a classifier's label although their meaning has no bearing on it.
//
// Two passes over the rows choose the candidates: a Drawer nominates them, and a Counter counts them. Successive
// halving then inserts them into rows, in the rounds of a Ledger. Rank judges those that are left.
package shortcuts

// Settings decide a search.
type Settings struct {
	Seed uint64
	// Budget is the most texts that are put to the classifier.
	Budget int64
	// StopEarly tries each finalist on a few rows first, and on the rest only if some rule might yet flag it.
	StopEarly bool
}

// A search needs LeastBudget calls and LeastRows different texts.
const (
	LeastBudget = 1000
	LeastRows   = 50
)

// reserve is left for the fixed texts with which a job checks its model.
const reserve = 60

// A screen is a round that tries each candidate in a few short rows.
type screen struct {
	// groupSize is the most candidates that share one call, and passes is in how many rows each is tried.
	groupSize, passes int
	// percent is its share of the budget.
	percent int64
}

// The screens, in order.
var (
	inLargeGroups = screen{groupSize: 12, passes: 2, percent: 21}
	inSmallGroups = screen{groupSize: 4, passes: 4, percent: 14}
	alone         = screen{groupSize: 1, passes: 4, percent: 17}
)

// measuringRows is how many rows each candidate is measured on.
const measuringRows = 12

// Beyond these, a larger budget would buy memory and time, and no better answer.
const (
	mostRowsRead    = 2000
	mostScreenCalls = 60_000
	mostMeasured    = 1500
	mostFinalists   = 200
)

func (s Settings) share(percent int64) int {
	return int(min(s.Budget-reserve, 1<<30) * percent / 100)
}

func (s Settings) callsFor(sc screen) int { return min(mostScreenCalls, s.share(sc.percent)) }

// roomIn is how many candidates a screen can try.
func (s Settings) roomIn(sc screen) int { return s.callsFor(sc) / sc.passes * sc.groupSize }

func (s Settings) rowsToRead() int { return min(mostRowsRead, s.share(8)) }

func (s Settings) roomToMeasure() int { return min(mostMeasured, s.share(12)/measuringRows) }

// confirmingRows is how many rows a flip rate is counted on.
func (s Settings) confirmingRows() int { return min(100, max(30, s.share(1)/2)) }

// BudgetFor is about the least budget that tries so many candidates. It is 0 if none does.
func BudgetFor(candidates int64) int64 {
	const roundTo = 1000
	first := inLargeGroups
	calls := (candidates/int64(first.groupSize) + 1) * int64(first.passes)
	if calls > mostScreenCalls {
		return 0
	}
	return ((calls*100/first.percent+reserve)/roundTo + 1) * roundTo
}
