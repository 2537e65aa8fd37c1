package source

import (
	"context"

	"github.com/drivel-go/drivel/internal/align"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
)

// Open finds a dataset for Read, as the commands do for a classifier. Each gold label then gets
// the model's own name for it, and one that the model lacks is an error. So is a matrix of scores whose columns are in another order than its labels.
func Open(ctx context.Context, input string, o dataset.Options, classifier models.Spec) (*dataset.Dataset, []dataset.Split, error) {
	// The model is opened as late as the input allows, so that a mistake in that costs no download.
	d, splits, err := dataset.OpenFor(ctx, input, o, func() (dataset.Labels, error) {
		model, err := models.OpenClassifier(ctx, classifier)
		if err != nil {
			return dataset.Labels{}, err
		}
		return models.ProfileOf(model).Scheme, nil
	})
	if err != nil {
		return nil, nil, err
	}
	aligner := align.Aligner{Model: classifier, Data: d, Splits: splits}
	if err := aligner.OrderColumns(ctx); err != nil {
		return nil, nil, err
	}
	if columns := aligner.Model.Options[models.OptionColumns]; columns != classifier.Options[models.OptionColumns] {
		return nil, nil, fault.Invalid("source: the model's scores are in another order than its labels; set its option %s to %q", models.OptionColumns, columns)
	}
	if err := aligner.SettleFlags(ctx); err != nil {
		return nil, nil, err
	}
	splits, err = d.Divide(ctx, splits, intake.SplitBytes)
	return d, splits, err
}
