package words

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

func joined(t *testing.T, text string, found []Word) string {
	t.Helper()
	var texts []string
	for _, w := range found {
		if texts = append(texts, w.Text); text[w.Start:w.End] != w.Text {
			t.Errorf("%q is not at %d:%d of %q", w.Text, w.Start, w.End, text)
		}
	}
	return strings.Join(texts, " ")
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"“Don’t” — it's well-made, 3.5 stars 😀!":                           "Don’t it's well made 3.5 stars",
		"see https://example.org/a?b=c or www.example.org, @me a@b.org ok": "see or ok",
		`one<br />two <a href="x y">three</a> &amp; a < b and c > d`:       "one two three a b and c d",
		"cafe\u0301 中文 مرحبا":                                              "cafe\u0301 中 文 مرحبا",
	} {
		if got := joined(t, text, Split(text)); got != want {
			t.Errorf("Split(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestContent(t *testing.T) {
	for text, want := range map[string]string{
		"The people are standing still on the curb.":     "people standing still curb", // the paper's Figure 1
		"it 's not that he does n't have two good dogs":  "good dogs",
		"She’s sure they wouldn’t enjoy the film's end.": "sure enjoy film's end",
		"of the and": "",
	} {
		if got := joined(t, text, Content(text, Split(text))); got != want {
			t.Errorf("Content(%q) = %q, want %q", text, got, want)
		}
	}
}

// The treebank's tags, less the same stop words, say which words Content should pick.
func TestContentAgreesWithTheTreebank(t *testing.T) {
	data, err := os.ReadFile(fixture.Data(t, "ud-ewt/en_ewt-ud-test.conllu"))
	fixture.Must(t, err)
	for name, change := range map[string]func(string) string{"cased": strings.Clone, "lower-cased": strings.ToLower} {
		agreed, total := 0, 0
		for sentence := range strings.SplitSeq(string(data), "\n\n") {
			text, gold := "", map[int]bool{}
			for line := range strings.Lines(sentence) {
				if f := strings.Split(line, "\t"); len(f) > 4 && !strings.ContainsAny(f[0], "-.") {
					gold[len(text)] = slices.Contains(contentTags, (f[4] + " ")[:2]) && !IsStop(Fold(f[1]))
					text += change(f[1]) + " "
				}
			}
			all := Split(text)
			content := Content(text, all)
			for _, w := range all {
				if want, isToken := gold[w.Start]; isToken {
					if total++; want == slices.Contains(content, w) {
						agreed++
					}
				}
			}
		}
		share := float64(agreed) / float64(total)
		if t.Logf("%s: %.4f of %d words", name, share, total); !(share > 0.98) {
			t.Errorf("%s: too little agreement", name)
		}
	}
}

func TestTermsMatchComposedOrNot(t *testing.T) {
	terms, text := Terms{}, "Jose\u0301 Luis, JOSÉ\nLUIS’s, Jose Luis"
	terms.Add("José Luis")
	var got []string
	terms.Find(text, func(_ string, start, end int) { got = append(got, text[start:end]) })
	if want := []string{"Jose\u0301 Luis", "JOSÉ\nLUIS"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAMarkBetweenLettersIsAnApostrophe(t *testing.T) {
	for _, mark := range []string{"'", "’", "`", "´", "‘", "′"} {
		text := strings.ReplaceAll("I don't like the 'café' and it isn't warm", "'", mark)
		all := Split(text)
		if content := joined(t, text, Content(text, all)); len(all) != 9 || content != "like café warm" || Fold(all[1].Text) != "don't" {
			t.Errorf("with %s, the words are %q and the content %q", mark, joined(t, text, all), content)
		}
	}
}

func TestTokensKeepMarkupWholeAndJoinPunctuation(t *testing.T) {
	for text, want := range map[string]string{
		"It's fine?!  <br />Really…":    "It's|fine|?!|<br />|Really|…",
		"[[ref]] &amp; www.a.org/b :-)": "[[|ref|]]|&amp;|www.a.org/b|:-)",
		"很好。👍":                          "很|好|。👍",
		" \t":                           "",
	} {
		var got []string
		for _, token := range Tokens(text) {
			got = append(got, text[token.Start:token.End])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q has the tokens %q, want %s", text, got, want)
		}
	}
}
