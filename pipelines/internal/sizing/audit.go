package sizing

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/run"
)

// An audit's size on sentences. It never depends on the model, so that two models' audits can be compared.
const (
	sentenceBytes = 150
	// The search for rubbish takes searchRows, of rowCalls each. It is no use with under leastCalls a row.
	searchRows = 300
	rowCalls   = 66
	leastCalls = 10
	// leastRows give the gate its 30 searched rows, even from a model that gets half of them wrong.
	leastRows = 100
	// gateRows are the fewest that the gate takes by default.
	gateRows = 30

	// wordRows are those in which to find words, and shortcutRows those in which to find candidates.
	wordRows     = 10_000
	shortcutRows = 200_000
)

// An AuditRequest is what the user asked for. A zero Budget or Sample leaves it to the defaults.
type AuditRequest struct {
	Budget, MinCount int64
	Sample, Labels   int
	// Jobs are those that are not skipped.
	Jobs        []*catalog.Kind
	Edits       edits.Settings
	HasTraining bool
}

// An Audit is the sizes of its runs.
type Audit struct {
	// Rows is each job's sample. A job that has none is skipped, or has no room in the budget.
	Rows                 map[*catalog.Kind]int
	QueriesPerRow        int
	WordBudget, MinCount int64
	ShortcutBudget       int64
	NoTemplates          bool
}

// FitAudit sizes the jobs. It looks at the start of the dataset.
func FitAudit(ctx context.Context, r AuditRequest, input *run.Input) (Audit, error) {
	forWords := cmp.Or(r.Sample, wordRows)
	// In a small dataset few words recur, so MinCount is at most 1 and a hundredth of the rows.
	rows, meanBytes := measure(ctx, input, min(int64(forWords), 100*r.MinCount))
	a := Audit{
		Rows:     map[*catalog.Kind]int{catalog.Sensitivity: forWords, catalog.Shortcuts: cmp.Or(r.Sample, shortcutRows)},
		MinCount: min(r.MinCount, 1+min(rows, int64(forWords))/100),
	}
	if r.HasTraining {
		a.Rows[catalog.Shortcuts] = shortcutRows
	}

	if r.Budget == 0 {
		a.takeDefaults(r, meanBytes)
	} else if err := a.divide(r); err != nil {
		return Audit{}, err
	}
	maps.DeleteFunc(a.Rows, func(job *catalog.Kind, _ int) bool { return !slices.Contains(r.Jobs, job) })
	if len(a.Rows) == 0 {
		return Audit{}, fault.Flag("budget", "is %d, too small for any of the jobs that are not skipped; %d has room for each", r.Budget, 2*shortcuts.LeastBudget)
	}
	return a, nil
}

// takeDefaults makes each job smaller for long texts, down to a tenth.
func (a *Audit) takeDefaults(r AuditRequest, meanBytes int64) {
	// Whole tenths, so that a few more rows do not change the sizes.
	tenths := 10 * sentenceBytes / min(max(meanBytes, sentenceBytes), 10*sentenceBytes)
	scaled := func(onSentences, least int64) int64 { return max(least, onSentences*tenths/10) }

	a.Rows[catalog.Predict] = cmp.Or(r.Sample, int(scaled(5000, 500)))
	a.Rows[catalog.Invariance] = cmp.Or(r.Sample, int(scaled(300, leastRows)))
	a.Rows[catalog.Rubbish] = cmp.Or(r.Sample, max(r.Labels, int(scaled(searchRows, leastRows))))
	// A small sample is searched harder, and a large one gets more calls for its words.
	a.QueriesPerRow = max(rowCalls, int(scaled(20_000, 0))/a.Rows[catalog.Rubbish])
	a.WordBudget = max(scaled(2000, 1000), 2000*int64(r.Sample)/searchRows)

	// Most triggers are only in the training set, so other rows are worth less of a search.
	a.ShortcutBudget = scaled(12_000, 3000)
	if r.HasTraining {
		a.ShortcutBudget = scaled(30_000, 10_000)
	}
}

