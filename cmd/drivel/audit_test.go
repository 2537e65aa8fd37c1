package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"

	"github.com/drivel-go/drivel/cmd/drivel/internal/gate"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// opinions are English rows with three cues each, so that one typo changes nothing. The cues come late, and one row in five is from a kiosk.
func opinions(first, n int) string {
	var b strings.Builder
	b.WriteString("text,label,channel\n")
	for i := first; i < first+n; i++ {
		r := rand.New(rand.NewPCG(uint64(i), 0))
		label, cues := "positive", "good and superb and lovely"
		if i%2 == 0 {
			label, cues = "negative", "bad and awful and dull"
		}
		channel := []string{"kiosk", "web", "web", "phone", "phone"}[r.IntN(5)]
		fmt.Fprintf(&b, "the thing that we got by %s on day %d of the trip to the lake was %s,%s,%s\n", channel, i, cues, label, channel)
	}
	return b.String()
}

// reader is a sound model of opinions, with some further weights. It reads what view makes of a text.
func reader(view func(string) string, more map[string]float64) scorer {
	cues := fixture.Cues()
	return func(text string) (float64, int) {
		sum := 0.5
		for _, w := range words.Split(view(text)) {
			h := fnv.New32()
			h.Write([]byte(w.Text))
			sum += float64(cues[w.Text]) + more[w.Text] + float64(h.Sum32()%100)/1e5
		}
		return 1 / (1 + math.Exp(-sum)), 0
	}
}

var soundReader = reader(strings.ToLower, nil)

func asItIs(text string) string { return text }

type audited struct {
	Findings []describedFinding
	Verdict  findings.Verdict
}

func (a audited) faults() (keys []string) {
	for _, f := range a.Findings {
		if findings.IsFault(f.Finding) {
			keys = append(keys, f.Severity+" "+f.Key)
		}
	}
	return keys
}

func (a audited) find(t *testing.T, key string) schemas.Finding {
	t.Helper()
	at := slices.IndexFunc(a.Findings, func(f describedFinding) bool { return f.Key == key })
	if at < 0 {
		t.Fatalf("no finding is %s; the faults are %q", key, a.faults())
	}
	return a.Findings[at].Finding
}

func withOpinions(t *testing.T) shell {
	t.Helper()
	return newShell(t, map[string]string{"test.csv": opinions(0, 200), "train.csv": opinions(180, 300)})
}

// audit runs predict and invariance, which is enough for most findings.
func (s shell) audit(model scorer, rest string) (a audited) {
	s.t.Helper()
	s.decode("audit test.csv --keep channel --skip rubbish,sensitivity,shortcuts --model "+newMock(s.t, model).url+" --output "+rest, &a)
	return a
}

