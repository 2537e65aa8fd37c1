package suite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

var opinions = Labels{All: []string{"NEG", "POS"}, Scheme: labels.Scheme{Names: []string{"NEG", "POS"}}}

const someLists = "lists:\n  a: [x, y]\n  b: [1.10, no, \"{a}\"]\ntests:\n  - name: t\n"

func TestTemplatesExpand(t *testing.T) {
	for name, c := range map[string]struct {
		test string
		want []string
	}{
		"every filling, as written": {`label: pos; cases: ["{a} {b}"]`, []string{"x 1.10>", "x no>", "x {a}>", "y 1.10>", "y no>", "y {a}>"}},
		"one value for one gap":     {`label: 1; cases: ["{a}{a} {{a}}"]`, []string{"xx {a}>", "yy {a}>"}},
		"against the first item":    {`vary: b; same_label: true; cases: ["{b} {a}"]`, []string{"1.10 x>no x", "1.10 x>{a} x", "1.10 y>no y", "1.10 y>{a} y"}},
		"a change shares its gaps":  {`change: "{a}: {text}"; not_less_likely: pos; cases: ["{a}", z]`, []string{"x>x: x", "y>y: y", "z>x: z", "z>y: z"}},
		"an edit that does nothing": {`edit: [upper, lower]; same_label: yes; cases: [ab]`, []string{"ab>AB"}},
		"a pair of its own":         {`same_label: true; cases: [{text: "{a}", edited_text: "{a}!"}]`, []string{"x>x!", "y>y!"}},
		"known sentences":           {`label: neg; known: [y]; cases: ["{a}", {text: z, known: true}]`, []string{"x>", "y> known", "z> known"}},
		"comments and blocks":       {`label: neg #why; cases:;   - a b # so;   - |;     c #d;     e;   - f`, []string{"a b>", "c #d\ne>", "f>"}},
		"nothing is run":            {`label: neg; cases: ["$(id) {{{{.}}}} %s"]`, []string{"$(id) {{.}} %s>"}},
	} {
		cases, err := Parse([]byte(someLists+"    "+strings.ReplaceAll(c.test, "; ", "\n    ")), opinions)
		var got []string
		for _, one := range cases {
			got = append(got, one.Text+">"+one.Edited+map[bool]string{true: " known"}[one.IsKnown])
		}
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for test, want := range map[string]string{
		`lable: pos; cases: [a]`:                       `line 6: "lable" is no key of a test`,
		`label: posative; cases: [a]`:                  `line 6: the model has no label "posative"`,
		`label: pos; not_label: neg; cases: [a]`:       "line 7: label and not_label cannot go together",
		`label: pos; cases:;   - fine;   - a {c}`:      `line 9: there is no list "c"`,
		`label: pos; cases:;   - a } b`:                "line 8: a brace has no partner",
		`label: pos; cases:;   - Note: this`:           `line 8: "Note" is no key of a case`,
		`label: pos; cases:;   - {a} b`:                "line 8:",
		`label: pos; cases:;   - I am #1`:              "line 8: YAML takes #1 for a comment",
		`label: pos; cases:;   - ""`:                   "line 8: cases needs one value",
		`label: pos; cases:;   - a #$%! b`:             "line 8: YAML takes #$%! b for a comment",
		`label: pos; cases:;   - &c. and so on`:        "line 8: YAML takes &c. for an anchor",
		`label: pos; cases:;   - great;    - awful`:    "line 9: YAML joins several lines",
		`label: pos; cases:;   great;   awful`:         "line 7: YAML joins several lines",
		"label: pos; cases:;   - a\tb":                 "line 8: this text has a tab",
		`label: pos; vary: a; cases: ["{a}"]`:          "line 8: vary holds each item against the first",
		`label: pos; cases: [{text: a, known: fixed}]`: "line 7: a case's known is true or false",
		`label: pos`:                   "line 5: a test needs a name, and a list of cases",
		`cases: [a]`:                   "line 6: this case expects nothing",
		`same_label: true; cases: [a]`: "line 7: same_label needs a second text",
		`same_label: false; edit: upper; cases: [a]`:                "line 6: same_label can only be true",
		`same_label: true; edit: shout; cases: [a]`:                 `line 7: there is no edit "shout"`,
		`same_label: true; edit: lower; cases: [a]`:                 "line 5: this test has no cases",
		`same_label: true; change: more; cases: [a]`:                "line 7: a change must hold {text}",
		`same_label: true; vary: a; cases: [b]`:                     "line 8: this text lacks {a}",
		`label: pos; tolerance: 0.1; cases: [a]`:                    "line 7: tolerance is only for",
		`not_less_likely: pos; tolerance: 5; edit: upper; cases: a`: "line 7: tolerance must be",
		`label: pos; known: [b]; cases: [a]`:                        `line 7: known must be true, or list sentences of its test, but the test has no "b"`,
	} {
		_, err := Parse([]byte(someLists+"    "+strings.ReplaceAll(test, "; ", "\n    ")), opinions)
		if !errors.Is(err, fault.ErrInvalid) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", test, err, want)
		}
	}
}

