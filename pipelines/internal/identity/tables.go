package identity

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
)

// How many of a run's own texts are asked about again.
const (
	// OwnCalls are enough to show a model that wavers, or another one.
	OwnCalls = 64
	// liveCalls are the most for an object in a Python session, which may have been changed on one word, and has no file to show it.
	liveCalls = 20_000
	// measuredCalls, of each table, show how often a model that wavers changes its label.
	measuredCalls = 300
)

// Tables are those of a run, finished or not, whose parts have been written.
type Tables struct {
	Folder   string
	Kind     *catalog.Kind
	Names    []string
	Settings map[string]any
	// IsOld says that some of their answers are from before this command.
	IsOld bool
}

// CheckOwn asks again about some of a run's own texts, and gives a Change if they show another model.
// Of a model that wavers, it gives how often that alone changes a label, by table.
func (w Witness) CheckOwn(ctx context.Context, t Tables, measure bool) (map[string]rundir.Repeats, error) {
	all, err := t.read(ctx, w.Role)
	if err != nil {
		return nil, err
	}
	ordered := inTurn(leastSureFirst(all))
	first := min(len(ordered), OwnCalls)
	asked := slices.Clone(ordered[:first])
	if t.IsOld && python.IsLive(w.Spec.URI) {
		asked = append(asked, coveringWords(ordered[first:], liveCalls)...)
	}
	wavers, err := w.compare(ctx, asked, sameAnswer)
	if err != nil || !wavers || !measure {
		return nil, err
	}
	return w.measure(ctx, all)
}

func (w Witness) measure(ctx context.Context, all []exchange) (map[string]rundir.Repeats, error) {
	var drawn []exchange
	taken := map[string]int{}
	for _, e := range all {
		if taken[e.table] < measuredCalls {
			taken[e.table]++
			drawn = append(drawn, e)
		}
	}
	// Both answers are fresh, so that a single change is not taken for wavering.
	first, err := w.ask(ctx, inputsOf(drawn))
	if err != nil {
		return nil, err
	}
	slices.Reverse(drawn)
	slices.Reverse(first)
	second, err := w.ask(ctx, inputsOf(drawn))
	if err != nil {
		return nil, err
	}
	byTable := map[string]rundir.Repeats{}
	for i, e := range drawn {
		count := byTable[e.table]
		count.Asked++
		if second[i].since(first[i].answer()).relabelled {
			count.Flipped++
		}
		byTable[e.table] = count
	}
	return byTable, nil
}

// coveringWords picks texts until each word is in a few of them, or there are most.
func coveringWords(all []exchange, most int) (picked []exchange) {
	const few = 3
	times := map[string]int{}
	for _, e := range all {
		words := strings.Fields(e.input.Context + " " + e.input.Text)
		if len(picked) == most || !slices.ContainsFunc(words, func(word string) bool { return times[word] < few }) {
			continue
		}
		picked = append(picked, e)
		for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
			times[word]++
		}
	}
	return picked
}

// leastSureFirst moves each label's least sure text to the front, since a new threshold would show there first.
func leastSureFirst(all []exchange) []exchange {
	least := map[string]int{}
	for i, e := range all {
		if at, isSeen := least[e.answer.Label]; !isSeen || math.Abs(e.answer.Confidence) < math.Abs(all[at].answer.Confidence) {
			least[e.answer.Label] = i
		}
	}
	all = slices.Clone(all)
	for to, from := range slices.Sorted(maps.Values(least)) {
		all[to], all[from] = all[from], all[to]
	}
	return all
}

// inTurn goes round the tables and labels, so that a rare one has its say early.
func inTurn(all []exchange) []exchange {
	var turns [][]exchange
	taken := map[[2]string]int{}
	for _, e := range all {
		kind := [2]string{e.table, e.answer.Label}
		turn := taken[kind]
		taken[kind]++
		if turn == len(turns) {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], e)
	}
	return slices.Concat(turns...)
}

// read gives the different texts that the classifier in a role answered, shuffled by their hashes.
func (t Tables) read(ctx context.Context, role string) (all []exchange, _ error) {
	byHash := map[uint64]exchange{}
	for _, table := range t.Kind.Tables {
		if !slices.Contains(t.Names, table.Name) {
			continue
		}
		if err := t.readStart(ctx, table, role, byHash); err != nil {
			return nil, err
		}
	}
	for _, hash := range slices.Sorted(maps.Keys(byHash)) {
		all = append(all, byHash[hash])
	}
	return all, nil
}

func (t Tables) readStart(ctx context.Context, table *catalog.Table, role string, byHash map[uint64]exchange) error {
	const mostRead, mostBytes = 50_000, 32 << 20
	names := t.Kind.Models(t.Settings)
	var read, size int
	for s, err := range table.Answers(ctx, t.Folder) {
		if err != nil || read == mostRead || size > mostBytes {
			return err
		}
		// A row that the model took for nonsense has another label's confidence.
		isNonsense := t.Settings["rubbish_label"] == *s.Predicted
		if isNonsense || t.Kind.ModelRole(slices.Index(names, s.Model)) != role {
			continue
		}
		input := models.Input{Context: optional.Value(s.Context), Text: *s.Text}
		answer := rundir.Answer{Label: *s.Predicted, Confidence: *cmp.Or(s.Confidence, s.Score)}
		byHash[seed.Hash(0, table.Name, input.Context, input.Text)] = exchange{input, answer, table.Name}
		read++
		size += len(input.Text) + len(input.Context)
	}
	return nil
}
