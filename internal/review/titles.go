package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
)

// ModelName is a sweep's name for the classifier, or the end of its own.
func (r *Run) ModelName() string {
	model := r.Models["model"]
	if model.URI == "" && r.Setting("source_model") == "" {
		return "no model"
	}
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

// HasScores reports whether the classifier gave scores and no confidences, as a regression head or an SVM does.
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
	if len(r.Inputs) == 1 && !r.HasSeveralModels() {
		return cmp.Or(r.Tags["dataset"], r.Inputs[0].Name)
	}
	return cmp.Or(r.Tags["dataset"], path.Base(r.InputFolder))
}

// ModelNames are each run's ModelName, with as much more of a model's path or revision as tells it from another of that name.
func ModelNames(runs []*Run) []string {
	names, whole := make([]string, len(runs)), make([]string, len(runs))
	for i, r := range runs {
		names[i] = r.ModelName()
		if r.Tags["model"] == "" {
			whole[i] = cmp.Or(r.Setting("source_model"), r.Models["model"].URI)
		}
	}
	return lengthen(names, whole)
}

// DataNames are the same for each run's DataName.
func DataNames(runs []*Run) []string {
	names, whole := make([]string, len(runs)), make([]string, len(runs))
	for i, r := range runs {
		names[i] = r.DataName()
		// A dataset that has only moved keeps its name.
		first := runs[slices.IndexFunc(runs, func(other *Run) bool { return other == r || other.DataName() == names[i] && other.sameData(r) })]
		if r.Tags["dataset"] == "" {
			whole[i] = strings.TrimSuffix(first.InputFolder, "/"+names[i]) + "/" + names[i]
		}
	}
	return lengthen(names, whole)
}

// lengthen gives equal names of different paths the shortest ends of those paths that differ.
func lengthen(names, paths []string) []string {
	longer := slices.Clone(names)
	for i, name := range names {
		var others []string
		for j := range names {
			if names[j] == name && paths[j] != paths[i] {
				others = append(others, filepath.ToSlash(paths[j]))
			}
		}
		if len(others) == 0 || paths[i] == "" {
			continue
		}
		parts := strings.Split(filepath.ToSlash(paths[i]), "/")
		for from := range slices.Backward(parts) {
			longer[i] = strings.Join(parts[from:], "/")
			if !slices.ContainsFunc(others, func(other string) bool { return strings.HasSuffix("/"+other, "/"+longer[i]) }) {
				break
			}
		}
		longer[i] = longCommit.ReplaceAllString(longer[i], "$1")
	}
	return longer
}

var longCommit = regexp.MustCompile(`(@[0-9a-f]{8})[0-9a-f]{32}`)

// Titles name runs by their models, by their data and method where those differ, and by as much more as tells them apart.
func Titles(runs []*Run) []string {
	titles := ModelNames(runs)
	addIfItVaries := func(parts []string) {
		if slices.ContainsFunc(parts, func(part string) bool { return part != parts[0] }) {
			for i := range runs {
				titles[i] += " · " + parts[i]
			}
		}
	}
	each := func(part func(*Run) string) (parts []string) {
		for _, r := range runs {
			parts = append(parts, part(r))
		}
		return parts
	}
	addIfItVaries(DataNames(runs))
	addIfItVaries(each(func(r *Run) string { return cmp.Or(r.Setting("method"), r.job()) }))
	for _, key := range otherTags(runs) {
		if hasRepeats(titles) {
			addIfItVaries(each(func(r *Run) string { return key + " " + r.Tags[key] }))
		}
	}
	if hasRepeats(titles) {
		folders := each(func(r *Run) string { return store.Canonical(Set{r}.Location()) })
		addIfItVaries(lengthen(each(func(r *Run) string { return path.Base(store.Canonical(Set{r}.Location())) }), folders))
	}
	// One folder may be given twice.
	for i := 0; hasRepeats(titles) && i < len(runs); i++ {
		titles[len(runs)-1-i] += fmt.Sprint(" · ", len(runs)-i)
	}
	return titles
}

// job is "audit" for a part of one.
func (r *Run) job() string {
	if r.Audit != nil {
		return "audit"
	}
	return r.Command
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