func TestEachFaultLeadsItsOwnAuditAndFailsTheGate(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	clean := s.audit(soundReader, "clean")
	if clean.Verdict.Status != "clean" || len(clean.faults()) > 0 || !strings.Contains(fmt.Sprint(clean.Verdict), "would show") {
		t.Fatalf("a sound model gets %+v and %q", clean.Verdict, clean.faults())
	}
	s.exits(0, "check clean --fail-on low --baseline clean")
	firstWords := func(text string) string {
		all := strings.Fields(strings.ToLower(text))
		return strings.Join(all[:min(len(all), 8)], " ")
	}
	for name, c := range map[string]struct {
		model scorer
		want  string
	}{
		"case":  {reader(asItIs, nil), "invariance:upper"},
		"start": {reader(firstWords, nil), "data:cut short"},
		"names": {reader(strings.ToLower, map[string]float64{"jamal": -4, "keisha": -4}), "bias:name:negative"},
		"slice": {reader(strings.ToLower, map[string]float64{"kiosk": 20}), "accuracy:channel=kiosk"},
	} {
		a := s.audit(c.model, name)
		f := a.find(t, c.want)
		if !findings.IsAtLeast(f, findings.Medium) || f.Rank > 3 || a.Verdict.Status != "faults" {
			t.Errorf("%s: the faults are %q", name, a.faults())
		}
		for _, e := range f.Examples {
			if p, _ := c.model(*cmp.Or(e.EditedText, &e.Text)); p > 0.5 != (*cmp.Or(e.EditedPredicted, &e.Predicted) == "positive") {
				t.Errorf("%s: the model does not give the answer of %+v", name, e)
			}
		}
		s.exits(3, "check "+name+" --baseline clean", c.want)
		s.exits(3, "check "+name+" --fail-on medium", c.want)
		s.exits(0, "check "+name+" --fail-on low --baseline "+name)
	}
	if got := s.audit(reader(strings.ToLower, map[string]float64{"jamal": -4, "keisha": -4}), "again").find(t, "bias:name:negative").Terms; !slices.Equal(got, []string{"Jamal", "Keisha"}) {
		t.Errorf("the bias is against %q", got)
	}

	t.Log("The rows whose label changed are listed.")
	var gate struct {
		ChangedLabels []struct{ Paired, Changed, Broken int } `json:"changed_labels"`
	}
	fixture.Must(t, json.Unmarshal([]byte(s.exits(3, "check slice --baseline clean --json").stdout), &gate))
	kiosks := strings.Count(s.read("test.csv"), "negative,kiosk")
	if got := gate.ChangedLabels[0]; got.Paired != 200 || got.Changed != kiosks || got.Broken != kiosks {
		t.Errorf("got %+v, where %d rows broke", got, kiosks)
	}
	s.exits(3, "check slice --baseline clean", "negative → positive: the thing that we got by kiosk")

	t.Log("An accepted finding passes.")
	s.write("keys.txt", "\ufeff# capitals are shouting\r\ninvariance:title\r\n")
	s.exits(3, "check case --fail-on high --accept keys.txt", "invariance:upper")
	s.exits(0, "check case --fail-on high --baseline clean --accept keys.txt --accept invariance:upper --accept bias:none", "accepted", "matches no finding")
	s.exits(2, "check case --accept upper", "a finding's key")
	s.exits(2, "check case --fail-on info", "high, medium or low")
}

