package align

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
)

// OrderColumns checks a model whose scores have no names, and so may be in another order than its labels.
// If the model's own decisions show another order, that is set in Model. If only the gold labels do, it is an error.
func (a *Aligner) OrderColumns(ctx context.Context) error {
	model, err := models.OpenClassifier(ctx, a.Model)
	if err != nil || !models.ProfileOf(model).UncheckedColumns || a.Model.Options[models.OptionColumns] != "" {
		return err
	}
	model = models.BackEnd(model)
	names := model.Labels()
	// Gold labels that go by index say nothing of the names.
	rows, renames := a.Rows, map[string]string(nil)
	if a.Data != nil {
		data := *a.Data
		data.Labels = labels.Scheme{}
		rows, renames = a.firstRows(ctx, &data), data.Options.LabelMap
	}
	answers, err := a.ask(ctx, model, rows, max(200, 4*len(names)))
	switch {
	case err != nil, len(answers) == 0:
		return err
	case answers[0].Chosen == nil:
		return checkByGold(answers, names, renames)
	case !slices.ContainsFunc(answers, func(other answered) bool { return !slices.Equal(other.Chosen, answers[0].Chosen) }):
		return nil // a threshold could explain one decision for every row
	}
	order := orderByDecisions(answers, names)
	if slices.IsSorted(order) {
		return nil
	}
	columns, byColumn := make([]string, len(names)), make([]string, len(names))
	for label, column := range order {
		columns[label] = strconv.Itoa(column)
		byColumn[column] = names[label]
	}
	progress.Notef(ctx, "The model's predict shows that its scores are in the order %q.", byColumn)
	options := map[string]string{models.OptionColumns: strings.Join(columns, ",")}
	maps.Copy(options, a.Model.Options)
	a.Model.Options = options
	return nil
}

// orderByDecisions gives each label's column. The labels' own order and their sorted one are usual, and either stands if no decision is against it.
func orderByDecisions(answers []answered, names []string) []int {
	sorted := slices.Sorted(slices.Values(names))
	for _, usual := range [][]string{names, sorted} {
		order := make([]int, len(names))
		for label, name := range names {
			order[label] = slices.Index(usual, name)
		}
		isAgainst := func(a answered) bool {
			top := fmath.Argmax(a.Logits)
			return slices.Contains(a.Chosen, true) && !a.Chosen[slices.Index(order, top)] && a.Logits[order[a.Predicted()]] < a.Logits[top]
		}
		if !slices.ContainsFunc(answers, isAgainst) {
			return order
		}
	}
	return orderByRises(answers, len(names))
}

// orderByRises gives each label the column that rises most where it is chosen, which holds at any threshold.
// A label that is always or never chosen keeps its own column, if that is free.
func orderByRises(answers []answered, count int) []int {
	type pairing struct {
		label, column int
		rise          float64
	}
	var all []pairing
	for label := range count {
		for column := range count {
			all = append(all, pairing{label, column, riseOf(answers, label, column)})
		}
	}
	isElsewhere := func(p pairing) int { return min(1, max(p.label-p.column, p.column-p.label)) }
	slices.SortStableFunc(all, func(x, y pairing) int { return cmp.Or(cmp.Compare(y.rise, x.rise), isElsewhere(x)-isElsewhere(y)) })
	order := slices.Repeat([]int{-1}, count)
	for _, p := range all {
		if order[p.label] < 0 && !slices.Contains(order, p.column) {
			order[p.label] = p.column
		}
	}
	return order
}

// riseOf is how much higher a column is on the rows where a label is chosen than on the others, or 0 if either are none.
func riseOf(answers []answered, label, column int) float64 {
	var sums, rows [2]float64
	for _, a := range answers {
		side, score := 0, float64(a.Logits[column])
		if a.Chosen[label] {
			side = 1
		}
		if a.Given != nil {
			score = a.Given[column]
		}
		sums[side] += score
		rows[side]++
	}
	if rows[0] == 0 || rows[1] == 0 {
		return 0
	}
	return sums[1]/rows[1] - sums[0]/rows[0]
}

// checkByGold refuses names under which the model does far worse than under the same names in another order.
func checkByGold(answers []answered, names []string, renames map[string]string) error {
	counts := map[metrics.Confusion]int64{}
	for _, a := range answers {
		value := a.Label
		if list := labels.ParseList(value); len(list) == 1 {
			value = list[0]
		}
		if gold := labels.Index(names, cmp.Or(renames[value], value)); gold >= 0 {
			counts[metrics.Confusion{Gold: names[gold], Predicted: names[a.Predicted()]}]++
		}
	}
	var confusions []metrics.Confusion
	for c, n := range counts {
		c.Mass = metrics.Plain(n)
		confusions = append(confusions, c)
	}
	seemsToBe, accuracy := metrics.Permutation(names, confusions)
	if seemsToBe == nil {
		return nil
	}
	byColumn := make([]string, len(names))
	for gold, predicted := range seemsToBe {
		byColumn[slices.Index(names, predicted)] = gold
	}
	return fault.InFlag("label-names", fault.Invalid("the model's columns seem to be in another order than %q: it gets %.0f%% of %d rows right with --label-names=%s. "+
		"Give that or, if the order is right, have the model name its columns", names, 100*accuracy, len(answers), shellquote.Join(labels.SpellList(byColumn))))
}
