package html

import (
	"slices"

	"github.com/drivel-go/drivel/internal/review"
)

// A subject is what the page knows by one name: an audit, a sweep's cell, or the runs of different jobs on one model and dataset.
type subject struct {
	review.Set
	title string
}

// subjects have the oldest first.
type subjects []*subject

// subjectsOf leaves out a run of several models, which is about another run.
func subjectsOf(runs []*review.Run) (all subjects) {
	for _, set := range review.Sets(runs) {
		if set[0].HasSeveralModels() {
			continue
		}
		if at := slices.IndexFunc(all, func(s *subject) bool { return s.goesWith(set[0]) }); at >= 0 {
			all[at].Set = slices.Concat(all[at].Set, set)
		} else {
			all = append(all, &subject{Set: set})
		}
	}
	for i, title := range review.Titles(all.mains()) {
		all[i].title = clip(title, 200)
	}
	return all
}

func (s *subject) goesWith(r *review.Run) bool {
	isAlone := func(r *review.Run) bool { return r.Audit == nil && r.Sweep == "" }
	main := s.Main()
	return isAlone(r) && isAlone(main) && s.Of(r.Kind) == nil && r.ModelDigest() == main.ModelDigest() && r.DataName() == main.DataName()
}

func (all subjects) mains() (mains []*review.Run) {
	for _, s := range all {
		mains = append(mains, s.Main())
	}
	return mains
}

// of is nil for a run of several models.
func (all subjects) of(r *review.Run) *subject {
	for _, s := range slices.Backward(all) {
		if slices.Contains(s.Set, r) {
			return s
		}
	}
	return nil
}

// detailed always has the newest.
func (all subjects) detailed() subjects {
	if len(all) <= mostDetailed {
		return all
	}
	return slices.Concat(all[:mostDetailed-1], all[len(all)-1:])
}