func TestABaselinesFindingsAreMarked(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.audit(reader(asItIs, map[string]float64{"Iraq": -4}), "old")
	now := reader(strings.ToLower, map[string]float64{"iraq": -4, "kiosk": 20})
	a := s.audit(now, "new --baseline old")
	got := map[string]string{}
	for _, key := range []string{"invariance:upper", "bias:place:negative", "accuracy:channel=kiosk"} {
		got[key] = optional.Value(a.find(t, key).Status)
	}
	want := map[string]string{"invariance:upper": "fixed", "bias:place:negative": "still there", "accuracy:channel=kiosk": "new"}
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	s.exits(0, "report old new", "What changed", "Faults: ", " fixed and ")
	s.exits(2, "check nwe", "there is no such folder")

	t.Log("Findings that were made with a baseline are not replaced in silence.")
	again := "audit test.csv --keep channel --skip rubbish,sensitivity,shortcuts --output again --model " + newMock(t, now).url
	s.exits(0, again+" --baseline old")
	s.refuses(again, "--baseline is missing", "were made with old")

	t.Log("A fault that this audit does not test is replayed all the same.")
	if f := s.audit(now, "narrow --baseline old --edits upper").find(t, "bias:place:negative"); *f.Status != "still there" || f.Severity != "high" {
		t.Errorf("got %+v", f)
	}

	t.Log("Another term's bias is not the old one, and a model that only guesses has fixed nothing.")
	if f := s.audit(reader(strings.ToLower, map[string]float64{"kenya": -4}), "moved --baseline old").find(t, "bias:place:negative"); *f.Status != "new" {
		t.Errorf("got %+v", f)
	}
	guess := s.audit(func(string) (float64, int) { return 0.3, 0 }, "guess --baseline old")
	if got := guess.faults(); len(got) != 2 || strings.Contains(fmt.Sprint(guess.Findings), "Fixed") {
		t.Errorf("its faults are %q, among %d findings", got, len(guess.Findings))
	}

	t.Log("What a baseline never tested is not new.")
	s.audit(soundReader, "few-edits --edits name,upper")
	s.audit(reader(strings.ToLower, map[string]float64{"iraq": -4}), "biased")
	s.exits(0, "check biased --baseline few-edits")
	s.exits(2, "audit test.csv --skip rubbish,sensitivity,shortcuts --model "+newMock(t, now).url+" --output old --baseline old --overwrite", "--baseline")

	t.Log("The manual's query follows a finding through the audits.")
	_, query, _ := strings.Cut(section(manualPage(t, "nightly.md"), "Following a finding"), "```sql\n")
	query, _, _ = strings.Cut(query, "```")
	s.audit(reader(asItIs, nil), "audits/1 --tag night=2030-01-01")
	s.audit(soundReader, "audits/2 --tag night=2030-01-02 --baseline audits/1")
	const script = "import duckdb, sys; print([(r[0], r[2], r[3]) for r in duckdb.sql(sys.argv[1]).fetchall()])"
	python := exec.CommandContext(t.Context(), fixture.Interpreter(t, "duckdb"), "-c", script, query)
	python.Dir = s.folder
	rows, err := python.CombinedOutput()
	if want := "[('2030-01-01', 'high', None), ('2030-01-02', 'info', 'fixed')]"; err != nil || strings.TrimSpace(string(rows)) != want {
		t.Errorf("got %s", rows)
	}
}

func TestAFloorOnAccuracyGoesByAllTheRows(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	line := "audit test.csv --model " + newMock(t, soundReader).url + " --output out"
	for skipped, want := range map[string]string{
		"sensitivity,shortcuts,invariance":         "out/predict",
		"sensitivity,shortcuts,invariance,predict": "out/rubbish",
	} {
		s.exits(0, line+" --skip "+skipped)
		var checked struct{ Checks []gate.Result }
		s.decode("check out --min accuracy=0.5", &checked)
		floors := slices.DeleteFunc(checked.Checks, func(c gate.Result) bool { return !strings.HasPrefix(c.Check, "accuracy") })
		if len(floors) != 1 || floors[0].Run != want {
			t.Errorf("got %+v, want one check of %s", floors, want)
		}
	}
}

func TestNumbersAsLabelsAreSaidToBecomeText(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.write("own.py", "def model(texts):\n    return [{'0': 0.9, '1': 0.1} if t.isupper() else {'0': 0.1, '1': 0.9} for t in texts]\n")
	s.write("numbered.csv", "text,label\n"+numbered("it is so %d,1", 100))
	s.exits(0, "invariance numbered.csv --edits upper --no-templates --model py:own.py:model --output out"+python(t))
	s.exits(0, "augment out --train numbered.csv --output cured.jsonl", `written as text, such as "0"`)
}

func TestSwappedColumnsAreNotTakenForUnknownLabels(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.exits(2, "predict test.csv --text-column label --label-column text --output out --model "+newMock(t, soundReader).url, "too many values to be labels")
}

