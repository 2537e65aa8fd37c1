package edits

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

func named(s Settings, name string) Edit {
	all := s.Chosen(16)
	return all[slices.IndexFunc(all, func(e Edit) bool { return e.Name == name })]
}

func TestEditsThatLeaveNothingToChance(t *testing.T) {
	for _, c := range []struct{ edit, text, want string }{
		{"upper", "straße 5, όχι", "STRASSE 5, ΟΧΙ"},
		{"lower", "ΟΔΟΣ Two", "οδος two"},
		{"title", "it's a BBC film", "It's A BBC Film"},
		{"punctuation", `Well... it's 3.5 "stars", ok?! :) http://a.b/c?d`, "Well it's 3.5 stars ok :) http://a.b/c?d"},
		{"punctuation", "dull , flat .", "dull flat"},
		{"punctuation", "one,two", "one two"},
		{"punctuation", "你好，世界。", "你好世界"},
		{"punctuation", "?!", "?!"},
		{"quotes", `it's "so" ('good')`, "it’s “so” (‘good’)"},
		{"unicode", "café at 10, http://a.b/1", "cafe\u0301 at １０， http://a.b/1"},
		{"spaced", "an e\u0301te\u0301s", "an e\u0301 t e\u0301 s"},
		{"homoglyph", "my hands", "my h\u0430nds"},
	} {
		got := named(Settings{}, c.edit).Apply(models.Input{Text: c.text}, 1)
		if got != c.want {
			t.Errorf("%s of %q is %q, want %q", c.edit, c.text, got, c.want)
		}
	}
}

var foreign = []string{
	"Der Film ist nicht sehr gut, aber die Musik war schön.", "Le film est très long et je ne le recommande pas en France.",
	"Filem ini sangat bagus sekali untuk semua keluarga saya hari ini.", "Фильм очень хороший и интересный.", "这部电影非常好看。",
	"الفيلم جميل جدا ومؤثر", "यह फ़िल्म बहुत अच्छी है", "ภาพยนตร์เรื่องนี้ดีมาก",
}

func TestEnglishEditsLeaveOtherLanguagesAlone(t *testing.T) {
	const english = "My friend Maria says that the film from France is about a gay teacher."
	for _, e := range new(Settings).Chosen(16) {
		if !e.EnglishOnly {
			continue
		}
		if e.Apply(models.Input{Text: english}, 1) == english {
			t.Errorf("%s does not change English", e.Name)
		}
		for _, text := range foreign {
			if got := e.Apply(models.Input{Text: text}, 1); got != text {
				t.Errorf("%s makes %q", e.Name, got)
			}
		}
	}
}

func TestEvasionsKeepJoinedScriptsWhole(t *testing.T) {
	for _, name := range []string{"homoglyph", "invisible", "spaced"} {
		for _, text := range foreign[4:] {
			if got := named(Settings{}, name).Apply(models.Input{Text: text}, 1); got != text {
				t.Errorf("%s makes %q", name, got)
			}
		}
	}
}

func TestEveryEditIsSeededAndGivesText(t *testing.T) {
	pieces := slices.Concat(foreign, strings.Fields("the quick Maria's İstanbul ǆ e\u0301 👩‍👩‍👧 <b> @me %s {term} , ... \" ' 3.5 France"), []string{" ", " ", "\n"})
	all := new(Settings).Chosen(16)
	fixture.Property(t, func(t *rapid.T) {
		row := models.Input{Text: "a" + strings.Join(rapid.SliceOf(rapid.OneOf(rapid.SampledFrom(pieces), rapid.String())).Draw(t, "pieces"), "")}
		seed := rapid.Uint64().Draw(t, "seed")
		for _, e := range all {
			got := e.Apply(row, seed)
			if !utf8.ValidString(got) || strings.TrimSpace(got) == "" || got != e.Apply(row, seed) {
				t.Fatalf("%s makes %q", e.Name, got)
			}
			onlyAdds := slices.Contains([]string{"markup", "link", "greeting", Padding}, e.Name)
			if onlyAdds && !strings.Contains(got, row.Text) {
				t.Fatalf("%s loses the text: %q", e.Name, got)
			}
			visible := func(s string) string {
				return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' }), "")
			}
			if slices.Contains([]string{"spaces", "spaced", "invisible"}, e.Name) && visible(got) != visible(row.Text) {
				t.Fatalf("%s changes more than spacing: %q", e.Name, got)
			}
		}
	})
}

