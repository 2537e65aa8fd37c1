package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/models"
)

// ModelName is a sweep's name for the classifier, or the end of its own.
func (r *Run) ModelName() string {
	model := r.Models["model"]
	return cmp.Or(r.Tags["model"], model.Options[models.OptionServedModel], ShortName(cmp.Or(r.Setting("source_model"), model.URI)))
}

// ModelDigest is that of the classifier's files and options. For one that has no files, it takes in what else tells its versions apart.
func (r *Run) ModelDigest() string {
	model := r.Models["model"]
	if model.Revision == "" && r.Answers["model"] == nil {
		return model.Digest
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, model.Digest, model.Revision, r.Answers["model"])))
}

// HasScores reports whether the classifier has a regression head, and so gave scores and no confidences.
func (r *Run) HasScores() bool { return r.Setting(catalog.RegressionSetting) != "" }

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
	if file := (models.Spec{URI: uri}).PythonFile(); file != "" {
		return filepath.Base(file) + strings.TrimPrefix(uri, "py:"+file)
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

// Titles name runs by their models, by their data and method where those differ, and by as much more as tells them apart.
func Titles(runs []*Run) []string {
	titles := make([]string, len(runs))
	for i, r := range runs {
		titles[i] = r.ModelName()
	}
	addIfItVaries := func(part func(*Run) string) {
		if slices.ContainsFunc(runs, func(r *Run) bool { return part(r) != part(runs[0]) }) {
			for i, r := range runs {
				titles[i] += " · " + part(r)
			}
		}
	}
	addIfItVaries((*Run).DataName)
	addIfItVaries(func(r *Run) string { return r.Setting("method") })
	for _, key := range otherTags(runs) {
		if hasRepeats(titles) {
			addIfItVaries(func(r *Run) string { return key + " " + r.Tags[key] })
		}
	}
	if hasRepeats(titles) {
		addIfItVaries(func(r *Run) string { return r.Location })
	}
	return titles
}

// otherTags are the keys of the tags that a title does not already show.
func otherTags(runs []*Run) []string {
	tags := map[string]string{}
	for _, r := range runs {
		maps.Copy(tags, r.Tags)
	}
	for _, shown := range []string{"model", "dataset", "method"} {
		delete(tags, shown)
	}
	return slices.Sorted(maps.Keys(tags))
}

func hasRepeats(titles []string) bool {
	sorted := slices.Sorted(slices.Values(titles))
	return len(slices.Compact(sorted)) < len(titles)
}
