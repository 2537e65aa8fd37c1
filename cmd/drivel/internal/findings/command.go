package findings

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
)

// command quotes its arguments, which are strings or lists of them.
func command(args ...any) string {
	all := []string{"drivel"}
	for _, arg := range args {
		if list, ok := arg.([]string); ok {
			all = append(all, list...)
		} else {
			all = append(all, fmt.Sprint(arg))
		}
	}
	return shellquote.Join(all...)
}

// relativePath shortens a path below the working directory.
func relativePath(path string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) && short[0] != '-' {
			return short
		}
	}
	return path
}

func input(r *review.Run) string {
	if len(r.Inputs) == 1 {
		return relativePath(store.Join(r.InputFolder, r.Inputs[0].Name))
	}
	return relativePath(r.InputFolder)
}

// siblingFolder is a new folder next to the run's.
func siblingFolder(r *review.Run, suffix string) string {
	return strings.TrimSuffix(r.Location, "/") + "-" + suffix
}

// inputAndModel is the input, the model and the flags with which the run read them, but for those of its labels.
func inputAndModel(r *review.Run) []string {
	model := r.Models["model"]
	return slices.Concat([]string{input(r)}, modelFlags(model, r.Labels), textFlags(r))
}

func modelFlags(model models.Spec, labels []string) []string {
	uri := relativePath(model.URI)
	if file := model.PythonFile(); file != "" {
		uri = strings.Replace(model.URI, file, relativePath(file), 1)
	}
	args := []string{"--model", uri}
	for _, option := range slices.Sorted(maps.Keys(model.Options)) {
		flag := strings.ReplaceAll(option, "_", "-")
		value := model.Options[option]
		switch option {
		case models.OptionAPI, models.OptionMaxWords:
			flag = "http-" + flag
		case models.OptionServedModel:
			flag = "http-model"
		case models.OptionPrompt:
			value = "PROMPT_FILE" // the run has only its text
		case models.OptionEveryLabel:
			flag = "target-label"
			value = labels[0]
		}
		args = append(args, "--"+flag+"="+value)
	}
	if model.Python.Interpreter != "" {
		args = append(args, "--python="+model.Python.Interpreter)
	}
	for _, file := range model.Python.Files {
		args = append(args, "--model-file="+relativePath(file))
	}
	return args
}

func textFlags(r *review.Run) []string {
	return settingFlags(r, "input_format", "encoding", "sheet", "no_header", "quotes", "text_column", "context_column")
}

// mlmFlag names the masked LM, unless it is the default.
func mlmFlag(r *review.Run) []string {
	if uri := r.Models["mlm"].URI; !strings.HasPrefix(uri, "distilbert/distilbert-base-uncased@") {
		return []string{"--mlm", relativePath(uri)}
	}
	return nil
}

func labelMapFlags(same map[string]string) (args []string) {
	for _, from := range slices.Sorted(maps.Keys(same)) {
		args = append(args, "--label-map="+from+"="+same[from])
	}
	return args
}

// remedy is the next step from a rubbish run that shows a weakness.
func remedy(r *review.Run) (advice, line string) {
	if r.Setting("method") == "reduction" {
		return "See how it does on substituted words, which drivel can make training rows from:", command("audit", inputAndModel(r), labelFlags(r), "--output", siblingFolder(r, "audit"))
	}
	labels := slices.DeleteFunc(labelFlags(r), func(flag string) bool { return flag == "--no-labels" })
	return "Teach it to refuse nonsense: add some to its training set, TRAIN, and fine-tune it on the result.",
		command("augment", r.Location, "--train", "TRAIN", textFlags(r), labels, "--count", 2000, "--output", "augmented.jsonl")
}

// labelFlags are those that inputAndModel leaves out.
func labelFlags(r *review.Run) []string {
	args := settingFlags(r, "label_column", "no_labels")
	renames, _ := r.Settings["label_map"].(map[string]any)
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		args = append(args, fmt.Sprintf("--label-map=%s=%s", from, renames[from]))
	}
	return args
}

// settingFlags leaves out the names that drivel would find by itself.
func settingFlags(r *review.Run, names ...string) (args []string) {
	for _, name := range names {
		flag, value := "--"+strings.ReplaceAll(name, "_", "-"), r.Setting(name)
		switch {
		case value == "true":
			args = append(args, flag)
		case value != "" && value+"_column" != name:
			args = append(args, flag+"="+value)
		}
	}
	return args
}

func defaultLabelFlags(r *review.Run) (args []string) {
	for _, label := range slices.Sorted(maps.Keys(r.Defaults)) {
		args = append(args, "--default-label="+label)
	}
	return args
}
