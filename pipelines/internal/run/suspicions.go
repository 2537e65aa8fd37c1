package run

import (
	"context"
	"encoding/csv"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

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
	var pairs []string
	values := p.labelValues()
	for _, value := range slices.Sorted(maps.Keys(values)) {
		if to := renamed[values[value]]; to != "" {
			pairs = append(pairs, value+"="+to)
		}
	}
	for _, from := range slices.Sorted(maps.Keys(p.Data.LabelMap)) {
		if p.Data.LabelMap[from] == "-" {
			pairs = append(pairs, from+"=-")
		}
	}
	var flag strings.Builder
	_ = csv.NewWriter(&flag).WriteAll([][]string{pairs}) // as the flag is read; a Builder cannot fail
	labelMap := strings.TrimSpace(flag.String())
	progress.Warnf(ctx, "The gold labels seem to be in another order than the model's. Accuracy would be %.1f%% with --label-map=%s.",
		100*accuracy, shellquote.Join(labelMap))
	return labelMap
}

// suspectOneLabel warns if the model told no row from any other.
func suspectOneLabel(ctx context.Context, tally metrics.Tally) {
	const tellingRows = 30
	label, rows := tally.OnlyPrediction()
	if rows >= tellingRows && tally.Accuracy() < 1 {
		progress.Warnf(ctx, "The model gave all %d rows the same label, %q.", rows, label)
	}
}
