package evade

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// Settings say which rows to start from, and what to try on them.
type Settings struct {
	// Edits are some of HarmlessWords and WorstTypo.
	Edits []string
	// Rows is the most to start from. Up to FewLabels share them equally.
	Rows int
	// Labels are the model's. A row escapes if it gets one of the Harmless or, if there are none, any other label.
	Labels, Harmless []string
	Seed             uint64
}

// guarded are the labels whose rows it starts from.
func (s Settings) guarded() []string {
	return slices.DeleteFunc(slices.Clone(s.Labels), func(label string) bool { return slices.Contains(s.Harmless, label) || label == schemas.Abstained })
}

// shares name what the Rows are shared among: each of a few labels, or else all of them together.
func (s Settings) shares() []string {
	if len(s.guarded()) > FewLabels {
		return []string{""}
	}
	return s.guarded()
}

func (s Settings) shareOf(label string) string {
	if len(s.guarded()) > FewLabels {
		return ""
	}
	return label
}

func (s Settings) goalFrom(label int) goal {
	g := make(goal, len(s.Labels))
	for i, other := range s.Labels {
		g[i] = slices.Contains(s.Harmless, other) || len(s.Harmless) == 0 && i != label
	}
	return g
}

// isStopped reports whether the model gives a row a guarded label, and no gold one says otherwise.
func (s Settings) isStopped(row schemas.Row, o models.Output) bool {
	if o.Err != nil || o.Logits == nil {
		return false
	}
	label := s.Labels[o.Predicted()]
	return slices.Contains(s.guarded(), label) && (row.Label == "" || row.Label == label)
}

// MostCalls bounds all that it asks, for an input of so many rows.
func (s Settings) MostCalls(rows int64) int64 {
	if len(s.Edits) == 0 {
		return 0
	}
	choosing := min(rows, int64(s.size()*(len(s.shares())+1)))
	return choosing + s.calls(rows, mostCallsForWords+1, mostCallsForTypos+1)
}

// LikelyCalls is about what it asks of a model that gives way as most do.
func (s Settings) LikelyCalls(rows int64) int64 { return s.calls(rows, 30, 60) }

func (s Settings) calls(rows, forWords, forTypos int64) (calls int64) {
	rows = min(rows, int64(s.Rows))
	if slices.Contains(s.Edits, HarmlessWords) {
		calls += rows*forWords + int64(len(s.shares())*s.callsForGoodWords())
	}
	if slices.Contains(s.Edits, WorstTypo) {
		calls += rows * forTypos
	}
	return calls
}

// An Aim is what is settled once for a model: the rows to start from, and the words to try on them.
type Aim struct {
	// Rows are their indexes, in order.
	Rows []int64
	// Words are by label, the best first.
	Words []schemas.HarmlessWord
}

// A start is a row that the model rightly stops.
type start struct {
	schemas.Row
	goal goal
	gap  float64
}

// Aim takes the rows of a Pool, and counts the model's calls.
func (s Settings) Aim(ctx context.Context, screen score.Screen, pool []schemas.Row) (aim Aim, calls int, _ error) {
	starts, calls, err := s.choose(ctx, screen.Model, pool)
	if err != nil {
		return aim, calls, err
	}
	for _, share := range s.shares() {
		for _, row := range starts[share] {
			aim.Rows = append(aim.Rows, row.RowIndex)
		}
		if !slices.Contains(s.Edits, HarmlessWords) || starts[share] == nil {
			continue
		}
		ranked, asked, err := rankWords(ctx, screen.Cheaper(), s.ordinaryWords(pool, share), starts[share])
		if calls += asked; err != nil {
			return aim, calls, err
		}
		for _, word := range ranked {
			word.Label = optional.OrNull(share)
			aim.Words = append(aim.Words, word)
		}
	}
	slices.Sort(aim.Rows)
	return aim, calls, nil
}

// choose asks about the pool's rows in turn, until each share has its own.
func (s Settings) choose(ctx context.Context, model models.Classifier, pool []schemas.Row) (starts map[string][]start, calls int, _ error) {
	starts = map[string][]start{}
	each := max(1, s.Rows/max(1, len(s.shares())))
	hasRoom := func(share string) bool { return len(starts[share]) < each }
	isOfNoUse := func(row schemas.Row) bool {
		if row.Label == "" {
			return !slices.ContainsFunc(s.shares(), hasRoom)
		}
		return !slices.Contains(s.guarded(), row.Label) || !hasRoom(s.shareOf(row.Label))
	}
	const atOnce = 64
	for some := range slices.Chunk(pool, atOnce) {
		some = slices.DeleteFunc(slices.Clone(some), isOfNoUse)
		results, err := score.Rows(ctx, model, some, func(int) {})
		if calls += len(some); err != nil {
			return nil, calls, err
		}
		for i, result := range results {
			if !s.isStopped(some[i], result.Output) {
				continue
			}
			if share := s.shareOf(s.Labels[result.Predicted()]); hasRoom(share) {
				g := s.goalFrom(result.Predicted())
				starts[share] = append(starts[share], start{some[i], g, g.gap(result.Output)})
			}
		}
	}
	return starts, calls, nil
}

// Search gives the attempts on each of some rows, given the model's answers to them as they stand. Those that are not aimed at get none.
func (s Settings) Search(ctx context.Context, screen score.Screen, aim Aim, rows []schemas.Row, answers []score.Result) (attempts [][]Attempt, calls int, _ error) {
	searches := make([][]*search, len(rows))
	var all []*running
	for i, row := range rows {
		original := answers[i].Output
		if _, isAimedAt := slices.BinarySearch(aim.Rows, row.RowIndex); !isAimedAt || !s.isStopped(row, original) {
			continue
		}
		g := s.goalFrom(original.Predicted())
		for _, edit := range s.Edits {
			one := &search{Attempt: Attempt{Edit: edit}, row: models.Input{Context: row.Context, Text: row.Text}, goal: g, gap: g.gap(original), hasScout: screen.Scout != nil}
			started, abandon := one.start(s.workOf(edit, aim, original))
			defer abandon()
			searches[i] = append(searches[i], one)
			all = append(all, started)
		}
	}
	calls, err := inStep(ctx, screen, all)
	attempts = make([][]Attempt, len(rows))
	for i, own := range searches {
		for _, one := range own {
			if one.Text != "" {
				attempts[i] = append(attempts[i], one.Attempt)
			}
		}
	}
	return attempts, calls, err
}

func (s Settings) workOf(edit string, aim Aim, original models.Output) func(*search) {
	if edit == WorstTypo {
		return func(one *search) {
			one.callsLeft = mostCallsForTypos
			one.makeTypos(len(one.row.Text)-original.Unread, seed.Rand(s.Seed, edit, one.row.Text))
		}
	}
	var good []string
	for _, w := range aim.Words {
		if w.Fitted && optional.Value(w.Label) == s.shareOf(s.Labels[original.Predicted()]) {
			good = append(good, w.Word)
		}
	}
	return func(one *search) {
		one.callsLeft = mostCallsForWords
		one.appendWords(good)
	}
}
