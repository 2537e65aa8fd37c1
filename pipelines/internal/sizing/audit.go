package sizing

import (
	"cmp"
	"context"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
)

// An audit's size on sentences. It never depends on the model, so that two models' audits can be compared.
const (
	usualBudget   = 30_000
	sentenceBytes = 150
	// callsEachRow of the budget go with each row that is searched for rubbish, and a row needs leastCalls.
	callsEachRow = 100
	leastCalls   = 10
	// leastRows give the gate its 30 searched rows, even from a model that gets half of them wrong.
	leastRows = 100
	// wordRows are those in which to find words.
	wordRows = 10_000
)

// An AuditRequest is what the user asked for. A zero Budget or Sample leaves it to the defaults.
type AuditRequest struct {
	Budget, MinCount int64
	Sample, Labels   int
	// FirstDefaults asks for the first release's.
	FirstDefaults bool
}

// An Audit is the sizes of its two runs.
type Audit struct {
	SearchedRows, QueriesPerRow int
	WordRows                    int
	WordBudget, MinCount        int64
}

// FitAudit divides the budget. It looks at the start of the dataset.
func FitAudit(ctx context.Context, r AuditRequest, data *dataset.Dataset, splits []dataset.Split) (Audit, error) {
	forWords := cmp.Or(r.Sample, wordRows)
	// In a small dataset few words recur, so MinCount is at most 1 and a hundredth of the rows.
	rows, meanBytes := measure(ctx, data, splits, min(int64(forWords), 100*r.MinCount))
	minCount := min(r.MinCount, 1+min(rows, int64(forWords))/100)

	usual := usualBudget * sentenceBytes / min(max(meanBytes, sentenceBytes), 10*sentenceBytes)
	usual -= usual % 3000 // so that a few more rows do not change it
	budget := cmp.Or(r.Budget, max(usual, int64(r.Sample)*callsEachRow, int64(r.Labels)*2*leastCalls))
	searched := cmp.Or(r.Sample, max(30, r.Labels, int(budget/callsEachRow)))
	queries := int(2*budget/3) / searched
	if queries < leastCalls {
		return Audit{}, fault.Flag("budget", "is %d, but %d rows need at least %d model calls", budget, searched, searched*leastCalls*3/2)
	}
	// Further rows get the same cap each, so the audit still compares with one of fewer.
	if r.Budget == 0 && r.Sample == 0 && !r.FirstDefaults {
		searched = max(searched, leastRows)
	}
	return Audit{SearchedRows: searched, QueriesPerRow: queries, WordRows: forWords, WordBudget: budget / 3, MinCount: minCount}, nil
}

// measure counts the rows, up to at least enough, and gives the mean size of the first thousand. The plan reports any fault in them.
func measure(ctx context.Context, data *dataset.Dataset, splits []dataset.Split, enough int64) (rows, meanBytes int64) {
	const sized = 1000
	var size int64
	for row, err := range data.All(progress.CollectWarnings(progress.Watch(ctx, nil)), splits) {
		if err != nil || rows == max(enough, sized) {
			break
		}
		if rows < sized {
			size += int64(len(row.Text) + len(row.Context))
		}
		rows++
	}
	return rows, size / min(max(1, rows), sized)
}

// HasFirstDefaults reports whether a folder holds a finished run of the first release's.
func HasFirstDefaults(ctx context.Context, folder string) bool {
	m, err := rundir.Open(ctx, folder)
	return err == nil && m.Versions.Defaults < 2
}
