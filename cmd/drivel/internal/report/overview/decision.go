package overview

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/gate"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
)

// Decide adds the gate's word to the newest model's own decision, if there is an earlier model: the oldest given, or an audit's baseline.
func Decide(ctx context.Context, runs []*review.Run, labelMap map[string]string, own string) string {
	sets := slices.DeleteFunc(review.Sets(runs), func(s review.Set) bool { return s[0].HasSeveralModels() })
	if len(sets) == 0 || sets[0][0].Sweep != "" {
		return own
	}
	was, now := sets[0], sets[len(sets)-1]
	if len(sets) == 1 {
		was = now.Baseline(ctx)
	}
	if was == nil {
		return own
	}
	isOnOtherRows := !now.Main().SameRows(was.Main())
	if isOnOtherRows && now.Main().Kind != catalog.Predict {
		return own
	}
	miss, err := firstMiss(ctx, now, was, labelMap)
	name := review.Titles([]*review.Run{was.Main(), now.Main()})[0]
	switch {
	case err != nil: // they cannot be compared, as the warnings say
		return own
	case isOnOtherRows && miss != "":
		return fmt.Sprintf("Its answers have moved since %s: first look at %s, on which drivel check misses.", name, miss)
	case isOnOtherRows:
		return own
	case miss != "":
		return fmt.Sprintf("Do not replace %s yet: first deal with %s, on which drivel check misses.", name, miss)
	case own == "":
		return fmt.Sprintf("It is no worse than %s, as far as these runs can tell.", name)
	case strings.HasPrefix(own, findings.CanUse):
		return fmt.Sprintf("It is no worse than %s, and %s", name, say.LowerFirst(own))
	}
	return fmt.Sprintf("Nothing shows it to be worse than %s, but %s", name, say.LowerFirst(own))
}

// firstMiss names a fault if it can, and otherwise a check. It is empty if they all pass.
func firstMiss(ctx context.Context, now, was review.Set, labelMap map[string]string) (string, error) {
	if err := review.SetDefaults(ctx, slices.Concat(was, now), now.DefaultLabels(), labelMap); err != nil {
		return "", err
	}
	rules := gate.Defaults()
	rules.LabelMap = labelMap
	outcome, err := rules.Check(ctx, now, was)
	if err != nil {
		return "", err
	}
	misses := slices.DeleteFunc(outcome.Results, func(r gate.Result) bool { return r.Passed })
	changes, err := now.Since(ctx, was, labelMap, findings.UsualTolerance)
	if err != nil || len(misses) == 0 {
		return "", err
	}
	for _, change := range changes {
		if slices.ContainsFunc(misses, func(r gate.Result) bool { return r.Key == change.Key }) {
			return change.Name, nil
		}
	}
	check, _, _ := strings.Cut(misses[0].Check, " against ")
	return say.Quote(check), nil
}
