package findings

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/drivel-go/drivel/internal/commandline"
)

// Commands make those that advice ends with, from the one that made the findings.
type Commands struct {
	Recorded commandline.Line
	// Train is the audit's training set, if it had one.
	Train string
}

// Command is for advice that owes nothing to the recorded one. Its arguments are strings or lists of them.
func Command(args ...any) string {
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

// Here stands for the set's own folder, so that stored findings are the same wherever an audit lies.
const Here = "AUDIT"

// Path spells a user's path so that it cannot be taken for that.
func Path(path string) string {
	if strings.HasPrefix(path, Here) {
		return "./" + path
	}
	return path
}

// At puts the set's folder into the commands.
func (r Report) At(location string) Report {
	for i, f := range r.Findings {
		args, err := shellquote.Split(f.Command)
		if err != nil {
			continue
		}
		for n := 2; n < len(args); n++ {
			isFolder := n == 2 || args[n-1] == "--baseline" || args[n-1] == "--output"
			if rest, isHere := strings.CutPrefix(args[n], Here); isHere && isFolder {
				args[n] = strings.TrimSuffix(location, "/") + rest
			}
		}
		r.Findings[i].Command = shellquote.Join(args...)
		r.Findings[i].Advice = strings.TrimSuffix(f.Advice, f.Command) + r.Findings[i].Command
	}
	return r
}

// Again is the recorded command as another, or the same, for advice to change one thing in.
func (c Commands) Again(name string) commandline.Line {
	line := c.Recorded.As(name).On(Path(c.Recorded.Input))
	if baseline := line.Value("baseline"); strings.HasPrefix(baseline, Here) {
		line = line.With("--baseline", Path(baseline))
	}
	return line
}

// Beside ends a command with a new folder, next to the set's.
func Beside(line commandline.Line, suffix string) string {
	return line.With("--output", Here+"-"+suffix).String()
}

// Augment adds to the training set, which is TRAIN unless the audit has it. The words are one more flag, if any.
func (c Commands) Augment(words ...string) string {
	train := cmp.Or(c.Train, "TRAIN")
	// There, --rubbish-label would label the added rows.
	line := c.Again("augment").On(Here).Without("rubbish-label").With("--train", train)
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

// Cure writes counter-examples to a finding.
func (c Commands) Cure(key string) string { return c.Augment("--finding=" + key) }

// Retest follows advice that drivel cannot carry out itself.
func (c Commands) Retest(advice string) (_, line string) {
	next := c.Again("audit").Without("model-file").With("--model", "NEW").With("--baseline", Here)
	if c.Train != "" {
		advice += " If you change its training set, change --train too."
	}
	return advice + " Then audit the new model, NEW, against this one:", Beside(next, "next")
}

// HoldLater is the advice where there is nothing to mend.
func HoldLater() (advice, line string) {
	return "Hold later models, such as NEW, to this audit:", Command("check", "NEW", "--baseline", Here)
}
