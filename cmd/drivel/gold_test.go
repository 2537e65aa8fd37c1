package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/schemas"
)

func TestWhatAColumnOfZeroAndOneMeans(t *testing.T) {
	const filter = `
class Model:
    classes_ = %s
    def predict_proba(self, texts):
        rest = len(self.classes_) - 1
        return [[0.9] + [0.1 / rest] * rest if "pills" in text else [0.1] + [0.9 / rest] * rest for text in texts]
model = Model()`
	const two, three, numbers = `["spam", "ham"]`, `["spam", "ham", "news"]`, `[0, 1, 2]`
	for name, c := range map[string]struct {
		classes, target, column string
		// spam and ham are what those rows hold, and there are so many of each.
		spam, ham string
		rows      int
		refusal   string
	}{
		"named for the target":    {two, "spam", "is_spam", "1", "0", 2, ""},
		"shares":                  {two, "spam", "raters", "1", "0.2", 2, ""},
		"indexes":                 {two, "spam", "label", "0", "1", 2, ""},
		"flags, by the rows":      {two, "spam", "label", "1", "0", 20, ""},
		"indexes, by the rows":    {three, "spam", "y", "0", "1", 20, ""},
		"too few rows to tell":    {three, "spam", "y", "1", "0", 2, "may be classes"},
		"the classes of a fit":    {numbers, "0", "label", "0", "1", 2, ""},
		"flags for a number":      {numbers, "0", "y", "1", "0", 20, ""},
		"booleans for the target": {numbers, "0", "y", "True", "False", 2, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := withSamples(t)
			s.write("own.py", fmt.Sprintf(filter, c.classes))
			s.write("d.csv", "text,"+c.column+"\n"+numbered("Buy %d pills,"+c.spam, c.rows)+numbered("See you at %d,"+c.ham, c.rows))
			line := "predict d.csv --model py:own.py:model --output p --target-label " + c.target + " --label-column " + c.column + python(t)
			if c.refusal != "" {
				s.refuses(line, c.refusal)
				return
			}
			s.exits(0, line)
			if m := s.open("p").Metric("accuracy", ""); *m.Value != 1 || m.N != int64(2*c.rows) {
				t.Errorf("the accuracy is %v on %d rows", *m.Value, m.N)
			}
		})
	}
}

func TestTurkishIsSettledFromAllTheRows(t *testing.T) {
	s := withSamples(t)
	s.write("d.txt", "iyi bir film\n"+numbered("kılıf %d günde bozuk çıktı", 9))
	s.exits(0, "invariance d.txt --model models/distilbert --edits upper --output i")
	if got := tableOf[schemas.Variant](s, "i", "variants")[0].EditedText; !strings.HasPrefix(got, "İYİ") {
		t.Errorf("got %q", got)
	}
}

func TestAugmentReadsLabelsAsTheAuditDid(t *testing.T) {
	s := withSamples(t)
	s.write("d.csv", "text,labels\n"+numbered(`Buy %d fine pills,"[1, 0]"`, 20)+numbered(`You %d fools,"[0, 1]"`, 20))
	s.write("train.csv", "text,labels\n"+numbered(`Get %d cheap pills,"[1, 1]"`, 20))
	s.exits(0, "rubbish d.csv --model models/electra --target-label spam --output r")
	s.exits(0, "augment r --train train.csv --count 2 --output more.jsonl")
	if got := strings.Count(s.read("more.jsonl"), `"label":"spam"`); got != 20 {
		t.Errorf("%d rows are spam", got)
	}
}
