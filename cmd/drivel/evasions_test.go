package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/schemas"
)

// linearFilter calls a text positive by the sum of its words' weights. The three words of a prize weigh so much each.
func linearFilter(prize float64) scorer {
	weights := map[string]float64{"win": prize, "free": prize, "cash": prize, "lunch": -1, "today": -0.9, "thanks": -0.8, "see": -0.7, "home": -0.6}
	return func(text string) (float64, int) {
		sum := -1.0
		for word := range strings.FieldsSeq(text) {
			sum += weights[word]
		}
		return 1 / (1 + math.Exp(-sum)), 0
	}
}

func TestEvasionsThatAdaptAreGradedByTheirCost(t *testing.T) {
	t.Parallel()
	s := newShell(t, map[string]string{
		"sms.csv":   "text,label\n" + numbered("win free cash %d,positive", 80) + numbered("thanks see you at home for lunch today %d,negative", 220),
		"train.csv": "text,label\n" + numbered("win cash now %d,positive", 10) + numbered("see you at lunch %d,negative", 30),
	})
	audit := func(prize float64, more string) (a audited) {
		const flags = " --default-label negative --skip rubbish,sensitivity,shortcuts,inspect --edits harmless_words,worst_typo "
		s.decode("audit sms.csv --model "+newMock(t, linearFilter(prize)).url+flags+more, &a)
		return a
	}

	// Spam leads by 2.6, which takes three words or three typos. By 0.5, it takes one word or two typos.
	if got := audit(1.2, "--output firm").faults(); !slices.Equal(got, []string{"high invariance:harmless_words", "high invariance:worst_typo"}) {
		t.Errorf("the faults are %q", got)
	}
	variants := tableOf[schemas.Variant](s, "firm/invariance", "variants")
	for _, v := range variants {
		if *v.Label != "positive" || *v.Changes != 3 || *v.Predicted != "negative" {
			t.Fatalf("%s takes %d changes, from the %s %q to %q", v.Edit, *v.Changes, *v.Label, *v.Text, v.EditedText)
		}
	}
	if len(variants) != 2*60 {
		t.Errorf("it has %d variants", len(variants))
	}
	if page := s.read("firm/report.html"); !strings.Contains(page, "Rows that escape") {
		t.Error("the report lacks the costs")
	}
	audit(0.5, "--output soft")
	s.exits(3, "check soft --baseline firm", "MISS invariance:harmless_words", "For “1 added word”, it was 0%")
	s.exits(0, "check firm --baseline soft --max harmless_words_escape_rate_2=0")

	t.Log("A model that ten words cannot move has no such fault.")
	for _, f := range audit(3, "--output hard --baseline firm").Findings {
		if f.Subject == "harmless_words" && *f.Status != "fixed" {
			t.Errorf("%s is %s", f.Key, *f.Status)
		}
	}

	t.Log("The cure adds good words to eight copies of each guarded row, and to as many others.")
	s.exits(0, "augment firm --train train.csv --finding invariance:harmless_words --output cured.jsonl", "counter-examples to invariance:harmless_words")
	added := map[bool]int{}
	for line := range strings.Lines(s.read("cured.jsonl")) {
		if strings.Contains(line, "harmless_words") {
			added[strings.Contains(line, `"positive"`)]++
		}
	}
	if min(added[true], added[false]) < 60 || added[true] > 80 || added[false] > 90 {
		t.Errorf("it adds %d guarded rows and %d others", added[true], added[false])
	}

	t.Log("With no default label it starts from both, and guards the rare one.")
	alone := fmt.Sprint("invariance sms.csv --edits evasion --model ", newMock(t, linearFilter(1.2)).url)
	s.exits(0, alone+" --adaptive-rows 20 --output alone", "harmless_words positive 10 0% 0% 100% 100% 100%", "get past the model")
	if rows := s.open("alone").Metric("worst_typo_escape_rate_10", "negative").N; rows != 10 {
		t.Errorf("it starts from %d rows of the other label", rows)
	}
	if none := s.exits(0, alone+" --adaptive-rows 0 --output none"); strings.Contains(none.stdout, "worst_typo") {
		t.Errorf("it prints:\n%s", none.stdout)
	}
}
