package review

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/schemas"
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

// Mains has each set's.
func Mains(sets []Set) (mains []*Run) {
	for _, set := range sets {
		mains = append(mains, set.Main())
	}
	return mains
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

// ByAuthority has first the runs that say most of the audited rows.
func (s Set) ByAuthority() Set {
	return slices.SortedStableFunc(slices.Values(s), func(a, b *Run) int { return b.Kind.Authority - a.Kind.Authority })
}

// Main is the run that says most of the audited rows.
func (s Set) Main() *Run { return s.ByAuthority()[0] }

// Giving is the run from which to take a metric that a user names. It is nil if none has that.
func (s Set) Giving(metric string) *Run {
	for _, r := range s.ByAuthority() {
		if slices.ContainsFunc(r.Summary, func(m schemas.Metric) bool { return m.Metric == metric }) {
			return r
		}
	}
	return nil
}

// DefaultLabels lists those that SetDefaults has named.
func (s Set) DefaultLabels() []string { return s[0].Defaults.Names() }

// SetOf is the one that a run belongs to, among some.
func SetOf(run *Run, among []*Run) Set {
	sets := Sets(among)
	return sets[slices.IndexFunc(sets, func(set Set) bool { return slices.Contains(set, run) })]
}
