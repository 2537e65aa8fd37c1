package findings

import (
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// CanUse starts every decision in favour.
const CanUse = "You can"

// Decide says in one sentence whether to ship, and what to do first. It takes the worst first.
// What stops a release is a high fault, a failed case of the user's own, or a fault that is new since a baseline.
func (s *Sheet) Decide(found []schemas.Finding) string {
	use := "ship it"
	if s.ModelDigest == "" {
		use = "train on it"
	}
	faults := slices.DeleteFunc(slices.Clone(found), func(f schemas.Finding) bool { return !IsFault(f) || f.Key == Doubt.Key(TooLittleData, "") })
	stopping := slices.IndexFunc(faults, func(f schemas.Finding) bool {
		return f.Severity == High || KindOf(f).IsOfCases || optional.Value(f.Status) == IsNew
	})
	small := slices.IndexFunc(found, func(f schemas.Finding) bool { return IsFault(f) && f.Key == Doubt.Key(TooLittleData, "") })
	switch {
	case stopping >= 0 && faults[stopping].Kind == Doubt.Name:
		return fmt.Sprintf("This run cannot say whether to %s: first deal with %s.", use, s.nameOf(faults[stopping]))
	case stopping >= 0:
		return fmt.Sprintf("Do not %s yet: first deal with %s.", use, s.nameOf(faults[stopping]))
	case small >= 0 && found[small].N == 0:
		return fmt.Sprintf("This run tested too little to say whether to %s: first audit it, with gold labels if you can.", use)
	case small >= 0:
		return fmt.Sprintf("These rows are too few to say whether to %s: first audit it on more.", use)
	case len(faults) == 0:
		return fmt.Sprintf(CanUse+" %s, as far as these tests can tell.", use)
	case faults[0].Severity == Medium:
		return fmt.Sprintf(CanUse+" %s only if you can bear %s, so look at that first.", use, s.nameOf(faults[0]))
	}
	return fmt.Sprintf(CanUse+" %s: its faults are small, and the first to look at is %s.", use, s.nameOf(faults[0]))
}

func (s *Sheet) nameOf(f schemas.Finding) string {
	if c := s.Find(f.Key); c != nil && c.Name != "" {
		return c.Name
	}
	return "the finding " + say.Quote(f.Key)
}