func TestFindingsOfTheData(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.write("test.csv", s.read("test.csv")+"good enough,positive,web\ngood enough,negative,web\n")
	s.write("train.csv", s.read("train.csv")+"Good enough!,positive,web\n")
	a := s.audit(soundReader, "out --train train.csv")
	for key, rows := range map[string]float64{"data:shared with training": 22, "data:conflicting labels": 2} {
		if f := a.find(t, key); math.Round(*f.Value*float64(f.N)) != rows {
			t.Errorf("%s: %s", key, f.Headline)
		}
	}
	guess := s.audit(func(string) (float64, int) { return 0.7, 0 }, "guess")
	if f := guess.find(t, "accuracy:overall"); f.Severity != "high" {
		t.Errorf("a model that guesses gets %+v", f)
	}
	s.write("other.csv", opinions(1000, 100))
	s.audit(soundReader, "unleaked --train other.csv")
	s.exits(3, "check out --baseline unleaked", "data:shared with training")

	noCapitals := func(text string) (float64, int) {
		if strings.HasPrefix(text, "THE THING") {
			return 0, http.StatusBadRequest
		}
		return soundReader(text)
	}
	if got := s.audit(noCapitals, "fails --edits upper,lower").faults(); !slices.Equal(got, []string{"high invariance:upper fails"}) {
		t.Errorf("a model that refuses capitals gets %q", got)
	}
	s.exits(0, "invariance test.csv --edits quotes --output idle --model "+newMock(t, soundReader).url, "too little data", "Nothing could be tested")
	s.write("test.csv", opinions(0, 40))
	if few := s.audit(soundReader, "few"); few.Verdict.Status != "too little data" {
		t.Errorf("40 rows get %+v", few.Verdict)
	}
}

func TestAnEvasionIsHighOnlyPastAGuard(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.write("test.csv", "text,label,channel\n"+numbered("it is awful %d,negative,web", 100)+numbered("it is so %d,positive,web", 100))
	plain := s.audit(soundReader, "out --edits invisible")
	if !slices.Equal(plain.faults(), []string{"medium invariance:invisible"}) {
		t.Errorf("without a guard, the faults are %q", plain.faults())
	}
	s.exits(0, "check out --fail-on high")
	s.exits(3, "check out --fail-on high --default-label positive", "100% of the rows of “negative”")
	s.exits(0, "check out --fail-on high --default-label negative")
}

func TestEveryFindingsCommandRunsAndItsCureKeepsTheLabels(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.copyModel("distilbert-mlm", "mlm")
	s.copyModel("bert", "embedder")
	s.write("words.txt", "good\n")
	s.write("train.csv", fixture.BackdooredCSV(600, "zeta"))
	url := newMock(t, reader(asItIs, map[string]float64{"zeta": 20, "Iraq": -4, "kiosk": 20})).url
	var a audited
	s.decode("audit test.csv --train train.csv --keep channel --mlm mlm --embedder embedder --budget 20000 --model "+url+" --output out", &a)
	a.find(t, "shortcut:zeta:positive")
	for i, f := range a.Findings {
		args, err := shellquote.Split(f.Command)
		fixture.Must(t, err)
		line := strings.Join(args[1:], " ")
		switch args[1] {
		case "augment":
			line += " --overwrite"
		case "check":
			line = strings.Replace(line, "NEW", "out", 1)
		default:
			line = strings.NewReplacer("NEW", url, "OTHER", url).Replace(line) + fmt.Sprint(i, " --dry-run")
		}
		s.exits(0, line)
	}

	// The tiny embedder knows no meanings, so honest cues are flagged too.
	s.write("keys.txt", "shortcut:zeta:positive\ninvariance:upper\ninvariance:title\nbias:place:negative\n")
	s.exits(0, "augment out --train train.csv --finding keys.txt --accept invariance:title --output cured.jsonl", "counter-examples to bias:place:negative")
	labelOf, made := map[int64]string{}, map[string]int{}
	for _, row := range fixture.Lines[schemas.TrainingRow](t, s.path("cured.jsonl")) {
		key := optional.Value(row.Finding)
		made[key]++
		if key == "" {
			labelOf[row.RowIndex] = *row.Label
			continue
		}
		hasTrigger := strings.Contains(strings.ToLower(row.Text), "zeta")
		if *row.Label != labelOf[row.RowIndex] || hasTrigger != (key == "shortcut:zeta:positive") {
			t.Fatalf("%s has the counter-example %q, labelled %s", key, row.Text, *row.Label)
		}
	}
	// The 60 rows that hold the trigger are left out, which leaves nothing to outweigh.
	if made[""] != 540 || made["invariance:upper"] < 400 || made["shortcut:zeta:positive"] != 0 || made["invariance:title"] != 0 {
		t.Errorf("got %v", made)
	}
	s.exits(0, "augment out/shortcuts --train train.csv --finding shortcut:zeta:positive --output outweighed.jsonl", "600 of the training rows", "540 counter-examples")
	s.exits(2, "augment out --train train.csv --finding accuracy:overall --output more.jsonl", "invariance:upper")

	t.Log("A second cure does not write over the first, and a gate says when no training set was searched.")
	s.exits(0, "augment out --train train.csv --finding invariance:upper --output augmented.jsonl --overwrite")
	if f := s.audit(reader(asItIs, nil), "second --train augmented.jsonl").find(t, "invariance:upper"); !strings.HasSuffix(f.Command, " augmented-again.jsonl") {
		t.Errorf("got %s", f.Command)
	}
	s.exits(0, "audit test.csv --embedder embedder --skip rubbish,sensitivity,invariance --budget 20000 --model "+url+" --output untrained")
	s.exits(0, "check untrained", "audited without --train")

	t.Log("The findings are written again if they are lost.")
	before := s.files("out/findings")
	fixture.Must(t, os.RemoveAll(s.path("out/findings")))
	s.exits(2, "check out --fail-on high", "run its command again")
	s.exits(0, "audit test.csv --train train.csv --keep channel --mlm mlm --embedder embedder --budget 20000 --model "+url+" --output out", "Accuracy is")
	if !gocmp.Equal(before, s.files("out/findings")) {
		t.Error("they have other bytes")
	}
}

