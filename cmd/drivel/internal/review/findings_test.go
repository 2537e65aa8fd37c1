package review_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"

	"github.com/drivel-go/drivel/cmd/drivel/internal/findings"
	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines"
)

func TestFindings(t *testing.T) {
	input := reviews(t, 0, 200, "")
	before, after := audit(t, pipelines.Job{Input: input, Model: naive}), audit(t, pipelines.Job{Input: input, Model: cured})
	swapped := rubbish(t, pipelines.Job{Input: input, Model: naive, Data: dataset.Options{LabelMap: map[string]string{"0": "1", "1": "0"}}})
	defaulted := rubbish(t, pipelines.Job{Input: input, Model: naive})
	fixture.Must(t, review.SetDefaults(t.Context(), defaulted, []string{"positive"}, nil))
	for name, c := range map[string]struct {
		runs []*review.Run
		want []string
	}{
		"naive":     {before, []string{"weakness augment", "weakness transfer", "note sensitivity"}},
		"cured":     {after, []string{"sound check", "note sensitivity"}},
		"the cure":  {slices.Concat(before, after), []string{"sound check", "sound check", "note drift"}},
		"undone":    {slices.Concat(after, before), []string{"weakness check", "weakness augment", "note drift"}},
		"swapped":   {swapped, []string{"broken audit", "weakness augment", "weakness transfer"}},
		"defaulted": {defaulted, []string{"weakness augment", "weakness transfer"}},
		"few":       {rubbish(t, pipelines.Job{Input: input, Model: naive, Sample: 5}), []string{"broken rubbish"}},
	} {
		found, err := findings.Of(t.Context(), c.runs, nil)
		fixture.Must(t, err)
		var got []string
		for _, f := range found {
			args, err := shellquote.Split(f.Command)
			fixture.Must(t, err)
			if got = append(got, f.Kind+" "+args[1]); name == "defaulted" && (strings.Contains(f.Title, "positive") || len(f.Example) > 0 && f.Example[0].Label == "positive") {
				t.Errorf("a finding is about the default label: %+v", f)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s%+v", name, diff, found)
		}
	}
}
