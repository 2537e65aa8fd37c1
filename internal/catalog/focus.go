package catalog

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
)

// fewLabels are as many as can each be looked at by itself.
const fewLabels = 4

// Focus gives the labels that the model is there to catch: its target, or the few that are guarded, or else one that is rare. Most models of many labels have none.
func (r *Facts) Focus() []string {
	guarded := slices.DeleteFunc(slices.Clone(r.Labels), func(label string) bool { return r.Defaults[label] })
	switch {
	case r.Setting(MultiLabelSetting) != "":
		return nil
	case r.Target != "" && !r.Defaults[r.Target]:
		return []string{r.Target}
	case len(r.Defaults) > 0 && len(guarded) < fewLabels:
		return guarded
	case len(r.Labels) > fewLabels || len(r.Labels) == 0:
		return nil
	}
	// One is rare with under 35% of the rows of two labels, or 23% of three.
	const ofEvenShare = 0.7
	rarest := r.Main.rarestLabel()
	if share := r.Main.shareOf(rarest); share > 0 && share < ofEvenShare/float64(len(r.Labels)) {
		return []string{rarest}
	}
	return nil
}

func (r *Facts) rarestLabel() string {
	return slices.MinFunc(r.Labels, func(x, y string) int { return cmp.Compare(r.shareOf(x), r.shareOf(y)) })
}

// shareOf goes by the gold labels or, if no row has one, by the model's.
func (r *Facts) shareOf(label string) float64 {
	rows := r.Evidence.Of(answered.Of(""))
	if byGold := rows.By(func(a evidence.Answers) (_, _ bool) { return a.Gold != "", a.Gold == label }); byGold.Tried.N > 0 {
		return byGold.Rate()
	}
	return rows.By(byGiving(label)).Rate()
}

func byGiving(label string) evidence.Rule {
	return func(a evidence.Answers) (counts, isGiven bool) { return true, a.Predicted == label }
}

// guarded is Focus, but for a target that most rows have. That is what a filter keeps, so it guards the other label.
func (r *Facts) guarded() []string {
	const most = 0.65
	focus := r.Focus()
	if len(r.Defaults) > 0 || len(focus) != 1 || r.Main.shareOf(focus[0]) < most {
		return focus
	}
	return slices.DeleteFunc(slices.Clone(r.Labels), func(label string) bool { return label == focus[0] })
}
