package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestADefaultAuditOfLongTextsPassesAgainstItself(t *testing.T) {
	s := withSamples(t)
	var long strings.Builder
	lines := strings.Split(strings.TrimSpace(s.read("r.csv")), "\n")[1:]
	for i := range 120 {
		at := strings.LastIndex(lines[i%24], ",")
		text := strings.Trim(lines[i%24][:at], `"`)
		fmt.Fprintf(&long, "\"Visit %d. %s\"%s\n", i, strings.Repeat(text+" ", 24), lines[i%24][at:])
	}
	s.write("long.csv", "text,label\n"+long.String())
	s.exits(0, "audit long.csv"+tiny+tinyMLM+tinyEmbedder+" --paths 0 --output a")
	s.exits(0, "check a --baseline a")
	// It has enough rows to be held against another model too.
	if n := s.open("a/rubbish").Metric("confident_rubbish_rate", "").N; n < 30 {
		t.Errorf("only %d rows were searched", n)
	}
}

func TestEveryKindOfRunPassesAgainstItself(t *testing.T) {
	s := withSamples(t)
	for i, line := range []string{
		"rubbish r.csv --max-queries-per-row 10", "predict r.csv", "predict t.txt", "transfer 0", "sensitivity r.csv --min-count 1 --budget 40" + tinyMLM,
	} {
		s.exits(0, fmt.Sprint(line, tiny, " --output ", i))
		s.exits(0, fmt.Sprint("check ", i, " --baseline ", i))
	}
	// Too few rows still show nothing of another model.
	s.exits(0, "predict r.csv --model "+newMock(t, byWord("a", 0.9, 0.1)).url+" --output other")
	s.exits(3, "check other --baseline 1", "MISS rows classified ≥ 30: 24")
	// Nor of one at the same URL, which differs only on the data.
	m := newMock(t, byWord("bakery", 0.1, 0.9))
	s.exits(0, "predict r.csv --model "+m.url+" --output before")
	m.become(byWord("bakery", 0.9, 0.9))
	s.exits(0, "predict r.csv --model "+m.url+" --output after")
	s.exits(3, "check after --baseline before", "MISS rows classified ≥ 30: 24")
}

func TestALostLabelIsAMiss(t *testing.T) {
	s := withSamples(t)
	s.write("days.csv", "text,label\n"+numbered("A warm day %d,positive", 1960)+numbered("A cold day %d,negative", 40))
	missesSome := func(ends ...string) scorer {
		return func(text string) (float64, int) {
			for _, end := range ends {
				if strings.HasSuffix(text, end) {
					return 0.9, 0
				}
			}
			return byWord("cold", 0.1, 0.9)(text)
		}
	}
	for name, scorer := range map[string]scorer{
		"right": missesSome(), "constant": missesSome(""), "worse": missesSome("1", "2", "3", "4", "5", "6", "7"), "close": missesSome(" 1", " 2"),
	} {
		url := newMock(t, scorer).url
		s.exits(0, "predict days.csv --model "+url+" --output "+name)
		s.exits(0, "predict days.csv --model "+url+" --no-labels --output unlabelled-"+name)
	}
	s.exits(3, "check constant --min accuracy=0.95", `it gave "positive" to all 2000 rows`)
	s.exits(3, "check constant --baseline right", "MISS recall:negative")
	s.exits(3, "check worse --baseline right", "MISS recall:negative")
	s.exits(0, "check worse --baseline right --label-tolerance 70%")
	s.exits(0, "check close --baseline right")
	s.exits(0, "check right --baseline constant")

	s.exits(0, "check unlabelled-constant", "gave all 2000 rows the same label")
	s.exits(3, "check unlabelled-constant --baseline unlabelled-right", `only 0 of the 40 rows that were "negative" still are`)
	s.exits(0, "check unlabelled-close --baseline unlabelled-right", "1998 of 2000 rows paired keep their label")

	s.write("few.csv", "text,label\n"+numbered("A warm day %d,positive", 490)+numbered("A cold day %d,negative", 10))
	s.exits(0, "predict few.csv --model "+newMock(t, missesSome()).url+" --output few-right")
	s.exits(0, "predict few.csv --model "+newMock(t, missesSome("")).url+" --output few-constant")
	s.exits(0, "predict few.csv --model "+newMock(t, missesSome("1", "2", "3", "4", "5", "6", "7")).url+" --output few-worse")
	s.exits(3, "check few-worse --baseline few-right", "MISS recall:negative")
	s.exits(0, "predict few.csv --model "+newMock(t, failsOn("cold", http.StatusForbidden)).url+" --output few-failing")
	s.exits(3, "check few-failing --max-error-rate 5%", "10 of its 10 rows failed")
	s.exits(3, "check few-constant --baseline few-right", "MISS recall:negative")
}

func TestSwappedLabelsAreAMissWithoutGoldLabels(t *testing.T) {
	s := withSamples(t)
	s.copyModel("distilbert", "swapped")
	s.write("swapped/config.json", strings.NewReplacer("POSITIVE", "NEGATIVE", "NEGATIVE", "POSITIVE").Replace(s.read("swapped/config.json")))
	for _, command := range []string{"rubbish t.txt --max-queries-per-row 10", "predict t.txt", "sensitivity t.txt --exhaustive" + tinyMLM} {
		s.exits(0, command+tiny+" --overwrite --output old")
		s.exits(0, command+" --model swapped --overwrite --output new")
		s.exits(3, "check new --baseline old", "are the model's labels swapped?")
	}
}

func TestARunThatJudgedAlmostNothingIsAMiss(t *testing.T) {
	s := withSamples(t)
	s.write("empty.txt", s.read("t.txt")+strings.Repeat("\n", 960))
	s.exits(0, "predict empty.txt"+tiny+" --output empty")
	s.exits(3, "check empty", "MISS rows judged", "40 of 1,000")
	s.exits(3, "check empty --baseline empty")
	s.exits(0, "check empty --min-judged-rate 4%")

	var unread strings.Builder
	for letter := 'a'; letter <= 'z'; letter++ {
		fmt.Fprintf(&unread, " %[1]cax %[1]cex %[1]cix", letter)
	}
	s.write("late.txt", s.read("t.txt")+numbered(strings.Repeat("the ", 70)+"%d"+unread.String(), 20))
	s.exits(0, "sensitivity late.txt"+tiny+tinyMLM+" --output late")
	s.exits(3, "check late", "MISS sentences judged")
}

func TestRunsOfDifferentInstrumentsAreNotCompared(t *testing.T) {
	s := withSamples(t)
	for _, model := range []string{"bert", "roberta"} {
		s.exits(0, "rubbish t.txt"+tiny+" --max-queries-per-row 10 --similarity-model models/"+model+" --output "+model)
	}
	s.exits(2, "check bert --baseline roberta --compare similarity", "differ in --similarity-model")
	s.exits(0, "check bert --baseline roberta") // no usual metric depends on it
	s.exits(0, "report bert roberta", "differ in --similarity-model")
	for _, model := range []string{"bert", "deberta"} {
		s.exits(0, "sensitivity r.csv"+tiny+tinyMLM+" --min-count 1 --budget 60 --judge models/"+model+" --output judge-"+model)
	}
	s.exits(2, "check judge-bert --baseline judge-deberta --compare meaning_kept_rate --min-rows 1", "differ in --judge")
}
