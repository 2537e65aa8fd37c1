package findings

import (
	"testing"

	"github.com/drivel-go/drivel/schemas"
)

func TestTheDecision(t *testing.T) {
	fault := func(severity string) schemas.Finding { return schemas.Finding{Key: severity, Severity: severity} }
	fresh := fault(Low)
	fresh.Status = new(IsNew)
	small := schemas.Finding{Key: Doubt.Key(TooLittleData, ""), Kind: Doubt.Name, Severity: Medium}
	broken := schemas.Finding{Key: "run:errors", Kind: Doubt.Name, Severity: High}
	for want, c := range map[string]struct {
		found   []schemas.Finding
		changes []Change
	}{
		"You can ship it, as far as these tests can tell.":                                      {found: []schemas.Finding{fault(Info)}},
		"You can ship it: its faults are small, and the first to look at is the finding “low”.": {found: []schemas.Finding{fault(Low)}},
		"You can ship it only if you can bear the finding “medium”, so look at that first.":     {found: []schemas.Finding{fault(Medium), fault(Low)}},
		"Do not ship it yet: first deal with the finding “high”.":                               {found: []schemas.Finding{fault(High), small}},
		"Do not ship it yet: first deal with the finding “low”.":                                {found: []schemas.Finding{fault(Medium), fresh}},
		"Do not ship it yet: first deal with typos.":                                            {[]schemas.Finding{fault(Low)}, []Change{{Status: Worse, Candidate: &Candidate{Name: "typos"}}}},
		"These rows are too few to say whether to ship it: first audit it on more.":             {found: []schemas.Finding{small, fault(Low)}},
		"This run cannot say whether to ship it: first deal with the finding “run:errors”.":     {found: []schemas.Finding{broken}},
	} {
		if got := (&Sheet{ModelDigest: "a"}).Decide(c.found, c.changes...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
