package findings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// A comparison is two sets, analysed alike.
type comparison struct {
	now, was *analysis
	// names gives the baseline's labels by the later set's names for them.
	names     map[string]string
	tolerance Tolerance
}

// A Tolerance is how far a share may rise before it is worse.
type Tolerance struct {
	// Label is for the share of one label's rows that is wrong.
	Any, Label float64
}

func (t Tolerance) of(c *candidate) float64 {
	if c.Kind == Accuracy && c.Label != nil {
		return t.Label
	}
	return t.Any
}

// compare takes the default labels that set has been given, or else those of its audit. With none, the baseline keeps its own.
func compare(ctx context.Context, set, baseline review.Set, same map[string]string) (c comparison, err error) {
	if c.names, err = set.Main().MatchLabels(baseline.Main(), same); err != nil {
		return c, err
	}
	defaults := set.DefaultLabels()
	analyseAlike := func(s review.Set) (*analysis, error) {
		if audit := s[0].Audit; len(defaults) == 0 && audit != nil {
			defaults = audit.DefaultLabels
		}
		s, err := s.WithDefaults(ctx, defaults, same)
		if err != nil {
			return nil, err
		}
		return analyse(ctx, s)
	}
	if c.now, err = analyseAlike(set); err != nil {
		return c, err
	}
	c.was, err = analyseAlike(baseline)
	return c, err
}

// Worse says, by key, how each of a set's findings that is new or clearly worse differs from the baseline.
// One that only crosses a threshold between the two is neither, and nor is one that the baseline never tested.
func Worse(ctx context.Context, found []schemas.Finding, set, baseline review.Set, same map[string]string, tolerance Tolerance) (map[string]string, error) {
	c, err := compare(ctx, set, baseline, same)
	if err != nil {
		return nil, err
	}
	c.tolerance = tolerance
	earlier := c.was.findings()
	if audit := baseline[0].Audit; audit.HasFindings() {
		if earlier, err = audit.ReadFindings(ctx); err != nil {
			return nil, err
		}
	}

	worse := map[string]string{}
	for _, f := range found {
		if now := c.now.find(f.Key); now != nil && IsFault(now.Finding) {
			worse[f.Key] = c.changeOf(now)
		} else if !c.hadAsBad(earlier, f) {
			// The tables do not show it, as they do not one that was replayed. So nothing else can excuse it.
			worse[f.Key] = "the baseline has no such fault"
		}
	}
	return worse, nil
}

func (c comparison) hadAsBad(earlier []schemas.Finding, f schemas.Finding) bool {
	return slices.ContainsFunc(earlier, func(was schemas.Finding) bool {
		return keyOf(was.Kind, was.Subject, c.nameNow(optional.Value(was.Label))) == f.Key && IsAtLeast(was, f.Severity)
	})
}

// nameNow is the later set's for one of the baseline's labels. A label for nonsense has no partner, and keeps its own.
func (c comparison) nameNow(label string) string { return cmp.Or(c.names[label], label) }

// keyNow is the key that a candidate of the baseline would have in the later set.
func (c comparison) keyNow(was *candidate) string {
	return keyOf(was.Kind, was.Subject, c.nameNow(optional.Value(was.Label)))
}

// counterparts are the baseline's candidates that show the same thing.
func (c comparison) counterparts(now *candidate) []*candidate {
	return slices.DeleteFunc(slices.Clone(c.was.candidates), func(was *candidate) bool { return !c.areSame(now, was) })
}

func (c comparison) areSame(now, was *candidate) bool {
	if now.shortcut != nil && was.shortcut != nil {
		return c.nameNow(*was.Label) == *now.Label && isSameShortcut(*was.shortcut, *now.shortcut)
	}
	return c.keyNow(was) == now.Key
}

// wasLookedFor reports whether the baseline would have a candidate like this one, if it had the fault.
func (c comparison) wasLookedFor(now *candidate) bool {
	r := c.was.set.Of(now.job)
	switch {
	case r == nil:
		return false
	case now.Kind == Bias && now.Label != nil:
		return slices.ContainsFunc(now.Terms, func(term string) bool { return c.was.filled[[2]string{now.Subject, term}] })
	}
	return now.Kind == Shortcut || now.Kind == Run || len(c.counterparts(now)) > 0
}

// changeOf is empty unless a fault is new or clearly worse.
func (c comparison) changeOf(now *candidate) string {
	if !IsFault(now.Finding) || !c.wasLookedFor(now) {
		return ""
	}
	counterparts := c.counterparts(now)
	if len(counterparts) == 0 && now.Kind == Bias {
		// No term turned any template to this label.
		counterparts = []*candidate{{}}
	}
	// Only its strength speaks against such a word, and the baseline's search may well have passed it over.
	if len(counterparts) == 0 && now.shortcut != nil && optional.Value(now.shortcut.Rule) == "strength" && now.Severity != High {
		return ""
	}
	change := "the baseline shows nothing like it"
	for _, was := range counterparts {
		if change = c.riseOf(now, was); change == "" {
			break
		}
	}
	return change
}

func (c comparison) riseOf(now, was *candidate) string {
	for _, name := range slices.Sorted(maps.Keys(now.parts)) {
		is := now.parts[name]
		before, isKnown := was.parts[name]
		if !isKnown && name != "" && !c.was.filled[[2]string{now.Subject, name}] {
			continue
		}
		if !isKnown {
			before = shareOf(0, is.n, now.grading.among)
		}
		if now.grading.severityOf(is) == Info || is.above(before) <= c.tolerance.of(now) {
			continue
		}
		rise := fmt.Sprintf("%s, up from %s", is, before)
		if name != "" {
			rise = quote(name) + " turns " + rise
		}
		return rise
	}
	return ""
}