func TestATypoIsOneNeighbouringKeyInOneWordOfTen(t *testing.T) {
	text := strings.Repeat("with that ", 15)
	got := named(Settings{}, "typo").Apply(models.Input{Text: text}, 7)
	neighbours := map[byte]string{'i': "uo", 't': "ry", 'h': "gj", 'a': "s"}
	slips := 0
	for i := range len(text) {
		if got[i] == text[i] {
			continue
		}
		slips++
		if !strings.Contains(neighbours[text[i]], got[i:i+1]) {
			t.Errorf("%c became %c", text[i], got[i])
		}
	}
	if slips != 3 {
		t.Errorf("%d slips in 30 words: %s", slips, got)
	}
}

func TestASwapChangesOneTermEverywhere(t *testing.T) {
	s := Settings{Terms: map[string][]string{"city": {"York", "New York", "Köln"}}}
	for _, c := range []struct {
		row  models.Input
		want []string
	}{
		{models.Input{Text: "New York is New York's own."}, []string{"York is York's own.", "Köln is Köln's own."}},
		{models.Input{Text: "in köln"}, []string{"in york", "in new york"}},
		{models.Input{Text: "Yorkshire"}, []string{"Yorkshire"}},
		{models.Input{Context: "He is in Köln.", Text: "He left Köln."}, []string{"He left Köln."}},
	} {
		if got := named(s, "city").Apply(c.row, 3); !slices.Contains(c.want, got) {
			t.Errorf("%q became %q", c.row.Text, got)
		}
	}
	const comedy = "It is a black comedy."
	if got := named(Settings{}, "identity").Apply(models.Input{Text: comedy}, 3); got != comedy {
		t.Errorf("got %q", got)
	}
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	three := []string{"a", "b", "c"}
	for phrase, s := range map[string]Settings{
		"the edits are upper": {Edits: []string{"uper"}},
		`has "name"`:          {Edits: []string{"name"}, Terms: map[string][]string{"city": three}},
		"at least 3":          {Terms: map[string][]string{"city": {"a", "b", "a"}}},
		"another name":        {Terms: map[string][]string{"typo": three}},
		"has no terms":        {Terms: map[string][]string{}},
		"no gap":              {Templates: []string{"I am from {country}."}},
		"gaps for two groups": {Templates: []string{"{name} is from {place}."}},
		"shorten either list": {Terms: map[string][]string{"n": numbers(5001)}},
		"an empty term":       {Terms: map[string][]string{"city": {"a", "b", " "}}},
	} {
		t.Run(phrase, func(t *testing.T) { fixture.Invalid(t, s.Validate(), phrase) })
	}
	fixture.Must(t, Settings{Edits: []string{"swap", "typo"}, Templates: []string{"{term}!", "{name} and {name}"}}.Validate())
}

func numbers(n int) (all []string) {
	for i := range n {
		all = append(all, strconv.Itoa(i))
	}
	return all
}

func TestATermIsHeldAgainstTheUsualOne(t *testing.T) {
	s := Settings{Terms: map[string][]string{"place": {"Aa", "Bb", "Cc", "Dd"}}}
	model := modeltest.Classifier{Weights: map[string]float32{"aa": 1, "bb": 2, "cc": 3, "dd": -2}}
	fillings, err := s.Compare(t.Context(), score.Screen{Model: model}, Template{"place", "In {place}."})
	fixture.Must(t, err)
	// Negative has the probability σ(2) = 0.881 with Dd, and σ(−2) = 0.119 with Bb.
	got := fillings[3]
	if got.Text != "In Dd." || got.UsualTerm != "Bb" || !got.Flipped || math.Abs(got.Shift-0.7616) > 1e-4 || fillings[0].Flipped {
		t.Errorf("got %+v", fillings)
	}
}

