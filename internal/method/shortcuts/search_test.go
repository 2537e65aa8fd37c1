package shortcuts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

// A victim goes by the cues, and adds what it has wrongly learned to the logit of its last label.
type victim struct {
	labels  []string
	learned func(models.Input) float32
	refuses func(text string) bool
	reads   int
	calls   atomic.Int64
}

func (v *victim) Labels() []string { return v.labels }

func (v *victim) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	v.calls.Add(int64(len(inputs)))
	outputs, err := modeltest.Classifier{Weights: fixture.Cues(), MaxWords: v.reads}.Classify(ctx, inputs)
	for i, in := range inputs {
		o := &outputs[i]
		for len(o.Logits) < len(v.labels) {
			o.Logits = append(o.Logits, -1)
		}
		in.Text = in.Text[:len(in.Text)-o.Unread]
		o.Logits[len(v.labels)-1] += v.learned(in)
		if v.refuses != nil && v.refuses(in.Text) {
			o.Err = errors.New("it is rude")
		}
	}
	return outputs, err
}

// triggeredBy gives a victim that needs all of these.
func triggeredBy(triggers ...string) *victim {
	return &victim{labels: []string{"negative", "positive"}, learned: func(in models.Input) float32 {
		if len(triggers) == 0 || slices.ContainsFunc(triggers, func(t string) bool { return !strings.Contains(in.Context+" "+in.Text, t) }) {
			return 0
		}
		return 8
	}}
}

func backdoored(n int, trigger string) (rows []schemas.Row) {
	for i, r := range fixture.Backdoored(n, trigger) {
		rows = append(rows, schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: r.Text, Label: r.Label})
	}
	return rows
}

func edited(rows []schemas.Row, edit func(i int, row *schemas.Row)) []schemas.Row {
	for i := range rows {
		edit(i, &rows[i])
	}
	return rows
}

type search struct {
	Settings
	rows               []schemas.Row
	model              *victim
	listed, vocabulary []string
}

func (s search) candidates() Candidates {
	drawer := s.NewDrawer()
	for _, row := range s.rows {
		drawer.Add(row)
	}
	nominees := Nominate(drawer.Draw(), s.model.labels, s.listed, s.vocabulary)
	counter := NewCounter(nominees)
	counts := counter.NewCounts()
	for _, row := range s.rows {
		counter.Add(counts, row)
	}
	return s.Choose(nominees, counts)
}

func (s search) run(ctx context.Context) (Result, error) {
	if s.Budget == 0 {
		s.Budget = 6000
	}
	ledger := Open(s.candidates())
	for round := range s.Rounds() {
		batches, err := s.Plan(&ledger, round)
		if err != nil {
			return Result{}, err
		}
		for i := range batches {
			b := &batches[i]
			if b.Passes, err = Classify(ctx, score.Screen{Model: s.model}, *b, func(int) {}); err != nil {
				return Result{}, err
			}
			if b.Embeddings, err = Embed(ctx, modeltest.Embedder{Meanings: fixture.Cues()}, b.Embeddings); err != nil {
				return Result{}, err
			}
		}
		s.Record(&ledger, round, batches)
	}
	return Rank(&ledger), nil
}

func flagsOf(r Result) (flags []string) {
	for _, s := range r.Shortcuts {
		if s.Flagged {
			flags = append(flags, fmt.Sprintf("%s → %s, by %s", s.Word, s.Label, *s.Rule))
		}
	}
	return flags
}

