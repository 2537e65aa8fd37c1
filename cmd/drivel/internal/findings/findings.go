// Package findings says in plain words what runs show, and what to do next.
package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/schemas"
)

const mostFindings = 3

// The weights of findings, gravest first.
const (
	// Broken is a run whose figures cannot be trusted.
	Broken = "broken"
	// Weakness is something in the model to mend.
	Weakness = "weakness"
	// Sound is a weakness that was looked for and not found.
	Sound = "sound"
	// Note may or may not be a fault.
	Note = "note"
)

// A Finding claims no more than its Evidence shows.
type Finding struct {
	Kind     string `json:"kind"`
	Title    string `json:"title"`
	Evidence string `json:"evidence"`
	// Example, if there is one, is a text before and after.
	Example []terminal.Line `json:"example,omitempty"`
	// Advice leads up to Command, which is quoted for a POSIX shell.
	Advice  string `json:"advice"`
	Command string `json:"command"`
}

// Of gives the few findings that matter most. With several runs of one command, they are about how those differ.
func Of(ctx context.Context, runs []*review.Run, labelMap map[string]string) ([]Finding, error) {
	found := []Finding{}
	by := map[*catalog.Kind][]*review.Run{}
	for _, r := range runs {
		by[r.Kind] = append(by[r.Kind], r)
		if f := broken(r); f != nil && len(found) == 0 {
			found = append(found, *f)
		}
	}
	for _, find := range []func() (*Finding, error){
		func() (*Finding, error) { return shortcut(ctx, by[catalog.Shortcuts]) },
		func() (*Finding, error) { return compareModels(ctx, by[catalog.Rubbish], labelMap) },
		func() (*Finding, error) {
			return rubbish(ctx, weakest(by[catalog.Rubbish]), len(by[catalog.Rubbish]) > 1)
		},
		func() (*Finding, error) { return transfer(ctx, by[catalog.Transfer]) },
		func() (*Finding, error) { return drift(ctx, by[catalog.Sensitivity], labelMap) },
		func() (*Finding, error) { return cue(ctx, only(by[catalog.Rubbish])) },
		func() (*Finding, error) { return words(ctx, only(by[catalog.Sensitivity])) },
		func() (*Finding, error) { return accuracy(only(by[catalog.Predict])), nil },
	} {
		if len(found) == mostFindings {
			break
		}
		f, err := find()
		if err != nil {
			return nil, err
		}
		if f != nil {
			found = append(found, *f)
		}
	}
	return found, nil
}

func only(runs []*review.Run) *review.Run {
	if len(runs) != 1 {
		return nil
	}
	return runs[0]
}

// weakest is the run that is most surely poor at telling nonsense from text. Of two runs it is the second, which is the newer.
func weakest(runs []*review.Run) *review.Run {
	if len(runs) == 0 {
		return nil
	}
	if len(runs) == 2 && runs[1].Sweep == "" {
		return runs[1]
	}
	high := func(r *review.Run) float64 { return *cmp.Or(r.Metric("rubbish_auroc", "").High, new(2.0)) }
	// The AUROC is the same by every method, and fast comes before reduction.
	return slices.MinFunc(runs, func(a, b *review.Run) int {
		return cmp.Or(cmp.Compare(high(a), high(b)), cmp.Compare(a.Setting("method"), b.Setting("method")))
	})
}

func percent(v float64) string {
	nearlyAll := v > 0.99 && v < 1
	nearlyNone := v > 0 && v < 0.01
	if nearlyAll || nearlyNone {
		return fmt.Sprintf("%.1f%%", max(0.1, min(99.9, 100*v)))
	}
	return fmt.Sprintf("%.0f%%", 100*v)
}

func interval(m schemas.Metric) string {
	if *m.Low > 0.99 {
		return strings.TrimSuffix(percent(*m.Low), "%") + "–" + percent(*m.High)
	}
	return fmt.Sprintf("%.0f–%.0f%%", 100*(*m.Low), 100*(*m.High))
}

// quote keeps a user's word short.
func quote(s string) string { return "“" + text.Snip(s, 40, "…") + "”" }

// Print tells findings in a terminal.
func Print(p terminal.Printer, found []Finding) {
	for i, f := range found {
		p.Heading(fmt.Sprintf("%d. %s", i+1, terminal.Clean(f.Title)))
		p.Indented(f.Evidence)
		p.Lines(f.Example)
		p.Indented(f.Advice)
		p.Command(f.Command)
	}
}