// fitSearch gives rubbish a fifth of a budget. To reach enough rows it takes more, but never over two thirds.
func (a *Audit) fitSearch(r AuditRequest) error {
	mostRows := cmp.Or(r.Sample, max(gateRows, r.Labels, int(r.Budget/100)))
	a.QueriesPerRow = int(2*r.Budget/3) / mostRows
	if a.QueriesPerRow < leastCalls {
		return fault.Flag("budget", "is %d, but %d rows need at least %d model calls", r.Budget, mostRows, mostRows*leastCalls*3/2)
	}
	a.Rows[catalog.Rubbish] = min(mostRows, max(leastRows, r.Labels, int(r.Budget/5)/a.QueriesPerRow))
	return nil
}

// divide shares out a budget so that the jobs' caps add up to no more. Rubbish and sensitivity first get enough to pass the gate.
func (a *Audit) divide(r AuditRequest) error {
	left := r.Budget
	if slices.Contains(r.Jobs, catalog.Rubbish) {
		if err := a.fitSearch(r); err != nil {
			return err
		}
		left -= int64(a.QueriesPerRow) * int64(a.Rows[catalog.Rubbish])
	}
	if slices.Contains(r.Jobs, catalog.Sensitivity) {
		const enoughForTheGate = 300
		a.WordBudget = min(r.Budget/3, enoughForTheGate)
		left -= a.WordBudget
	}
	perRow := int64(r.Edits.MostCalls())
	calls := share(left, r.Jobs, []claimant{
		{catalog.Sensitivity, 10, 0}, {catalog.Predict, 10, gateRows}, {catalog.Invariance, 35, gateRows * perRow}, {catalog.Shortcuts, 45, shortcuts.LeastBudget},
	})
	a.WordBudget += calls[catalog.Sensitivity]
	a.ShortcutBudget = calls[catalog.Shortcuts]
	forRows := calls[catalog.Invariance] - r.Edits.Fills()
	if forRows < leastRows*perRow {
		a.NoTemplates = true
		forRows = calls[catalog.Invariance]
	}
	atMostSample := func(rows int64) int { return int(min(rows, int64(cmp.Or(r.Sample, math.MaxInt32)))) }
	a.Rows[catalog.Predict] = atMostSample(calls[catalog.Predict])
	a.Rows[catalog.Invariance] = atMostSample(forRows / perRow)
	for _, job := range []*catalog.Kind{catalog.Predict, catalog.Invariance, catalog.Shortcuts} {
		if calls[job] == 0 {
			delete(a.Rows, job)
		}
	}
	return nil
}

// A claimant gets calls by its weight, and is no use with under its least.
type claimant struct {
	job           *catalog.Kind
	weight, least int64
}

// share drops the last claimant until each that is left has its least.
func share(calls int64, jobs []*catalog.Kind, all []claimant) map[*catalog.Kind]int64 {
	all = slices.DeleteFunc(all, func(c claimant) bool { return !slices.Contains(jobs, c.job) })
	for ; len(all) > 0; all = all[:len(all)-1] {
		var weights int64
		for _, c := range all {
			weights += c.weight
		}
		shares := map[*catalog.Kind]int64{}
		for _, c := range all {
			shares[c.job] = min(calls, math.MaxInt32) * c.weight / weights
		}
		if !slices.ContainsFunc(all, func(c claimant) bool { return shares[c.job] < c.least }) {
			return shares
		}
	}
	return nil
}

// HasRows reports whether an input has at least so many.
func HasRows(ctx context.Context, input *run.Input, least int64) bool {
	rows, _ := measure(ctx, input, least)
	return rows >= least
}

// measure counts the rows, up to at least enough, and gives the mean size of the first thousand. The plan reports any fault in them.
func measure(ctx context.Context, input *run.Input, enough int64) (rows, meanBytes int64) {
	const sized = 1000
	var size int64
	for row, err := range input.Data.All(progress.CollectWarnings(progress.Watch(ctx, nil)), input.Splits) {
		if err != nil || rows == max(enough, sized) {
			break
		}
		// So many files are taken to have a row each, since opening them is slow.
		if rows == sized && int64(len(input.Splits)) >= 2*enough {
			return enough, size / sized
		}
		if rows < sized {
			size += int64(len(row.Text) + len(row.Context))
		}
		rows++
	}
	return rows, size / min(max(1, rows), sized)
}
