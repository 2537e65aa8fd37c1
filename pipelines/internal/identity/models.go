package identity

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/transforms/batch"
)

// A Model is pinned, and has been opened once.
type Model struct {
	Spec    models.Spec
	Profile models.Profile
	// Labels are a classifier's. Other models have none.
	Labels []string
}

// ScoutRole is that of the int8 form of a task's classifier.
const ScoutRole = "scout"

// OpenClassifier pins a classifier.
func OpenClassifier(ctx context.Context, spec models.Spec) (Model, error) {
	pinned, err := models.ResolveClassifier(ctx, spec)
	if err != nil {
		return Model{}, err
	}
	model, err := models.OpenClassifier(ctx, pinned)
	if err != nil {
		return Model{}, err
	}
	return Model{pinned, models.ProfileOf(model), model.Labels()}, nil
}

// OpenModel pins a model of another kind, which a flag names.
func OpenModel[M any](
	ctx context.Context, flag string, spec models.Spec,
	resolve func(context.Context, models.Spec) (models.Spec, error), open func(context.Context, models.Spec) (M, error),
) (Model, error) {
	if spec.URI == "" {
		return Model{}, fault.Flag(flag, "is empty; give a Hub name or a folder")
	}
	pinned, err := resolve(ctx, spec)
	if err != nil {
		return Model{}, fault.InFlag(flag, fmt.Errorf("--%s: %w", flag, err))
	}
	model, err := open(ctx, pinned)
	return Model{Spec: pinned, Profile: models.ProfileOf(model)}, err
}

// hasFiles is false for a model behind a URL, or of a registered back end.
func hasFiles(spec models.Spec) bool {
	return !strings.Contains(spec.URI, "://") || store.InBucket(spec.URI)
}

// InInt8 makes int8 the default precision of a masked LM or an embedder. Only one with files runs on drivel's own engine, and has that.
func InInt8(spec models.Spec) models.Spec {
	if hasFiles(spec) {
		spec.Precision = cmp.Or(spec.Precision, "int8")
	}
	return spec
}

// Cost is that of so many queries for each row.
func (m Model) Cost(queries float64) batch.Cost {
	return batch.Cost{SecondsPerToken: m.Profile.SecondsPerToken, MaxTokens: m.Profile.MaxTokens, Queries: queries}
}

// LocationsOf are where a model is loaded from. The first is its own.
func LocationsOf(spec models.Spec) []string {
	return append([]string{cmp.Or(spec.PythonFile(), spec.URI)}, spec.Python.Files...)
}
