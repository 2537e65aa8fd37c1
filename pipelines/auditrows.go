package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/schemas"
)

// rowsAfterPredicting is for the Follows of a job that works on a sample. It gives nil where the job's own draw will do.
func (a audit) rowsAfterPredicting(kind *catalog.Kind, size int) func(context.Context) (map[int64]sample.Pick, error) {
	return func(ctx context.Context) (map[int64]sample.Pick, error) {
		leader, err := a.openLeader(ctx)
		if err != nil || int64(size) >= leader.InputRows {
			return nil, err
		}
		hasGold := a.basis.Data.LabelColumn != ""
		old := a.baseline.Of(kind)
		isLikeOld := old != nil && leader.SameRows(old) && old.Setting("sample") == fmt.Sprint(size) && old.Setting("seed") == leader.Setting("seed")
		switch {
		// With gold labels, a draw does not depend on the model.
		case isLikeOld && (!hasGold || !old.HasWeights()):
			return rowsOfBaseline(ctx, old, leader)
		case hasGold || leader.SelectedRows < int64(size):
			return nil, nil
		}
		return rowsOfEachAnswer(ctx, leader, sample.Design{Size: size, Seed: a.job.Seed, CoverLabels: true})
	}
}

func pickOf(s catalog.Subject) int64 {
	return sample.PickOf(optional.Value(s.Context), optional.Value(s.Text))
}

// rowsOfBaseline gives those of an earlier release the weights that they lack.
func rowsOfBaseline(ctx context.Context, old, leader *review.Run) (map[int64]sample.Pick, error) {
	byGold, err := old.WeightsLike(ctx, leader)
	if err != nil {
		return nil, err
	}
	picks := map[int64]sample.Pick{}
	last := int64(-1)
	for s, err := range old.Subjects(ctx) {
		if err != nil {
			return nil, err
		}
		if s.RowIndex != last {
			weight := cmp.Or(optional.Value(s.Weight), byGold[optional.Value(s.Label)], float64(old.InputRows)/float64(old.SelectedRows))
			picks[pickOf(s)] = sample.Pick{Copies: picks[pickOf(s)].Copies + 1, Weight: weight}
		}
		last = s.RowIndex
	}
	return picks, nil
}

// rowsOfEachAnswer covers the labels that the model gave, as a sample covers gold ones.
func rowsOfEachAnswer(ctx context.Context, leader *review.Run, design sample.Design) (map[int64]sample.Pick, error) {
	var queue sample.Queue
	earlier := map[int64]int64{}
	for s, err := range leader.Subjects(ctx) {
		if err != nil {
			return nil, err
		}
		row := schemas.Row{Context: optional.Value(s.Context), Text: optional.Value(s.Text), Label: optional.Value(s.Predicted)}
		// The place of a split has what a pick goes by.
		group := design.GroupOf(strconv.FormatInt(pickOf(s), 10), row)
		design.Enter(&queue, sample.Place{Group: group, Nth: earlier[group.Hash]}, earlier[group.Hash], optional.Value(s.Weight))
		earlier[group.Hash]++
	}
	picks := map[int64]sample.Pick{}
	for _, t := range design.Choose(queue) {
		text, _ := strconv.ParseInt(t.Split, 10, 64) // it is the number from above
		picks[text] = sample.Pick{Copies: picks[text].Copies + 1, Weight: t.Weight}
	}
	return picks, nil
}

// tellFirstFigures prints what the leading job has found, while the others are still to run.
func (a audit) tellFirstFigures(ctx context.Context) {
	leader, err := a.openLeader(ctx)
	if err != nil || review.SetDefaults(ctx, review.Set{leader}, a.DefaultLabels, nil) != nil {
		return // the audit's end tells of it
	}
	if sheet, err := (review.Set{leader}).Sheet(ctx); err == nil {
		for _, line := range sheet.Figures {
			progress.Notef(ctx, "%s", line)
		}
	}
}

// openLeader opens the run that says most of the rows, which goes first.
func (a audit) openLeader(ctx context.Context) (*review.Run, error) {
	kind := slices.MaxFunc(a.jobs(), func(x, y *catalog.Kind) int { return x.Authority - y.Authority })
	return review.Open(ctx, store.Join(a.job.Output, kind.Name))
}
