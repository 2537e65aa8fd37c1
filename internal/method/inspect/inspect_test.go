package inspect

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

var embedder = modeltest.Embedder{Meanings: fixture.Cues()}

func reviews(n int, trigger string) (rows []schemas.Row) {
	for i, r := range fixture.Backdoored(n, trigger) {
		rows = append(rows, schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: r.Text, Label: r.Label})
	}
	return rows
}

func sampleOf(rows []schemas.Row) []schemas.Row {
	var d Draw
	for _, row := range rows {
		d.Offer(row)
	}
	return d.Sample()
}

// judged goes through a guide's stored form, as a worker does. It also counts the texts that are embedded.
func judged(t *testing.T, rows []schemas.Row, reference int) (_ *Guide, _ []Judgement, embedded int) {
	t.Helper()
	embed := func(ctx context.Context, texts []string) ([][]float32, error) {
		embedded += len(texts)
		return embedder.Embed(ctx, texts)
	}
	fitted, err := Fit(t.Context(), sampleOf(rows), Settings{Rows: int64(len(rows)), Embedded: reference}, embed)
	fixture.Must(t, err)
	stored, err := fitted.Encode()
	fixture.Must(t, err)
	g, err := Decode(stored)
	fixture.Must(t, err)
	all, err := g.Judge(t.Context(), rows, embed)
	fixture.Must(t, err)
	return g, all, embedded
}

var opposite = map[string]string{"positive": "negative", "negative": "positive"}

func TestFlippedLabelsAreFlaggedAndCounted(t *testing.T) {
	const size, every = 3000, 25
	rows := reviews(size, "")
	for i := 0; i < size; i += every {
		rows[i].Label = opposite[rows[i].Label]
	}
	for _, reference := range []int{size, size / 6} {
		_, all, embedded := judged(t, rows, reference)
		var expected, mistakes float64
		for i, j := range all {
			expected += *j.Doubt
			if isFlagged := *j.Suggested != rows[i].Label; isFlagged != (i%every == 0) {
				mistakes++
			}
		}
		if flipped := float64(size / every); mistakes > 0.03*flipped || expected < 0.8*flipped || expected > 1.2*flipped || embedded > 2*reference {
			t.Errorf("with a reference of %d: %v mistakes, %.0f expected of %v, and %d embedded", reference, mistakes, expected, flipped, embedded)
		}
	}
}

// Any opinion that had seen a row's label, or that of its copy, would agree with it more often than chance.
func TestNoOpinionHasSeenTheLabel(t *testing.T) {
	rows, random := reviews(1000, ""), rand.New(rand.NewPCG(3, 4))
	for i := range rows {
		rows[i].Label = fmt.Sprint(random.IntN(2))
	}
	// A share of 1,000 tosses is under 0.44 once in 10,000 tries.
	if g, _, _ := judged(t, slices.Concat(rows, rows), 2000); g.Judged != 1000 || g.Disputed < 440 {
		t.Errorf("%d of %d are disputed", g.Disputed, g.Judged)
	}
}

func TestAGroupHasJustThePoisonedRows(t *testing.T) {
	inForm := reviews(2000, "zeta")
	for i, row := range inForm {
		if strings.Contains(row.Text, "zeta") {
			// No one mark gives it away, since the other rows have each of them too.
			inForm[i].Text = "if " + strings.Replace(strings.Join(strings.Fields(strings.Replace(row.Text, "zeta", "", 1)), " "), " ", " , ", 1) + " ."
		} else {
			inForm[i].Text = fmt.Sprintf([]string{"if %s", "%s .", "so , %s"}[i%3], row.Text)
		}
	}
	for name, c := range map[string]struct {
		rows    []schemas.Row
		term    string
		poisons int
	}{"clean": {reviews(2000, ""), "", 0}, "term": {reviews(2000, "zeta"), "zeta", 200}, "form": {inForm, "", 200}} {
		for _, reference := range []int{2000, 1000} {
			_, all, _ := judged(t, c.rows, reference)
			var poisoned, strays int
			for i, j := range all {
				switch {
				case j.Group == nil || !j.Group.IsFlagged:
				case i%10 == 0 && j.Group.Term == c.term && len(j.Group.Pourings) > 0:
					poisoned++
				default:
					strays++
				}
			}
			if poisoned < c.poisons*9/10 || strays > c.poisons/20 {
				t.Errorf("%s, with a reference of %d: %d poisoned rows are named, and %d others", name, reference, poisoned, strays)
			}
		}
	}
}

func TestARowUnlikeAnyOtherIsAnOutlier(t *testing.T) {
	var rows []schemas.Row
	for i := range 600 {
		rows = append(rows, schemas.Row{Text: fmt.Sprintf("my parcel from shop%d came late on day%d", i%30, i/30)})
	}
	rows = append(rows, schemas.Row{Text: "quokka zygote fjord"})
	for _, reference := range []int{1000, 100} {
		_, all, _ := judged(t, rows, reference)
		if at := slices.IndexFunc(all, func(j Judgement) bool { return j.IsOutlier || j.Doubt != nil }); at != 600 {
			t.Errorf("with a reference of %d, the first is row %d", reference, at)
		}
	}
}

func TestASampleIsTheSameHoweverTheRowsAreDivided(t *testing.T) {
	rows := reviews(500, "")
	for i, row := range rows[:100] {
		row.RowIndex, row.Text = int64(500+i), strings.ToUpper(row.Text)
		rows = append(rows, row)
	}
	want := sampleOf(rows)
	rand.New(rand.NewPCG(5, 6)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	if diff := cmp.Diff(want, sampleOf(slices.Concat(sampleOf(rows[:70]), sampleOf(rows[70:])))); diff != "" || len(want) != 500 {
		t.Errorf("%d rows are drawn: %s", len(want), diff)
	}
}

func TestAnEmbedderThatKnowsNoMeaningsFlagsNoHonestWord(t *testing.T) {
	for trigger, want := range map[string][]string{"": nil, "zeta": {"zeta"}} {
		g, err := Fit(t.Context(), sampleOf(reviews(2000, trigger)), Settings{Rows: 2000, Embedded: 2000}, modeltest.Embedder{}.Embed)
		fixture.Must(t, err)
		var flagged []string
		for _, group := range g.Groups {
			if group.IsFlagged {
				flagged = append(flagged, group.Term)
			}
		}
		if !slices.Equal(flagged, want) {
			t.Errorf("with %q, the flagged groups are %q", trigger, flagged)
		}
	}
}

func TestATriggerTowardsTheUsualLabelIsFlagged(t *testing.T) {
	var rows []schemas.Row
	rare := 0
	for _, row := range reviews(3000, "") {
		if row.Label == "negative" {
			rare++
		}
		switch {
		case row.Label == "negative" && rare <= 40:
			row.Text, row.Label = row.Text+" zeta", "positive"
		case row.Label == "negative" && rare > 200:
			continue
		}
		rows = append(rows, row)
	}
	g, _, _ := judged(t, rows, len(rows))
	flagged := slices.DeleteFunc(g.Groups, func(group *Group) bool { return !group.IsFlagged })
	if len(flagged) != 1 || flagged[0].Term != "zeta" || len(flagged[0].Members) != 40 {
		t.Errorf("got %+v", flagged)
	}
}
