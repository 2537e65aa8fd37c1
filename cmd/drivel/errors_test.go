package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

const onlyPredict = " --skip rubbish,sensitivity,shortcuts,invariance,inspect"

// withFilter has 2,000 harmless rows and 60 to stop, and a model that scores each by its number. A threshold of 0.3 stops 20 and 50 of them.
func withFilter(t *testing.T) (shell, string) {
	t.Helper()
	s := newShell(t, map[string]string{"mail.csv": "text,label,box\n" +
		numbered("hello friend %d,negative,home", 1000) + numbered("hello colleague %d,negative,work", 1000) + numbered("win a prize %d,positive,home", 60)})
	filter := newMock(t, func(text string) (float64, int) {
		n, _ := strconv.Atoi(text[strings.LastIndex(text, " ")+1:])
		switch {
		case strings.Contains(text, "prize") && n > 10:
			return 0.9, 0
		case strings.HasPrefix(text, "hello") && n <= 10:
			return 0.4, 0
		case strings.HasPrefix(text, "hello colleague") && n <= 30:
			return 0.25, 0
		}
		return 0.1, 0
	})
	return s, " --model " + filter.url + " --target-label positive"
}

func TestTheOperatingPointOpensTheVerdict(t *testing.T) {
	t.Parallel()
	s, filter := withFilter(t)
	s.exits(0, "audit mail.csv"+filter+onlyPredict+" --threshold 0.3 --output a",
		"at the threshold 0.3, precision is 71%", "recall is 83%", "false alarms on 20 of 2,000", "accuracy:false alarms:positive")
	var printed struct{ Thresholds []catalog.Point }
	s.decode("report a --want-false-alarms 0 --want-recall 100%", &printed)
	if all, none := printed.Thresholds[0].At, printed.Thresholds[1].At; all.Threshold >= 0.1 || *all.Recall != 1 || none.Threshold < 0.4 || none.Threshold > 0.7 {
		t.Errorf("got %+v and %+v", all, none)
	}
	s.exits(3, "check a --min precision=0.8", "precision:positive ≥ 0.8")

	// The sample has every rare row, so its plain accuracy would be about 94%.
	s.exits(0, "audit mail.csv"+filter+onlyPredict+" --threshold 0.3 --sample 200 --output small")
	if m := s.open("small/predict").Metric("accuracy", ""); *m.Value < 0.97 || *m.Low > 2030.0/2060 || *m.High < 2030.0/2060 {
		t.Errorf("the accuracy is %v, from %v to %v", *m.Value, *m.Low, *m.High)
	}
	s.exits(0, "check small --baseline a")
}

func TestDoubledFalseAlarmsAreAMiss(t *testing.T) {
	t.Parallel()
	s, filter := withFilter(t)
	s.exits(0, "predict mail.csv --keep box"+filter+" --threshold 0.3 --output before")
	s.exits(0, "predict mail.csv --keep box"+filter+" --threshold 0.2 --output after")
	s.exits(3, "check after --baseline before", "MISS false_positive_rate:positive", "false alarms are 2.0 times as common")
	s.exits(3, "check after --baseline before --accept accuracy:false_positive_rate:positive", "accepted, though 2.00%")
	s.exits(0, "check before --baseline after")
	s.exits(0, "report before after", "Clearly worse", "false alarms of “positive”")
}

func TestOneModelOnOtherRowsIsMonitored(t *testing.T) {
	t.Parallel()
	s, filter := withFilter(t)
	night := func(name string, prizes int) {
		s.write(name+".csv", "text,box\n"+numbered(name+" news %d,home", 3000)+numbered(name+" memo %d,work", 100)+numbered(name+" prize %d,work", 10+prizes)+numbered(name+" prize %d,home", 310))
		s.exits(0, fmt.Sprint("predict ", name, ".csv --keep box", filter, " --output ", name))
	}
	night("monday", 2)
	night("tuesday", 3)
	night("friday", 50)
	s.exits(0, "check tuesday --baseline monday", "each label's rate")
	s.exits(3, "check friday --baseline monday", "pass label_rate:positive against", "MISS label_rate:positive where box=work")
	s.exits(0, "report monday friday --json", "Its answers have moved since")
	s.write("sunday.csv", s.read("monday.csv")+strings.Repeat(",home\n", 400))
	s.exits(0, "predict sunday.csv --keep box"+filter+" --output sunday")
	s.exits(3, "check sunday --baseline monday", "MISS rows_empty", "1 of ")
	s.exits(0, "check monday --baseline sunday")
	s.exits(0, "predict friday.csv --keep box"+filter+" --threshold 0.05 --output other")
	s.exits(2, "check other --baseline monday", "different data")
}

