package findings

import (
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// link gives each fault the key of the worst that shares a cause with it. It takes the worst first.
func (s *Sheet) link(found []schemas.Finding) {
	leaders := map[string]string{}
	for i, f := range found {
		c := s.Find(f.Key)
		found[i].Cause = nil
		if c == nil || !IsFault(f) {
			continue
		}
		if at := slices.IndexFunc(c.Causes, func(cause string) bool { return leaders[cause] != "" }); at >= 0 {
			found[i].Cause = new(leaders[c.Causes[at]])
			continue
		}
		for _, cause := range c.Causes {
			leaders[cause] = f.Key
		}
	}
}

// A Group is a finding, and those that have the same cause.
type Group struct {
	schemas.Finding
	Others []schemas.Finding
}

// Groups keeps the order of some findings. One whose Cause is not before it stands alone.
func Groups(found []schemas.Finding) (groups []Group) {
	for _, f := range found {
		at := slices.IndexFunc(groups, func(g Group) bool { return g.Key == optional.Value(f.Cause) && g.ModelDigest == f.ModelDigest })
		if at < 0 {
			groups = append(groups, Group{Finding: f})
		} else {
			groups[at].Others = append(groups[at].Others, f)
		}
	}
	return groups
}
