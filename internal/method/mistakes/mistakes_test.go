package mistakes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// rowsOf gives rows on eight topics, each with words of its own. isHard picks those that are wrong far more often than the usual one in ten.
func rowsOf(seed uint64, isHard func(topic int, text string) bool) (rows []Row) {
	r := rand.New(rand.NewPCG(seed, 1))
	for range 2000 {
		topic := r.IntN(8)
		var words []string
		for range 4 {
			words = append(words, fmt.Sprintf("topic%c%c", 'a'+topic, 'a'+r.IntN(25)), fmt.Sprintf("any%c%c", 'a'+r.IntN(20), 'a'+r.IntN(10)))
		}
		text := strings.Join(words, " ")
		rows = append(rows, Row{Text: text, IsWrong: r.Float64() < 0.1 || isHard(topic, text) && r.Float64() < 0.5})
	}
	return rows
}

func confirmedIn(rows []Row) []*Lead {
	return slices.DeleteFunc(Find(rows, nil), func(l *Lead) bool { return l.Unseen == nil })
}

func TestAWordThatGoesWithErrorsIsFound(t *testing.T) {
	found := confirmedIn(rowsOf(1, func(_ int, text string) bool { return strings.Contains(text, "anybb") }))
	if len(found) == 0 || found[0].IsGroup || found[0].Words[0] != "anybb" {
		t.Errorf("got %+v", found)
	}
}

func TestAStopWordThatGoesWithErrorsIsFound(t *testing.T) {
	rows := rowsOf(3, func(int, string) bool { return false })
	for i := 0; i < len(rows); i += 8 {
		rows[i].Text, rows[i].IsWrong = "but "+rows[i].Text, i%16 == 0
	}
	if found := confirmedIn(rows); len(found) == 0 || found[0].Words[0] != "but" {
		t.Errorf("got %+v", found)
	}
}

func TestATopicIsFoundAsOneGroup(t *testing.T) {
	found := confirmedIn(rowsOf(2, func(topic int, _ string) bool { return topic == 2 }))
	if len(found) != 1 || !found[0].IsGroup || !strings.HasPrefix(found[0].Words[0], "topicc") {
		t.Errorf("got %+v", found)
	}
}

func TestErrorsAtRandomAreSeldomConfirmed(t *testing.T) {
	const seeds = 40
	alarms := 0
	for seed := range uint64(seeds) {
		alarms += min(1, len(confirmedIn(rowsOf(seed, func(int, string) bool { return false }))))
	}
	// Each half's shortlist has a chance of 2.5%. At 5% in all, over seven alarms come once in 1,400.
	if alarms > 7 {
		t.Errorf("%d of %d searches confirmed a lead", alarms, seeds)
	}
}