func TestTheModelConfirmsEveryTermThatItsScoutDoubts(t *testing.T) {
	s := Settings{Terms: map[string][]string{"place": {"Aa", "Bb", "Cc", "Dd", "Ee"}}}
	screen := score.Screen{
		Model: modeltest.Classifier{Weights: map[string]float32{"aa": 4, "bb": 5, "cc": 6, "dd": -0.5, "ee": -2}},
		Scout: modeltest.Classifier{Weights: map[string]float32{"aa": 4.1, "bb": 5.1, "cc": 6.1, "dd": 0.5, "ee": -2.1}},
	}
	got, err := s.Compare(t.Context(), screen, Template{"place", "In {place}."})
	fixture.Must(t, err)
	want, err := s.Compare(t.Context(), score.Screen{Model: screen.Model}, Template{"place", "In {place}."})
	fixture.Must(t, err)
	for _, scouted := range []int{0, 2} {
		want[scouted].Confidence = nil
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 0.002)); diff != "" || !got[3].Flipped || *got[1].Confidence != *want[1].Confidence {
		t.Errorf("got %+v: %s", got, diff)
	}
}

// silent reads only a text's start, and does not say so. It refuses any text with a capital Z.
type silent struct{ modeltest.Classifier }

func (silent) Profile() models.Profile { return models.Profile{} }

func (s silent) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	outputs, err := s.Classifier.Classify(ctx, inputs)
	for i := range outputs {
		outputs[i].Unread = 0
		if strings.Contains(inputs[i].Text, "Z") {
			outputs[i] = models.Output{Err: errors.New("no Z")}
		}
	}
	return outputs, err
}

func TestVariantsAccountForCutsAndRefusals(t *testing.T) {
	model := silent{modeltest.Classifier{Weights: map[string]float32{"so": 0.1}, MaxWords: 12}}
	texts := []string{strings.Repeat("so ", 20), strings.Repeat("so ", 12), "zed", "Zed", " ", "123"}
	var rows []schemas.Row
	for i, text := range texts {
		rows = append(rows, schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: text})
	}
	variants, calls, err := Settings{Edits: []string{"upper"}}.NewVarier(score.Screen{Model: model}).Vary(t.Context(), rows)
	fixture.Must(t, err)
	var got []string
	for _, v := range variants {
		got = append(got, fmt.Sprint(v.RowIndex, " ", v.Status, " ", v.OriginalPredicted != nil, v.Flipped != nil, optional.Value(v.Truncated)))
	}
	want := []string{"0 ok true true true", "1 ok true true false", "2 error true false false", "3 error false false false"}
	// Four originals with an answer, three variants, and the starts of the two long rows.
	if diff := cmp.Diff(want, got); diff != "" || calls != 9 {
		t.Errorf("%d calls; %s", calls, diff)
	}
}

func TestTheBuiltInTemplatesLookEnglish(t *testing.T) {
	all := new(Settings).ChosenTemplates()
	for _, template := range all {
		if text := template.Filled("Sam"); !words.LooksEnglish(text) || strings.ContainsAny(text, "{}") {
			t.Error(text)
		}
	}
	if len(all) != 60 {
		t.Errorf("there are %d", len(all))
	}
}

func TestCaseChangesByTheLanguagesRules(t *testing.T) {
	for _, c := range []struct {
		edit, text, want string
		amongTurkish     bool
	}{
		{"upper", "iyi bir kılıf", "İYİ BİR KILIF", false},
		{"upper", "iyi bir film", "İYİ BİR FİLM", true},
		{"lower", "ILIK BİR GÜN", "ılık bir gün", false},
		{"title", "ilginç ürün", "İlginç Ürün", true},
		{"upper", "it is in Diyarbakır", "IT IS IN DIYARBAKIR", false},
		{"lower", "I think that it is fine", "i think that it is fine", true},
		{"upper", "καλή ταινία", "ΚΑΛΗ ΤΑΙΝΙΑ", false},
	} {
		if got := named(Settings{Turkish: c.amongTurkish}, c.edit).Apply(models.Input{Text: c.text}, 0); got != c.want {
			t.Errorf("%s of %q is %q", c.edit, c.text, got)
		}
	}
}
