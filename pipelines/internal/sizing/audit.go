package sizing

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
)

// An Audit is what the sizes of an audit's jobs go by. Only predict's depends on the model, and its samples nest, so two models' audits can be compared.
type Audit struct {
	// budget and sample are the user's, or 0.
	budget int64
	sample int
	// tenths is the share of its usual size that a job keeps, which is less for long texts.
	tenths int64
}

const (
	// LeastRows give the gate its gateRows, even from a model that gets half of them wrong.
	LeastRows = 100
	// gateRows are the fewest that the gate takes by default.
	gateRows      = 30
	sentenceBytes = 150
)

// NewAudit looks at the start of the dataset.
func NewAudit(ctx context.Context, input *run.Input, budget int64, sample int) Audit {
	_, meanBytes := measure(ctx, input, 0)
	// Whole tenths, so that a few more rows do not change the sizes.
	return Audit{budget, sample, 10 * sentenceBytes / min(max(meanBytes, sentenceBytes), 10*sentenceBytes)}
}

// Scaled makes a size that suits sentences smaller for long texts.
func (a Audit) Scaled(onSentences, least int64) int64 { return max(least, onSentences*a.tenths/10) }

// The rows of sentences that an audit predicts.
const (
	leastPredicted = 5000
	// A model in Python may be of any size.
	predictedInPython = 20_000
	mostPredicted     = 100_000
)

// Predicted is how many rows an audit's predict can afford: about 20 core-seconds' worth. An endpoint may charge for each, so it gets the least.
func (a Audit) Predicted(model identity.Model) int64 {
	const seconds, step = 20, 5000
	rows := int64(seconds/model.Cost(1).OfQuery(sentenceBytes)) / step * step
	if model.Spec.PythonFile() != "" || python.IsLive(model.Spec.URI) {
		rows = predictedInPython
	}
	return min(a.Scaled(max(leastPredicted, min(rows, mostPredicted)), LeastRows), a.MostPredicted(model))
}

// MostPredicted bounds that.
func (a Audit) MostPredicted(model identity.Model) int64 {
	if model.Spec.IsURL() {
		return a.Scaled(leastPredicted, LeastRows)
	}
	return mostPredicted
}

// Rows is a job's sample: those that its budget affords, or its usual number if there is no budget. Neither is more than the user's own sample.
func (a Audit) Rows(affordable, usual int64) int {
	if a.budget == 0 {
		return cmp.Or(a.sample, int(usual))
	}
	return int(min(affordable, int64(cmp.Or(a.sample, math.MaxInt32))))
}

// A Claim is what one job asks of a budget.
type Claim struct {
	// First is taken before the rest is shared out, by Weight. The job is of no use with a share of under Least.
	First, Weight, Least int64
}

// ForRows is the claim of a job that takes so many calls a row.
func ForRows(weight, callsEach int64) Claim {
	return Claim{Weight: weight, Least: gateRows * callsEach}
}

// Divide gives each claim its calls, which add up to no more than the budget. It drops the neediest until each that is left has its least.
func Divide(budget int64, claims []Claim) ([]int64, error) {
	calls := make([]int64, len(claims))
	left := budget
	var sharing []int
	var mostNeeded int64
	for i, c := range claims {
		calls[i] = c.First
		left -= c.First
		mostNeeded = max(mostNeeded, c.Least)
		if c.Weight > 0 {
			sharing = append(sharing, i)
		}
	}
	slices.SortStableFunc(sharing, func(i, j int) int { return cmp.Compare(claims[i].Least, claims[j].Least) })
	shareOf := func(i int) int64 {
		var weights int64
		for _, j := range sharing {
			weights += claims[j].Weight
		}
		return min(left, math.MaxInt32) * claims[i].Weight / weights
	}
	for slices.ContainsFunc(sharing, func(i int) bool { return shareOf(i) < claims[i].Least }) {
		sharing = sharing[:len(sharing)-1]
	}
	for _, i := range sharing {
		calls[i] += shareOf(i)
	}
	if slices.Max(calls) == 0 {
		return nil, fault.Flag("budget", "is %d, too small for any of the jobs that are not skipped; %d has room for each", budget, max(100, 2*mostNeeded))
	}
	return calls, nil
}

// CountRows counts an input's, up to enough.
func CountRows(ctx context.Context, input *run.Input, enough int64) int64 {
	rows, _ := measure(ctx, input, enough)
	return min(rows, enough)
}

// measure counts the rows, up to at least enough, and gives the mean size of the first thousand. Rows with a fault count as enough, since the plan reports that.
func measure(ctx context.Context, input *run.Input, enough int64) (rows, meanBytes int64) {
	const sized = 1000
	var size int64
	for row, err := range input.Data.All(progress.CollectWarnings(progress.Watch(ctx, nil)), input.Splits) {
		if err != nil {
			return enough, size / min(max(1, rows), sized)
		}
		if rows == max(enough, sized) {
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
