package main

import (
	"context"

	"github.com/drivel-go/drivel/cmd/drivel/internal/sweep"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
)

// everyLabel, as a sweep's target-label, stands for each of the model's labels. As its label-column, it is the column of that label's name.
const everyLabel = "*"

// forEveryLabel makes a cell for each label of each cell that asks for that.
func forEveryLabel(ctx context.Context, grid []sweep.Cell, folder string) (all []sweep.Cell, _ error) {
	defer release()
	for _, raw := range grid {
		if raw.Find("target-label").Values[0] != everyLabel {
			all = append(all, raw)
			continue
		}
		c, err := newCell(raw, folder, map[string]error{})
		if err != nil {
			return nil, err
		}
		spec := c.job.Model
		setOption(&spec, models.OptionTargetLabel, "")
		setOption(&spec, models.OptionThreshold, "")
		setOption(&spec, models.OptionEveryLabel, "true")
		model, err := models.OpenClassifier(progress.Watch(ctx, nil), spec)
		if err != nil {
			return nil, c.blame(err, "model")
		}
		for _, label := range model.Labels() {
			own := raw.With("target-label", label, true)
			if raw.Find("label-column").Values[0] == everyLabel {
				own = own.With("label-column", label, false)
			}
			all = append(all, own)
		}
	}
	return all, nil
}
