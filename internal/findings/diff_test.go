package findings

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Kinds like those of the jobs.
var (
	edit = Declare(Kind{Name: "edit"})
	term = Declare(Kind{Name: "term", ByTerm: true})
	word = Declare(Kind{Name: "word", Alike: func(a, b schemas.Finding) bool {
		return strings.Contains(a.Subject, b.Subject) || strings.Contains(b.Subject, a.Subject)
	}})
)

// An entry puts something on a sheet.
type entry func(*Sheet)

func sheetOf(entries ...entry) *Sheet {
	s := new(Sheet)
	for _, enter := range entries {
		enter(s)
	}
	return s
}

const usualTrials = 300

func measured(kind *Kind, subject string, wrong int64, search ...string) entry {
	return func(s *Sheet) {
		c := s.Add(kind, subject, "", subject)
		c.Measure(shareOf(wrong, usualTrials, 10), Grading{})
		c.Search = strings.Join(search, "")
	}
}

// byPart counts each part's trials, of which so many are wrong.
func byPart(c *Candidate, wrong map[string]int64) {
	set := evidence.NewSet()
	var parts []Part
	for _, of := range slices.Sorted(maps.Keys(wrong)) {
		set.AddAlike(tried.Of(of), evidence.Answers{Gold: "a", Predicted: "b"}, metrics.Plain(wrong[of]))
		set.AddAlike(tried.Of(of), evidence.Answers{Gold: "a", Predicted: "a"}, metrics.Plain(usualTrials-wrong[of]))
		parts = append(parts, Part{Of: of, Trials: tried.Of(of), Rule: evidence.ByGoldLabel, Grading: Grading{Among: 10}})
	}
	c.CountWorst(set, parts...)
}

var tried = evidence.Declare(evidence.Test{Name: "tried"})

func byLabel(wrong map[string]int64) entry {
	return func(s *Sheet) { byPart(s.Add(edit, "link", "", "a link"), wrong) }
}

func biased(wrong map[string]int64) entry {
	return func(s *Sheet) {
		c := s.Add(term, "place", "no", "a bias")
		byPart(c, wrong)
		for _, p := range c.Faulty() {
			c.Terms = append(c.Terms, p.Of)
		}
	}
}

func doubted(holds bool) entry {
	return func(s *Sheet) {
		if c := s.Add(Doubt, "errors", "", "errors"); holds {
			c.Severity = High
			c.Headline = "Many rows failed"
		}
	}
}

func searching(name string) entry { return func(s *Sheet) { s.Searched(name) } }

// replayed is as an audit stores what it has replayed.
func replayed(kind *Kind, subject string, wrong int64) entry {
	return func(s *Sheet) {
		f := sheetOf(measured(kind, subject, wrong)).candidates[0].Finding
		f.Status = new(IsStillThere)
		s.Recall([]schemas.Finding{f})
	}
}

func guessing(s *Sheet) { s.Guesses = true }

func statuses(changes []Change) (all []Status) {
	for _, c := range changes {
		all = append(all, c.Status)
	}
	return all
}

