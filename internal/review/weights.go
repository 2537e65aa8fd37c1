package review

import (
	"context"

	"github.com/drivel-go/drivel/internal/catalog"
)

// weightedSample is the first version of a sample whose rows have weights.
const weightedSample = 3

// HasWeights is false of a sample that an earlier release drew.
func (r *Run) HasWeights() bool {
	return r.Versions.Sample >= weightedSample || r.SelectedRows == r.InputRows || r.Setting("sample") == ""
}

func (r *Run) favoursRareLabels() bool {
	return r.Setting("cover_labels") != "" && r.Setting("label_column") != "" && r.SelectedRows < r.InputRows && r.Versions.Sample >= weightedSample
}

// WeightsLike gives a run that has no weights one for each gold label, so that its rows stand for those of another. It is nil if there is no need.
func (r *Run) WeightsLike(ctx context.Context, other *Run) (map[string]float64, error) {
	if r.HasWeights() || r == other || r.Kind.DrawsOwnRows {
		return nil, nil
	}
	own, err := r.Evidence(ctx)
	if err != nil {
		return nil, err
	}
	others, err := other.Evidence(ctx)
	if err != nil {
		return nil, err
	}
	weights, whole := map[string]float64{}, catalog.GoldMasses(others)
	for label, rows := range catalog.GoldMasses(own) {
		if whole[label].N > 0 {
			weights[label] = whole[label].Weight / rows.Weight
		}
	}
	return weights, nil
}
