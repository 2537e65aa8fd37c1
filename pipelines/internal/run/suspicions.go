package run

import (
	"context"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
)

// suspectLabels warns if the model does far better with the gold labels in another order. It gives the --label-map for that order.
func suspectLabels(ctx context.Context, p planned, counted *evidence.Set) string {
	m := rundir.Manifest{Claim: p.claim, Labels: p.Basis.Labels}
	renamed, accuracy := metrics.Permutation(m.RealLabels(), catalog.Confusions(counted))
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