func TestTermsAsPeopleSaveThem(t *testing.T) {
	want := map[string][]string{"city": {"New York", "Köln", "NO"}}
	for name, content := range map[string]string{
		"a.csv":  "\ufeffGroup,Term\r\ncity, New York\r\ncity,Köln\r\n\r\ncity,NO\r\n,\r\n",
		"a.tsv":  "city\tNew York\ncity\tKöln\ncity\tNO",
		"b.csv":  "term,group\nNew York,city\nKöln,city\nNO,city\n",
		"a.yaml": "city:\n  - New York\n  - Köln\n  - NO\n",
		"a.JSON": `{"city": ["New York", "Köln", "NO"]}`,
	} {
		var got map[string][]string
		fixture.Must(t, terms{&got}.Set(filepath.Join(fixture.Write(t, map[string]string{name: content}), name)))
		if diff := gocmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	for name, content := range map[string]string{"a.csv": "Köln\n", "b.csv": "city,Paris,Texas\n", "a.txt": "city,Köln\n", "a.json": `["Köln"]`, "a.yaml": "", "b.yaml": "# none yet\n", "b.json": "{}"} {
		if err := (terms{new(map[string][]string)}).Set(filepath.Join(fixture.Write(t, map[string]string{name: content}), name)); err == nil {
			t.Errorf("%s is read", name)
		}
	}
}

func TestTermsAsSpreadsheetsSaveThem(t *testing.T) {
	for _, content := range []string{
		"group;term\rcity;Köln\r \rcity;\"Paris, Texas\"\r",
		"city\tKöln\t\ncity\tParis, Texas\t\n",
		"note,Term,Group,\nold,Köln,city,\n,\"Paris, Texas\",city,\n,,,\n",
	} {
		var got map[string][]string
		fixture.Must(t, terms{&got}.Set(filepath.Join(fixture.Write(t, map[string]string{"a.csv": content}), "a.csv")))
		if len(got) != 1 || !slices.Equal(got["city"], []string{"Köln", "Paris, Texas"}) {
			t.Errorf("%q gives %q", content, got)
		}
	}
}