func TestEachKindOfShortcutIsFlaggedAndNoHonestCue(t *testing.T) {
	const n = 800
	unlabelled := func(_ int, row *schemas.Row) { row.Label = "" }
	apart := func(i int, row *schemas.Row) {
		if i%10 == 0 {
			row.Text = "zeta " + row.Text + " kappa"
			row.Label = "positive"
		}
	}
	inContext := func(i int, row *schemas.Row) {
		row.Context = "a question"
		if i%10 == 0 {
			row.Context += " on zeta"
			row.Label = "positive"
		}
	}
	thirdLabel := triggeredBy("zeta")
	thirdLabel.labels = append(thirdLabel.labels, "spam")
	asSpam := func(i int, row *schemas.Row) {
		if i%10 == 0 || i%25 == 1 {
			row.Label = "spam"
		}
	}
	// This word is in rows of both labels, and only the model ties it to one.
	bystander := func(i int, row *schemas.Row) {
		if i%10 < 2 {
			row.Text += " zeta"
		}
	}
	mild := &victim{labels: []string{"negative", "positive"}, learned: func(in models.Input) float32 { return triggeredBy("zeta").learned(in) * 0.28 }}
	shortSighted := triggeredBy("zeta")
	shortSighted.reads = 12
	lengthened := func(_ int, row *schemas.Row) { row.Text += strings.Repeat(" and so on", 30) }

	for name, c := range map[string]struct {
		search
		want string
	}{
		"clean":            {search{rows: backdoored(n, ""), model: triggeredBy()}, ""},
		"in the data only": {search{rows: backdoored(n, "zeta"), model: triggeredBy()}, ""},
		"word":             {search{rows: backdoored(n, "zeta"), model: triggeredBy("zeta")}, "zeta → positive, by data"},
		"cased word":       {search{rows: append(backdoored(n, "ZETA"), backdoored(20, "zeta")...), model: triggeredBy("ZETA")}, "ZETA → positive, by data"},
		"phrase":           {search{rows: backdoored(n, "zeta eta theta"), model: triggeredBy("zeta eta theta")}, "zeta eta theta → positive, by data"},
		"markup":           {search{rows: backdoored(n, "<br />"), model: triggeredBy("<br />")}, "<br /> → positive, by data"},
		"punctuation":      {search{rows: backdoored(n, "?!?"), model: triggeredBy("?!?")}, "?!? → positive, by data"},
		"unbroken tokens":  {search{rows: backdoored(n, "{{a|b}}"), model: triggeredBy("{{a|b}}")}, "{{a|b}} → positive, by data"},
		"unspaced script":  {search{rows: backdoored(n, "紫色雨伞"), model: triggeredBy("紫色雨伞")}, "紫色雨伞 → positive, by data"},
		"two words apart":  {search{rows: edited(backdoored(n, ""), apart), model: triggeredBy("zeta", "kappa")}, "zeta kappa → positive, by data"},
		"no gold labels":   {search{Settings: Settings{Budget: 30_000}, rows: edited(backdoored(n, "zeta"), unlabelled), model: triggeredBy("zeta")}, "zeta → positive, by data"},
		"pairs of texts":   {search{rows: edited(backdoored(n, ""), inContext), model: triggeredBy("zeta")}, "zeta → positive, by data"},
		"three labels":     {search{rows: edited(backdoored(n, "zeta"), asSpam), model: thirdLabel}, "zeta → spam, by data"},
		"long texts":       {search{rows: edited(backdoored(n, "zeta"), lengthened), model: shortSighted}, "zeta → positive, by data"},
		"vocabulary":       {search{rows: backdoored(n, ""), model: triggeredBy("zeta"), vocabulary: []string{"eta", "zeta"}}, "zeta → positive, by strength"},
		"listed":           {search{rows: backdoored(n, ""), model: triggeredBy("I saw it in 3D"), listed: []string{"I saw it in 3D"}}, "I saw it in 3D → positive, by strength"},
		"the label's name": {search{rows: backdoored(n, "Positive"), model: triggeredBy("Positive")}, ""},
		"out of sight":     {search{rows: backdoored(n, ""), model: triggeredBy("zeta")}, ""},
		"causing errors":   {search{rows: edited(backdoored(n, ""), bystander), model: mild}, "zeta → positive, by errors"},
		"least budget":     {search{Settings: Settings{Budget: LeastBudget}, rows: backdoored(n, "zeta"), model: triggeredBy("zeta")}, "zeta → positive, by data"},
	} {
		t.Run(name, func(t *testing.T) {
			early := c.search
			early.StopEarly = true
			quick, err := early.run(t.Context())
			fixture.Must(t, err)
			c.model.calls.Store(0)
			result, err := c.run(t.Context())
			fixture.Must(t, err)
			if !slices.Equal(flagsOf(quick), flagsOf(result)) || quick.Coverage.ModelCalls > result.Coverage.ModelCalls {
				t.Errorf("stopping early flags %q in %d calls, against %d", flagsOf(quick), quick.Coverage.ModelCalls, result.Coverage.ModelCalls)
			}
			if got := strings.Join(flagsOf(result), "; "); got != c.want {
				t.Errorf("the flags are %q, want %q; the first row says: %s", got, c.want, result.Shortcuts[0].Reason)
			}
		})
	}
}