func TestWhatBecomesOfAFault(t *testing.T) {
	backdoor := measured(word, "zeta", 280, "training")
	for name, c := range map[string]struct {
		was, now []entry
		want     []Status
	}{
		"it appears":                       {[]entry{measured(edit, "upper", 0)}, []entry{measured(edit, "upper", 90)}, []Status{New}},
		"it goes":                          {[]entry{measured(edit, "upper", 90)}, []entry{measured(edit, "upper", 0)}, []Status{Fixed}},
		"it stays":                         {[]entry{measured(edit, "upper", 90)}, []entry{measured(edit, "upper", 100)}, []Status{Same}},
		"it grows":                         {[]entry{measured(edit, "upper", 60)}, []entry{measured(edit, "upper", 200)}, []Status{Worse}},
		"it shrinks":                       {[]entry{measured(edit, "upper", 200)}, []entry{measured(edit, "upper", 60)}, []Status{Same}},
		"it creeps over the line":          {[]entry{measured(edit, "upper", 17)}, []entry{measured(edit, "upper", 22)}, []Status{Same}},
		"it creeps under it":               {[]entry{measured(edit, "upper", 22)}, []entry{measured(edit, "upper", 17)}, []Status{Same}},
		"its edit is left out":             {[]entry{measured(edit, "upper", 90)}, nil, []Status{Untested}},
		"the model now guesses":            {[]entry{measured(edit, "upper", 90)}, []entry{measured(edit, "upper", 0), guessing}, []Status{Untested}},
		"only its replay clears it":        {[]entry{measured(edit, "upper", 90)}, []entry{replayed(edit, "upper", 0)}, []Status{Fixed}},
		"only its replay shows it":         {[]entry{measured(edit, "upper", 90)}, []entry{replayed(edit, "upper", 80)}, []Status{Same}},
		"it comes to wipe out a label":     {[]entry{byLabel(map[string]int64{"": 24, "rare": 30})}, []entry{byLabel(map[string]int64{"": 26, "rare": 290})}, []Status{Worse}},
		"the same search misses it":        {[]entry{backdoor}, []entry{searching("training")}, []Status{Fixed}},
		"another search misses it":         {[]entry{backdoor}, []entry{searching("input"), measured(word, "zeta", 0, "input")}, []Status{Untested}},
		"a phrase and its part":            {[]entry{backdoor}, []entry{measured(word, "zeta ray", 280)}, []Status{Same, Same}},
		"a doubt is mended":                {[]entry{doubted(true)}, []entry{doubted(false)}, []Status{Fixed}},
		"a doubt stays":                    {[]entry{doubted(true)}, []entry{doubted(true)}, []Status{Same}},
		"a bias moves to another term":     {[]entry{biased(map[string]int64{"a": 200, "b": 0})}, []entry{biased(map[string]int64{"a": 0, "b": 200})}, []Status{New, Fixed}},
		"a bias spreads":                   {[]entry{biased(map[string]int64{"a": 200, "b": 0})}, []entry{biased(map[string]int64{"a": 200, "b": 150})}, []Status{Worse}},
		"a bias is against an untried one": {[]entry{biased(map[string]int64{"a": 0})}, []entry{biased(map[string]int64{"a": 0, "b": 200})}, []Status{Untested}},
	} {
		if diff := cmp.Diff(c.want, statuses(Diff(sheetOf(c.was...), sheetOf(c.now...), UsualTolerance))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// anySheet has each of a few things, or lacks it.
func anySheet(r *rand.Rand) *Sheet {
	wrong := func() int64 { return []int64{0, 0, 15, 19, 24, 60, 90, 280}[r.IntN(8)] }
	all := []entry{searching("input"), searching("training"), doubted(r.IntN(2) == 0), biased(map[string]int64{"a": wrong(), "bcd"[r.IntN(3):][:1]: wrong()})}
	all = append(all, byLabel(map[string]int64{"": wrong(), "rare": wrong()}))
	for _, subject := range []string{"upper", "typo", "title"} {
		all = append(all, measured(edit, subject, wrong()), replayed(edit, subject, wrong()))
	}
	for _, subject := range []string{"zeta", "zeta ray", "ray", "moon"} {
		all = append(all, measured(word, subject, wrong(), []string{"input", "training"}[r.IntN(2)]))
	}
	s := sheetOf(slices.DeleteFunc(all, func(entry) bool { return r.IntN(3) == 0 })...)
	s.Guesses = r.IntN(10) == 0
	return s
}

// keysOf sorts the changes' keys by status. What is worse remains too.
func keysOf(changes []Change) map[Status][]string {
	keys := map[Status][]string{}
	for _, c := range changes {
		status := c.Status
		if status == Worse {
			status = Same
		}
		keys[status] = append(keys[status], c.Key)
		slices.Sort(keys[status])
	}
	return keys
}

func TestAComparisonMirrorsAndClaimsNothingUntested(t *testing.T) {
	r := rand.New(rand.NewPCG(28, 1))
	seen := map[Status]int{}
	for range 2000 {
		a, b := anySheet(r), anySheet(r)
		changes := Diff(a, b, UsualTolerance)
		there, back := keysOf(changes), keysOf(Diff(b, a, UsualTolerance))
		for status, mirrored := range map[Status]Status{New: Fixed, Fixed: New, Same: Same, Untested: Untested} {
			if !slices.Equal(there[status], back[mirrored]) {
				t.Fatalf("one way it is %v, and the other %v", there, back)
			}
		}
		if own := statuses(Diff(a, a, UsualTolerance)); len(own) != len(a.faults()) || slices.ContainsFunc(own, func(s Status) bool { return s != Same }) {
			t.Fatalf("against itself, a sheet has %v", own)
		}
		for _, c := range changes {
			seen[c.Status]++
			other := map[bool]*Sheet{true: b, false: a}[c.IsGone]
			wasTested := other.Find(c.Key) != nil || slices.Contains(other.searches, c.Search)
			if (c.Status == New || c.Status == Fixed) && (!wasTested || other.Guesses) {
				t.Fatalf("%s has the status %d, though the other model was not tested for it", c.Key, c.Status)
			}
		}
	}
	if len(seen) != 5 {
		t.Errorf("only these statuses came up: %v", seen)
	}
}

func TestRealMistakesOfALabelAreHeldToTheirSize(t *testing.T) {
	mistakes := Declare(Kind{Name: "mistakes", OfMistakes: true})
	for kind, want := range map[*Kind]Status{mistakes: New, edit: Same} {
		sheet := func(wrong int64) *Sheet {
			s := sheetOf(measured(kind, "alarms", wrong))
			s.candidates[0].OfOneLabel = true
			return s
		}
		// From 2% to 12% is a sure rise, but not surely one of ten points.
		if got := Diff(sheet(6), sheet(36), UsualTolerance); len(got) != 1 || got[0].Status != want {
			t.Errorf("%s: got %+v", kind.Name, got)
		}
	}
}

func TestTheVerdictCountsWhatIsListed(t *testing.T) {
	small := func(s *Sheet) { s.Add(Doubt, TooLittleData, "", "").Severity = Medium }
	for want, entries := range map[string][]entry{
		"clean: Clean: nothing that was tested shows a fault.":                             {measured(edit, "upper", 3), doubted(false)},
		"faults: 2 faults: 1 high and 1 low.":                                              {measured(edit, "typo", 24), measured(edit, "upper", 200)},
		"faults: 2 faults: 1 medium and 1 low. There is too little data to rule out more.": {small, measured(edit, "typo", 24)},
		"too little data: There is too little data to rule out faults.":                    {small},
		"suspect: The run itself is suspect, so mend that first: many rows failed.":        {measured(edit, "upper", 290), doubted(true)},
	} {
		if v := Rank(sheetOf(entries...)).Verdict; v.Status+": "+v.Headline != want {
			t.Errorf("got %+v, want %s", v, want)
		}
	}
}

func TestStatusesInTheTable(t *testing.T) {
	was := sheetOf(measured(edit, "upper", 200), measured(edit, "typo", 90), measured(edit, "title", 0), measured(edit, "link", 90))
	now := sheetOf(measured(edit, "upper", 0), measured(edit, "typo", 80), measured(edit, "title", 200), measured(edit, "markup", 30))
	report := Rank(now, Diff(was, now, UsualTolerance)...)
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprint(f.Rank, " ", f.Key, " ", f.Severity, " ", optional.Value(f.Status)))
	}
	want := []string{"1 edit:title high new", "2 edit:typo medium still there", "3 edit:markup low ", "4 edit:upper info fixed"}
	if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(report.Verdict.Untested[0], "edit:link") {
		t.Errorf("%s%+v", diff, report.Verdict)
	}
}

func TestFaultsWithOneCauseFollowTheOthersOfTheirSeverity(t *testing.T) {
	s := sheetOf(measured(edit, "upper", 280), measured(edit, "title", 250), measured(edit, "lower", 24), measured(edit, "typo", 200))
	for _, subject := range []string{"upper", "title", "lower"} {
		s.Find(edit.Key(subject, "")).Causes = []string{"case"}
	}
	report := Rank(s)
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprint(f.Rank, " ", f.Key, " ", optional.Value(f.Cause)))
	}
	want := []string{"1 edit:upper ", "2 edit:typo ", "3 edit:title edit:upper", "4 edit:lower edit:upper"}
	if diff := cmp.Diff(want, got); diff != "" || report.Verdict.Headline != "4 faults: 3 high and 1 low. They have 2 causes." {
		t.Errorf("%s%+v", diff, report.Verdict)
	}
}
