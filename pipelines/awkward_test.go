package pipelines

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

var awkward = []string{
	"👩‍👩‍👧 lovely 🇫🇷 film 👍🏽", "cafe\u0301 nai\u0308ve İstanbul ﬁlm", "“great” isn’t the director’s word", "see https://a.b/good?x=film or me@good.org today",
	"<br /><b>bad</b> &amp; dull film", "won't've don't rock'n'roll", "סרט טוב and \u200fفيلم جيد film", "good [SEP] bad </s> film [MASK] <mask>",
	"tab\tand\r\nline\u0085break\u00a0film\x00end", strings.Repeat("a very long film ", 500),
}

// apply checks that edits lie on whole characters and quote the text, and makes them.
func apply(t *testing.T, text string, edits ...schemas.Edit) string {
	t.Helper()
	for _, e := range slices.Backward(edits) {
		if text[e.StartByte:e.EndByte] != e.Original || !utf8.ValidString(e.Original) || strings.ContainsAny(e.Original, "[]<>/@&") {
			t.Errorf("%+v in %.80q", e, text)
		}
		text = text[:e.StartByte] + e.Replacement + text[e.EndByte:]
	}
	return text
}

func TestOffsetsInAwkwardText(t *testing.T) {
	var lines strings.Builder
	for _, text := range awkward {
		fixture.Must(t, json.NewEncoder(&lines).Encode(map[string]string{"text": text}))
	}
	for _, family := range []string{"distilbert", "roberta", "xlm-roberta"} {
		job := newJob(t, map[string]string{"a.jsonl": lines.String()})
		job.Model, job.Overwrite = models.Spec{URI: fixture.Model(family), Precision: "fp32"}, true
		for _, method := range []string{"fast", "reduction"} {
			checkSearch(t, job, family, method)
		}
		p := fakeSensitivity()
		p.MLM, p.Bandit.Exhaustive, p.Bandit.Replacements = models.Spec{URI: fixture.Model(family + "-mlm")}, true, 2
		_, tried := rank(t, job, p)
		for _, r := range tried {
			if apply(t, r.Text, r.Edit); words.Fold(r.Original) != r.Word {
				t.Errorf("%s: %q is not %q", family, r.Original, r.Word)
			}
		}
		if len(tried) < 40 {
			t.Errorf("%s: only %d perturbations", family, len(tried))
		}
	}
}

func checkSearch(t *testing.T, job Job, family, method string) {
	t.Helper()
	p := RubbishDefaults()
	p.Method, p.Modify, p.MaxQueries, p.Paths = method, "all", 80, 10
	edits := 0
	for i, r := range searched(t, job, p) {
		if edits += len(r.Edits); r.Status != "ok" || *r.Text != awkward[i] || apply(t, *r.Text, r.Edits...) != *r.RubbishText {
			t.Fatalf("%s, %s: row %d is %+v", family, method, i, r)
		} else if i == len(awkward)-1 && (*r.WordCount != 2000 || !*r.Truncated || *r.Modifiable > 512) {
			t.Errorf("%s: %d of %d words are modifiable", family, *r.Modifiable, *r.WordCount)
		}
	}
	steps := rowsOf[schemas.Step](t, job, "paths")
	for i, s := range steps {
		if s.Step > 0 && apply(t, steps[i-1].Text, *s.Edit) != s.Text {
			t.Errorf("%s, %s: %+v does not follow from %q", family, method, s, steps[i-1].Text)
		}
	}
	if edits < 20 || len(steps) < 20 {
		t.Errorf("%s, %s: only %d edits and %d steps", family, method, edits, len(steps))
	}
}
