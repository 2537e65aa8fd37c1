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
	untested := small
	small.N = 20
	broken := schemas.Finding{Key: "run:errors", Kind: Doubt.Name, Severity: High}
	for want, found := range map[string][]schemas.Finding{
		"You can ship it, as far as these tests can tell.":                                                   {fault(Info)},
		"You can ship it: its faults are small, and the first to look at is the finding “low”.":              {fault(Low)},
		"You can ship it only if you can bear the finding “medium”, so look at that first.":                  {fault(Medium), fault(Low)},
		"Do not ship it yet: first deal with the finding “high”.":                                            {fault(High), small},
		"Do not ship it yet: first deal with the finding “low”.":                                             {fault(Medium), fresh},
		"These rows are too few to say whether to ship it: first audit it on more.":                          {small, fault(Low)},
		"This run tested too little to say whether to ship it: first audit it, with gold labels if you can.": {untested},
		"This run cannot say whether to ship it: first deal with the finding “run:errors”.":                  {broken},
	} {
		if got := (&Sheet{ModelDigest: "a"}).Decide(found); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
