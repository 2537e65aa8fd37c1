package review

import (
	"context"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
)

// A Set is the runs that are judged together: those of an audit, or a single one. It is never empty.
type Set []*Run

// OpenSet opens an audit or a run.
func OpenSet(ctx context.Context, location string) (Set, error) {
	kind, err := ownership.KindAt(ctx, location)
	switch {
	case err != nil:
		return nil, err
	case kind == ownership.Audit:
		return openAudit(ctx, location)
	case kind == ownership.Sweep:
		return nil, fault.Invalid("%s is a sweep; give one of its runs, or an audit", location)
	}
	for _, part := range catalog.AuditParts() {
		if Part(ctx, location, part) != location {
			return nil, errUnrecorded(location)
		}
	}
	r, err := Open(ctx, location)
	if err != nil {
		return nil, err
	}
	return Set{r}, nil
}

// Sets divides runs, in their order.
func Sets(runs []*Run) (sets []Set) {
	for i, r := range runs {
		if i > 0 && r.Audit != nil && r.Audit == runs[i-1].Audit {
			sets[len(sets)-1] = append(sets[len(sets)-1], r)
		} else {
			sets = append(sets, Set{r})
		}
	}
	return sets
}

// Location is the folder of the audit, or of the run.
func (s Set) Location() string {
	if audit := s[0].Audit; audit != nil {
		return audit.Location
	}
	return s[0].Location
}

// Of is nil if the set has no run of that kind.
func (s Set) Of(kind *catalog.Kind) *Run {
	if runs := OfKind(s, kind); len(runs) > 0 {
		return runs[0]
	}
	return nil
}

// byWeight has first the runs that say most of the audited rows.
func (s Set) byWeight() Set {
	order := []*catalog.Kind{catalog.Predict, catalog.Rubbish, catalog.Invariance, catalog.Sensitivity, catalog.Shortcuts}
	return slices.SortedStableFunc(slices.Values(s), func(a, b *Run) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
}

// Main is the run that says most of the audited rows.
func (s Set) Main() *Run { return s.byWeight()[0] }

// Giving is the run from which to take a metric that a user names. It is nil if none has that.
func (s Set) Giving(metric string) *Run {
	for _, r := range s.byWeight() {
		if r.Metric(metric, "").Metric != "" {
			return r
		}
	}
	return nil
}

// DefaultLabels lists those that SetDefaults has named.
func (s Set) DefaultLabels() []string { return slices.Sorted(maps.Keys(s[0].Defaults)) }

// WithDefaults is SetDefaults on a copy.
func (s Set) WithDefaults(ctx context.Context, names []string, same map[string]string) (copied Set, _ error) {
	for _, r := range s {
		own := *r
		own.Defaults = maps.Clone(r.Defaults)
		copied = append(copied, &own)
	}
	return copied, SetDefaults(ctx, copied, names, same)
}