func TestEachLabelOfAMultiLabelModelIsHeldByItself(t *testing.T) {
	t.Parallel()
	// The label rude is always the likeliest, so hate shows only as a second one.
	s := newShell(t, map[string]string{
		"calm.txt":  numbered("a vile text %d", 100) + numbered("a text %d", 900),
		"storm.txt": numbered("one vile text %d", 500) + numbered("one text %d", 500),
		"m.py": "def old(texts):\n    return [{'rude': 0.9, 'hate': 0.7 if 'vile' in t else 0.2} for t in texts]\n" +
			"def new(texts):\n    return [{'rude': 0.9, 'hate': 0.2} for t in texts]\n",
	})
	for output, line := range map[string]string{"calm": "calm.txt --model py:m.py:old", "storm": "storm.txt --model py:m.py:old", "new": "calm.txt --model py:m.py:new"} {
		s.exits(0, "predict "+line+" --head sigmoid --output "+output+python(t))
	}
	s.exits(3, "check storm --baseline calm", "MISS label_rate:hate against calm: 50.00%, was 10.00%", "1 of ")
	s.exits(3, "check new --baseline calm", "MISS hate kept from calm: 0 of the 100 rows", "pass rude kept")
	s.exits(0, "check calm --baseline calm")
}

func TestCopiesAreNamedWhereTheyHideALoss(t *testing.T) {
	t.Parallel()
	s, filter := withFilter(t)
	s.write("mail.csv", s.read("mail.csv")+strings.Repeat("hello colleague 20,negative,work\n", 300))
	s.exits(0, "predict mail.csv"+filter+" --threshold 0.3 --output before")
	s.exits(0, "predict mail.csv"+filter+" --threshold 0.2 --output after")
	s.exits(0, "check after --baseline before --compare accuracy", "copies of a text count as one")
}

func TestAFaultThatWipesOutARareLabelIsHigh(t *testing.T) {
	t.Parallel()
	s, filter := withFilter(t)
	for _, gold := range []string{"", " --no-labels"} {
		var a audited
		s.decode("audit mail.csv"+filter+gold+" --skip rubbish,sensitivity,shortcuts --edits upper,homoglyph --overwrite --output a", &a)
		if faults := a.faults(); !slices.Contains(faults, "high invariance:upper") || !slices.Contains(faults, "high invariance:homoglyph") {
			t.Errorf("with%s the faults are %q", gold, faults)
		}
	}
}

func TestASweepRunsAuditsAndThresholds(t *testing.T) {
	t.Parallel()
	s, filter := withFilter(t)
	s.write("sweep.yaml", "datasets:\n  mail: mail.csv\nmodels:\n  filter: "+strings.Fields(filter)[1]+
		"\nflags:\n  command: audit\n  skip: [rubbish, sensitivity, shortcuts, invariance]\n  target-label: positive\n  threshold: [0.2, 0.3]\n")
	s.exits(0, "sweep sweep.yaml --output grid --dry-run", "2,060")
	s.exits(0, "sweep sweep.yaml --output grid", "Precision %", "threshold=0.2", "55.6 (", "71.4 (", "faults")
	s.exits(0, "sweep sweep.yaml --output grid")
	s.exits(0, "check grid --baseline grid")
	s.exits(0, "report grid")
}

func TestAModelThatAbstainsGoesThroughEveryJob(t *testing.T) {
	t.Parallel()
	if models.Abstained != schemas.Abstained {
		t.Fatal("the two names for abstaining differ")
	}
	s := withOpinions(t)
	s.write("test.csv", s.read("test.csv")+numbered("what time is it %d,other,web", 30))
	a := s.audit(soundReader, "out --abstain-below 0.8 --label-map other=other")
	if m := s.open("out/predict").Metric("coverage", ""); *m.Value >= 1 || *m.Value == 0 || slices.ContainsFunc(a.faults(), func(f string) bool { return strings.Contains(f, "run:") }) {
		t.Errorf("it answers %v of rows, and the faults are %q", *m.Value, a.faults())
	}
	s.exits(0, "report out", "Of 30 rows that are out of its scope, it answers 0%")
	s.exits(0, "check out --baseline out")
	timid := func(text string) (float64, int) {
		p, status := soundReader(text)
		return min(p, 0.7), status
	}
	s.exits(0, "predict test.csv --abstain-below 0.8 --label-map other=other --model "+newMock(t, timid).url+" --output timid")
	s.exits(3, "check timid --baseline out/predict", "MISS coverage", "MISS recall:positive")
}

func TestOneTopicIsTheCauseOfItsWeakLabels(t *testing.T) {
	t.Parallel()
	rows := []string{"text,label\n"}
	for label := range 12 {
		rows = append(rows, numbered(fmt.Sprintf("%s item%d number %%d,intent%d", []string{"parcel", "card", "refund", "login"}[label/3], label, label), 60))
	}
	s := newShell(t, map[string]string{"a.csv": strings.Join(rows, ""), "own.py": `def model(texts):
    given = [next((n for n in range(3, 12) if f"item{n} " in t), 11) for t in texts]
    return [{f"intent{n}": 0.89 if n == label else 0.01 for n in range(12)} for label in given]
`})
	var a audited
	s.decode("audit a.csv --model py:own.py:model --output a"+onlyPredict+python(t), &a)
	if first, weak := a.Findings[0], a.find(t, "accuracy:label:intent1"); !slices.Contains(first.Terms, "parcel") || weak.Cause == nil || *weak.Cause != first.Key {
		t.Errorf("the faults are %q", a.faults())
	}
}
