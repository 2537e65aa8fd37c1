package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

func TestATokenGoesToOneHost(t *testing.T) {
	t.Setenv("DRIVEL_MODEL_TOKEN", "secret")
	s := newShell(t, map[string]string{"t.txt": numbered("The film number %d was a fine story.", 3)})
	ours, theirs := newMock(t, soundReader), newMock(t, soundReader)
	s.exits(0, "rubbish t.txt --max-queries-per-row 10 --output run"+tiny)
	line := "transfer run --output t --model " + ours.url + " --model " + theirs.url
	s.refuses(line, "one token would go to both", "--http-token-host")
	s.refuses(line+" --http-token-host "+ours.url, "no model's URL has")
	if sent := ours.texts.Load() + theirs.texts.Load(); sent > 0 {
		t.Errorf("%d texts were sent first", sent)
	}
	s.run(line + " --http-token-host " + strings.TrimPrefix(ours.url, "http://"))
	if ours.token.Load() != "Bearer secret" || theirs.token.Load() != "" {
		t.Errorf("the hosts got %q and %q", ours.token.Load(), theirs.token.Load())
	}
}

func TestAReportSaysThatItHoldsRowsAndHasNoPathOfItsOwn(t *testing.T) {
	t.Parallel()
	s := withOpinions(t)
	s.write("own.py", "def model(texts):\n    return [{'negative': 0.9, 'positive': 0.1} if 'bad' in t else {'negative': 0.1, 'positive': 0.9} for t in texts]\n")
	s.copyModel("distilbert-mlm", "mlm")
	const holds = "holds rows of"
	s.exits(0, "audit test.csv --train train.csv --skip shortcuts --budget 3000 --mlm mlm --model py:own.py:model --output out"+python(t), holds)
	page := s.read("out/report.html")
	if !strings.Contains(page, holds) || strings.Contains(page, s.folder) || strings.Contains(page, fixture.Model("")) {
		t.Errorf("the page lacks the notice, or names %s", s.folder)
	}
}

func TestASweepSendsNoTokenToTwoHosts(t *testing.T) {
	t.Setenv("DRIVEL_MODEL_TOKEN", "secret")
	t.Setenv("DRIVEL_JUDGE_TOKEN", "secret")
	s := newShell(t, map[string]string{"t.txt": "A fine story.\n"})
	first, second := newMock(t, soundReader).url, newMock(t, soundReader).url
	for _, grid := range []string{
		"models: {a: %q, b: %q}",
		"flags: {command: sensitivity, judge: [%q, %q]}\nmodels: {a: models/bert}",
	} {
		s.write("s.yaml", "datasets: {d: t.txt}\n"+fmt.Sprintf(grid, first, second))
		s.refuses("sweep s.yaml --output out", "one token would go to")
	}
}
