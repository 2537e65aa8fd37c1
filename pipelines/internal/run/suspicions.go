package pipelines

import (
	"context"
	"encoding/csv"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/drivel-go/drivel/internal/progress"
)

// suspectLabels warns if the model does far better with the gold labels in another order.
func (r *run) suspectLabels(ctx context.Context) {
	renamed, accuracy := r.tally.Permutation(r.manifest.RealLabels())
	if renamed == nil {
		return
	}
	var pairs []string
	for _, value := range slices.Sorted(maps.Keys(r.manifest.LabelValues)) {
		if to := renamed[r.manifest.LabelValues[value]]; to != "" {
			pairs = append(pairs, value+"="+to)
		}
	}
	for _, from := range slices.Sorted(maps.Keys(r.Data.LabelMap)) {
		if r.Data.LabelMap[from] == "-" {
			pairs = append(pairs, from+"=-")
		}
	}
	var flag strings.Builder
	_ = csv.NewWriter(&flag).WriteAll([][]string{pairs}) // as the flag is read; a Builder cannot fail
	r.manifest.SuggestedLabelMap = strings.TrimSpace(flag.String())
	progress.Warnf(ctx, "The gold labels seem to be in another order than the model's. Accuracy would be %.1f%% with --label-map=%s.",
		100*accuracy, shellquote.Join(r.manifest.SuggestedLabelMap))
}

// suspectOneLabel warns if the model told no row from any other.
func (r *run) suspectOneLabel(ctx context.Context) {
	const tellingRows = 30
	label, rows := r.tally.OnlyPrediction()
	accuracy := r.tally.Accuracy()
	if rows >= tellingRows && accuracy < 1 {
		progress.Warnf(ctx, "The model gave all %d rows the same label, %q.", rows, label)
	}
}
