package findings

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/review"
)

// command is for advice that owes nothing to the recorded one. Its arguments are strings or lists of them.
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

// here stands for the set's own folder, so that stored findings are the same wherever an audit lies.
const here = "AUDIT"

// unlikeHere spells a user's path so that it cannot be taken for that.
func unlikeHere(path string) string {
	if strings.HasPrefix(path, here) {
		return "./" + path
	}
	return path
}

// at puts the set's folder into the commands.
func (r Report) at(location string) Report {
	for i, f := range r.Findings {
		args, err := shellquote.Split(f.Command)
		if err != nil {
			continue
		}
		for n := 2; n < len(args); n++ {
			isFolder := n == 2 || args[n-1] == "--baseline" || args[n-1] == "--output"
			if rest, isHere := strings.CutPrefix(args[n], here); isHere && isFolder {
				args[n] = strings.TrimSuffix(location, "/") + rest
			}
		}
		r.Findings[i].Command = shellquote.Join(args...)
		r.Findings[i].Advice = strings.TrimSuffix(f.Advice, f.Command) + r.Findings[i].Command
	}
	return r
}

// Recorded is the command that made a set. Where none did, as for a Go program's run, it has INPUT and MODEL to fill in.
func Recorded(ctx context.Context, set review.Set) (_ commandline.Line, isKnown bool) {
	r := set.Main()
	name, args := r.Command, r.CommandLine
	if r.Audit != nil {
		name = "audit"
		if r.Audit.CommandLine != nil {
			args = r.Audit.CommandLine
		}
	}
	line, isKnown := commandline.Parse(ctx, args)
	if !isKnown || line.Command != r.Command && line.Command != "audit" {
		return commandline.Line{Command: name, Input: "INPUT"}.With("--model", "MODEL").With("--output", "DIR"), false
	}
	if python.IsLive(line.Value("model")) {
		line = line.With("--model", "MODEL") // only its own session could call it
	}
	return line.Without("overwrite", "json", "quiet"), true
}

// again is the recorded command as another, or the same, for advice to change one thing in.
func (a *analysis) again(name string) commandline.Line {
	line := a.recorded.As(name).On(unlikeHere(a.recorded.Input))
	if baseline := line.Value("baseline"); strings.HasPrefix(baseline, here) {
		line = line.With("--baseline", unlikeHere(baseline))
	}
	return line
}

// beside ends a command with a new folder, next to the set's.
func beside(line commandline.Line, suffix string) string {
	return line.With("--output", here+"-"+suffix).String()
}

func labelMapFlags(same map[string]string) (args []string) {
	for _, from := range slices.Sorted(maps.Keys(same)) {
		args = append(args, "--label-map="+from+"="+same[from])
	}
	return args
}

func defaultLabelFlags(r *review.Run) (args []string) {
	for _, label := range slices.Sorted(maps.Keys(r.Defaults)) {
		args = append(args, "--default-label="+label)
	}
	return args
}

// augment adds to the training set, which is TRAIN unless the audit has it. The words are one more flag, if any.
func (a *analysis) augment(words ...string) string {
	train := "TRAIN"
	if audit := a.set[0].Audit; audit != nil && audit.Train != "" {
		train = audit.Train
	}
	// There, --rubbish-label would label the added rows.
	line := a.again("augment").On(here).Without("rubbish-label").With("--train", train)
	if len(words) > 0 {
		line = line.With(words...)
	}

	// An earlier cure may have written the training set.
	file := "augmented.jsonl"
	if stem, isLines := strings.CutSuffix(filepath.Base(train), ".jsonl"); isLines && strings.HasPrefix(stem, "augmented") {
		file = stem + "-again.jsonl"
	}
	return line.With("--output", file).String()
}

// cure writes counter-examples to a finding.
func (a *analysis) cure(key string) string { return a.augment("--finding=" + key) }

func (a *analysis) cureOfRubbish(r *review.Run) (advice, line string) {
	if r.Setting("method") == "reduction" {
		return "See how it does on substituted words, which drivel can make training rows from:", beside(a.again("audit"), "audit")
	}
	return "To teach it to refuse nonsense, add some to its training set, and fine-tune it on the result:", a.augment("--count", "2000")
}

// retest follows advice that drivel cannot carry out itself.
func (a *analysis) retest(advice string) (_, line string) {
	next := a.again("audit").Without("model-file").With("--model", "NEW").With("--baseline", here)
	return advice + " Then audit the new model, NEW, against this one:", beside(next, "next")
}