func TestAHugeTemplateIsRefused(t *testing.T) {
	var lists, gaps strings.Builder
	for i := range 400 {
		fmt.Fprintf(&lists, "l%d: [a, b, c, d, e, f, g, h], ", i)
		fmt.Fprintf(&gaps, "{l%d}", i)
	}
	long := fmt.Sprintf("long: [%s]", strings.Repeat("x", 100_000))
	for template, want := range map[string]string{gaps.String(): "over 100,000 cases", strings.Repeat("{long}", 50_000): "over 1 MiB", "{long}{l0}{l1}{l2}{l3}": "over 64"} {
		_, err := Parse(fmt.Appendf(nil, "lists: {%s%s}\ntests:\n- {name: t, label: pos, cases: [%q]}", &lists, long, template), opinions)
		if err == nil || !strings.HasPrefix(err.Error(), "line 3:") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWhatIsSavedIsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"{", "}", "{a}", `"`, `\`, "'", ": ", " #", "\n", "\r", "\t", "\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u200b", "\u2028", "\ufeff", "\U000e0041", "é", "猫", "😀", "- ", "null", " "}
	text := func() string {
		var b strings.Builder
		for range 6 {
			b.WriteString(pieces[r.IntN(len(pieces))])
		}
		return b.String() + "x" + pieces[r.IntN(len(pieces))]
	}
	var want []Case
	for i := range 300 {
		c := Case{Test: fmt.Sprint("t", text(), i, "."), Capability: "c", Text: text(), Check: schemas.CheckLabel, Label: "POS", Tolerance: usualTolerance}
		if i%2 == 0 {
			c.Context, c.Edited, c.Check, c.Label = text(), text(), schemas.CheckSameLabel, ""
		}
		want = append(want, c)
	}
	var file bytes.Buffer
	fixture.Must(t, Write(&file, want))
	got, err := Parse(file.Bytes(), opinions)
	fixture.Must(t, err)
	for i := range got {
		got[i] = Layout{}.CaseOf(got[i].Row(i))
		got[i].Line = 0
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// counter gives POS a logit for each plus sign, less one for each minus. It fails on a question mark.
type counter struct{}

func (counter) Labels() []string { return opinions.All }

func (counter) Classify(_ context.Context, inputs []models.Input) (outputs []models.Output, _ error) {
	for _, in := range inputs {
		o := models.Output{Logits: []float32{0, float32(strings.Count(in.Text, "+") - strings.Count(in.Text, "-"))}}
		if strings.Contains(in.Text, "?") {
			o = models.Output{Err: errors.New("no")}
		}
		outputs = append(outputs, o)
	}
	return outputs, nil
}

func TestEachCheck(t *testing.T) {
	// One plus gives 73.1%, and two give 88.1%.
	for want, cases := range map[bool][]Case{
		true: {
			{Check: schemas.CheckLabel, Label: "POS", Text: "+"},
			{Check: schemas.CheckLabel, Label: "NEG", Text: "+", Edited: "-"},
			{Check: schemas.CheckNotLabel, Label: "NEG", Text: "+"},
			{Check: schemas.CheckSameLabel, Text: "+", Edited: "++"},
			{Check: schemas.CheckNotLessLikely, Label: "POS", Text: "+", Edited: "++"},
			{Check: schemas.CheckNotLessLikely, Label: "POS", Text: "++", Edited: "+", Tolerance: 0.16},
			{Check: schemas.CheckNotMoreLikely, Label: "POS", Text: "+", Edited: "-"},
		},
		false: {
			{Check: schemas.CheckLabel, Label: "POS", Text: "-"},
			{Check: schemas.CheckLabel, Label: "a label that it lacks", Text: "+"},
			{Check: schemas.CheckNotLabel, Label: "POS", Text: "+"},
			{Check: schemas.CheckNotLabel, Label: "POS", Text: "?"},
			{Check: schemas.CheckSameLabel, Text: "+", Edited: "-"},
			{Check: schemas.CheckSameLabel, Text: "?", Edited: "-"},
			{Check: schemas.CheckNotLessLikely, Label: "POS", Text: "++", Edited: "+", Tolerance: 0.14},
			{Check: schemas.CheckNotMoreLikely, Label: "NEG", Text: "++", Edited: "+"},
		},
	} {
		var rows []schemas.Row
		for i, c := range cases {
			rows = append(rows, c.Row(i))
		}
		judged, _, err := Layout{}.Judge(t.Context(), counter{}, rows)
		fixture.Must(t, err)
		for i, c := range cases {
			if *judged[i].Passed != want {
				t.Errorf("%+v passes: %v", c, !want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(someLists + "    vary: a\n    same_label: true\n    cases: [\"{a} {b}\"]")
	f.Fuzz(func(t *testing.T, file string) {
		if cases, err := Parse([]byte(file), opinions); err == nil && len(cases) == 0 || err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%d cases, and %v", len(cases), err)
		}
	})
}