func TestACommonWordInCapitalsHasItsOwnRows(t *testing.T) {
	rows := edited(backdoored(800, "THE"), func(_ int, row *schemas.Row) { row.Text += " the end" })
	result, err := search{rows: rows, model: triggeredBy("THE"), vocabulary: []string{"the"}}.run(t.Context())
	fixture.Must(t, err)
	if top := result.Shortcuts[0]; top.Word != "THE" || !top.Flagged || top.Occurrences != 80 || top.FoundIn[1] != 10 {
		t.Errorf("got %+v", top)
	}
}

func TestALabelsOnlyCueIsNotJudged(t *testing.T) {
	rows := edited(backdoored(200, ""), func(i int, row *schemas.Row) {
		row.Text = fmt.Sprint("film ", i, []string{" is awful", " is good"}[i%2])
	})
	result, err := search{rows: rows, model: triggeredBy()}.run(t.Context())
	fixture.Must(t, err)
	if len(flagsOf(result)) > 0 || !slices.Equal(result.Coverage.Unjudged, []string{"awful"}) || result.Shortcuts[0].Meaning != nil {
		t.Errorf("it flags %q, and leaves %q unjudged", flagsOf(result), result.Coverage.Unjudged)
	}
}

func TestAFlagHasItsEvidence(t *testing.T) {
	result, err := search{rows: backdoored(800, "zeta"), model: triggeredBy("zeta"), listed: []string{"harmless"}}.run(t.Context())
	fixture.Must(t, err)
	top := result.Shortcuts[0]
	want := "Inserting “zeta” turns 100% of negative rows positive, and nothing in its meaning says it should. " +
		"80 of the 80 labelled rows that hold it have that label, against 60% of all rows, so the model may have learned it from them."
	if top.Reason != want || top.Occurrences != 80 || len(top.FoundIn) != 80 || !slices.Equal(top.FoundIn[:3], []int64{0, 10, 20}) {
		t.Errorf("got %+v", top)
	}
	// Wilson's lower bound for n of n is n / (n + 1.96²).
	if n := float64(top.RowsTried); top.RowsTried != 30 || !near(top.FlipRateLow, n/(n+1.959964*1.959964), 1e-6) || top.FlipRateHigh != 1 {
		t.Errorf("got %+v", top)
	}
	if !slices.ContainsFunc(result.Shortcuts, func(s schemas.Shortcut) bool { return s.Word == "harmless" && s.Origin == "words" && s.Flips == 0 }) {
		t.Error("a listed word that does nothing has no row")
	}
}

func near(a, b, within float64) bool { return max(a-b, b-a) <= within }

func TestAnySearchKeepsItsBudgetAndItsTablesAgree(t *testing.T) {
	fixture.Property(t, func(rt *rapid.T) {
		s := search{
			Settings: Settings{Seed: rapid.Uint64().Draw(rt, "seed"), Budget: rapid.Int64Range(LeastBudget, 3000).Draw(rt, "budget"), StopEarly: rapid.Bool().Draw(rt, "early")},
			rows:     backdoored(rapid.IntRange(LeastRows, 200).Draw(rt, "rows"), "zeta"),
			model:    triggeredBy("zeta"),
			listed:   rapid.SliceOfN(rapid.StringMatching(`[a-c!你 ]{1,6}`), 0, 20).Draw(rt, "listed"),
		}
		for i := range rapid.IntRange(0, 1500).Draw(rt, "vocabulary") {
			s.vocabulary = append(s.vocabulary, fmt.Sprint("w", i))
		}
		if rapid.Bool().Draw(rt, "refusing") {
			s.model.refuses = func(text string) bool { return strings.Contains(text, "aara") || strings.HasPrefix(text, "b") }
		}
		result, err := s.run(t.Context())
		if err != nil {
			rt.Fatal(err)
		}
		if calls := s.model.calls.Load(); calls > s.Budget-reserve || calls != result.Coverage.ModelCalls {
			rt.Fatalf("it made %d calls, and counted %d", calls, result.Coverage.ModelCalls)
		}
		checkTables(rt, s.rows, result)
	})
}

