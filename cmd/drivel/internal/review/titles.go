package review

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
)

// ModelName is a sweep's name for the classifier, or the end of its own.
func (r *Run) ModelName() string {
	return cmp.Or(r.Tags["model"], ShortName(cmp.Or(r.Setting("source_model"), r.Models["model"].URI)))
}

// IsSource reports whether a transfer's target is the model that the rubbish was made for.
func (r *Run) IsSource(target string) bool {
	i := slices.Index(r.Kind.Models(r.Settings), target)
	return r.Models[r.Kind.ModelRole(i)].URI == r.Setting("source_model")
}

// TargetLabel is what a transfer's target calls one of the run's labels.
func (r *Run) TargetLabel(target, label string) string {
	all, _ := r.Settings["label_map"].(map[string]any)
	own, _ := all[target].(map[string]any)
	return fmt.Sprint(own[label])
}

// ShortName is the telling end of a model's URI.
func ShortName(uri string) string {
	if strings.HasPrefix(uri, "http") {
		return uri
	}
	uri, _, _ = strings.Cut(strings.TrimSuffix(strings.ReplaceAll(uri, `\`, "/"), "/model.onnx"), "@")
	return path.Base(uri)
}

// DataName is a sweep's name for the dataset, or that of its file or folder.
func (r *Run) DataName() string {
	if len(r.Inputs) == 1 && r.Kind != catalog.Transfer {
		return cmp.Or(r.Tags["dataset"], r.Inputs[0].Name)
	}
	return cmp.Or(r.Tags["dataset"], path.Base(r.InputFolder))
}

// Titles name runs by their models, and by as much more as tells them apart.
func Titles(runs []*Run) []string {
	parts := []func(*Run) string{(*Run).DataName, func(r *Run) string { return r.Setting("method") }}
	keys := map[string]bool{}
	titles := make([]string, len(runs))
	for i, r := range runs {
		titles[i] = r.ModelName()
		for key := range r.Tags {
			keys[key] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if key != "model" && key != "dataset" && key != "method" {
			parts = append(parts, func(r *Run) string { return key + " " + r.Tags[key] })
		}
	}
	for n, part := range append(parts, func(r *Run) string { return r.Location }) {
		varies := slices.ContainsFunc(runs, func(r *Run) bool { return part(r) != part(runs[0]) })
		if !varies || n >= 2 && len(slices.Compact(slices.Sorted(slices.Values(titles)))) == len(titles) {
			continue
		}
		for i, r := range runs {
			titles[i] += " · " + part(r)
		}
	}
	return titles
}
