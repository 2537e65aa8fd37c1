package run

import (
	"context"

	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
)

// suspectLabels warns if the model does far better with the gold labels in another order. It gives the --label-map for that order.
func suspectLabels(ctx context.Context, p planned, tally metrics.Tally) string {
	m := rundir.Manifest{Claim: p.claim, Labels: p.Basis.Labels}
	renamed, accuracy := tally.Permutation(m.RealLabels())
	if renamed == nil || p.Data == nil {
		return ""
	}
	pairs := map[string]string{}
	for from, to := range p.Data.LabelMap {
		if to == "-" || to == from {
			pairs[from] = to
		}
	}
	for value, label := range p.labelValues() {
		if labels.IsSummary(value) {
			progress.Warnf(ctx, "The gold shares or vectors seem to be for other labels than they are read as. Accuracy would be %.1f%% in another order.", 100*accuracy)
			return "" // no map renames those
		}
		if to := renamed[label]; to != "" {
			pairs[value] = to
		}
	}
	progress.Warnf(ctx, "The gold labels seem to be in another order than the model's. Accuracy would be %.1f%% with %s.", 100*accuracy, labels.MapFlag(pairs))
	return labels.SpellMap(pairs)
}

// suspectOneLabel warns if the model told no row from any other.
func suspectOneLabel(ctx context.Context, tally metrics.Tally) {
	const tellingRows = 30
	label, rows := tally.OnlyPrediction()
	if rows >= tellingRows && tally.Accuracy() < 1 {
		progress.Warnf(ctx, "The model gave all %d rows the same label, %q.", rows, label)
	}
}