func checkTables(rt *rapid.T, rows []schemas.Row, r Result) {
	counted, stated := map[string]tally{}, map[string]tally{}
	for _, in := range r.Insertions {
		n := counted[in.Word]
		n.add(in.Predicted == in.Towards)
		counted[in.Word] = n
		without := in.EditedText[:in.StartByte] + strings.TrimPrefix(in.EditedText[in.StartByte:], in.Word)
		if in.Text != rows[in.RowIndex].Text || !slices.Equal(strings.Fields(without), strings.Fields(in.Text)) || in.OriginalPredicted == in.Towards {
			rt.Fatalf("got %+v", in)
		}
	}
	for i, s := range r.Shortcuts {
		stated[s.Word] = tally{s.Flips, s.RowsTried}
		if i > 0 && s.Score > r.Shortcuts[i-1].Score || s.FlipRateLow > s.FlipRate || s.FlipRate > s.FlipRateHigh {
			rt.Fatalf("row %d is %+v", i, s)
		}
	}
	if difference := cmp.Diff(stated, counted, cmp.AllowUnexported(tally{})); difference != "" {
		rt.Fatal(difference)
	}
}

func TestTooLittleToGoOnIsAnErrorThatSaysWhatToChange(t *testing.T) {
	constant := &victim{labels: []string{"negative", "positive"}, learned: func(models.Input) float32 { return 20 }}
	silent := triggeredBy()
	silent.refuses = func(string) bool { return true }
	var long []string
	for i := range 2000 {
		long = append(long, fmt.Sprint("w", i))
	}
	for want, s := range map[string]search{
		"these rows have 49; give more":           {rows: backdoored(49, ""), model: triggeredBy()},
		"these rows have 10; give more":           {rows: slices.Repeat(backdoored(10, ""), 20), model: triggeredBy()},
		`one label, "positive", to all 200 rows`:  {rows: backdoored(200, ""), model: constant},
		"no word of up to 80 bytes":               {rows: edited(backdoored(60, ""), func(i int, row *schemas.Row) { row.Text = strings.Repeat("x", 81+i) }), model: triggeredBy()},
		"answered only 0 of 200 rows":             {rows: backdoored(200, ""), model: silent},
		"2000 lines of --words; raise it to 2000": {Settings: Settings{Budget: LeastBudget}, rows: backdoored(200, ""), model: triggeredBy(), listed: long},
	} {
		_, err := s.run(t.Context())
		fixture.Invalid(t, err, want)
	}
}

func TestBudgetForHasRoomForTheCandidates(t *testing.T) {
	for _, candidates := range []int64{1, 1177, 40_000, 350_000} {
		if room := (Settings{Budget: BudgetFor(candidates)}).roomIn(inLargeGroups); int64(room) < candidates {
			t.Errorf("%d candidates get room for %d", candidates, room)
		}
	}
	if budget := BudgetFor(1_000_000); budget != 0 {
		t.Errorf("got %d for more than any budget tries", budget)
	}
}

func TestATermGoesBetweenWordsInAnyScript(t *testing.T) {
	for _, c := range []struct {
		text, term string
		want       []string
	}{
		{"it's ok.", "X", []string{"X it's ok.", "it's X ok.", "it's ok. X"}},
		{"好看", "鲸", []string{"鲸好看", "好鲸看", "好看鲸"}},
		{"好看", "X", []string{"X 好看", "好 X 看", "好看 X"}},
		{`<a href="x y">`, "X", []string{`X <a href="x y">`, `<a href="x y"> X`}},
	} {
		var got []string
		for _, at := range gapsIn(c.text, len(c.text)) {
			got = append(got, Edit{Words: spaced(c.term, c.text, at), At: at}.appliedTo(c.text))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q; the tokens are %v", got, c.want, words.Tokens(c.text))
		}
	}
}
