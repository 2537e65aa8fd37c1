package html

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/cmd/drivel/internal/gate"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
)

// Changes are those from the oldest audit or run to the newest.
type Changes struct {
	// Before and After name the two. Between are any others that the page has.
	Before, After string
	Between       []string
	// Each list has the worst first. Untested are the faults of either that the other did not look for.
	New, Fixed, Remaining, Untested []findings.Change
	Metrics                         []movement
	// Rows is nil unless the two share some.
	Rows *review.Changes
	// Caveat says why the metrics are missing, or may mislead.
	Caveat string
}

// A movement is how a metric has changed.
type movement struct {
	catalog.Term
	before, after, change string
	// verdict is better, worse, changed, or empty if chance may explain the change.
	verdict string
}

// ChangesOf is nil unless the runs are an old model and a new one, with the same labels and some job in common.
func ChangesOf(ctx context.Context, runs []*review.Run, labelMap map[string]string) (*Changes, error) {
	sets := slices.DeleteFunc(review.Sets(runs), func(s review.Set) bool { return s[0].HasSeveralModels() })
	if len(sets) < 2 || slices.ContainsFunc(runs, func(r *review.Run) bool { return r.Sweep != "" }) {
		return nil, nil
	}
	was, now := sets[0], sets[len(sets)-1]
	shared := slices.DeleteFunc(slices.Clone(now), func(r *review.Run) bool { return was.Of(r.Kind) == nil })
	if _, unlike := now.Main().MatchLabels(was.Main(), labelMap); unlike != nil || len(shared) == 0 {
		return nil, nil //nolint:nilerr // the page's warnings tell of it
	}
	main, old := shared.Main(), was.Of(shared.Main().Kind)
	all := subjectsOf(runs)
	c := &Changes{Before: all.of(old).title, After: all.of(main).title}
	for _, s := range all {
		if s.title != c.Before && s.title != c.After {
			c.Between = append(c.Between, s.title)
		}
	}
	faults, err := now.Since(ctx, was, labelMap, findings.UsualTolerance)
	if err != nil {
		return nil, err
	}
	lists := map[findings.Status]*[]findings.Change{
		findings.New: &c.New, findings.Fixed: &c.Fixed, findings.Same: &c.Remaining, findings.Worse: &c.Remaining, findings.Untested: &c.Untested,
	}
	for _, f := range faults {
		*lists[f.Status] = append(*lists[f.Status], f)
	}
	if !main.SameRows(old) {
		c.Caveat = "They were run on different data, so their metrics and rows are not compared."
		return c, nil
	}
	return c, c.compareRows(ctx, now, was, labelMap)
}

func (c *Changes) compareRows(ctx context.Context, now, was review.Set, labelMap map[string]string) error {
	rules := gate.Defaults()
	rules.LabelMap = labelMap
	movements, rows, err := rules.Movements(ctx, now, was)
	if rows != nil && rows.Paired > 0 {
		c.Rows = rows
	}
	var unlike []string
	for _, m := range movements {
		// The main run comes first, and gives any metric that several have.
		if shown := movementOf(m); !slices.ContainsFunc(c.Metrics, func(seen movement) bool { return seen.Title == shown.Title }) {
			old := was.Of(m.Run.Kind)
			c.Metrics = append(c.Metrics, shown)
			unlike = slices.Concat(unlike, m.Run.Unlike(old), m.Run.UnlikeInstruments(old, m.Metric))
		}
	}
	if slices.Sort(unlike); len(unlike) > 0 {
		c.Caveat = "They differ in " + strings.Join(slices.Compact(unlike), ", ") + ", which moves their metrics by itself."
	}
	return err
}

func movementOf(moved gate.Movement) movement {
	columns := moved.Run.Kind.ReportColumns
	column := columns[slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Metric == moved.Name })]
	m := movement{before: catalog.Brief(moved.Name, &moved.Baseline), after: catalog.Brief(moved.Name, &moved.Value)}
	m.Title, m.Meaning = moved.Title, moved.Run.Kind.Metric(moved.Name).Meaning
	if moved.Label != "" {
		m.Title += " of " + say.Quote(moved.Label)
	}
	m.change = fmt.Sprintf("%+.3f (%+.3f to %+.3f)", moved.Change, moved.Low, moved.High)
	if moved.Estimator.IsPercentage() {
		m.change = fmt.Sprintf("%+.1f points (%+.1f to %+.1f)", 100*moved.Change, 100*moved.Low, 100*moved.High)
	}
	if !column.NoMerit {
		m.Meaning += map[catalog.Direction]string{catalog.Higher: ". Higher is better", catalog.Lower: ". Lower is better"}[moved.Better]
	}
	switch {
	case !moved.IsBetter && !moved.IsWorse:
	case column.NoMerit:
		m.verdict = "changed"
	case moved.IsBetter:
		m.verdict = "better"
	default:
		m.verdict = "worse"
	}
	return m
}

// Counts are those of the faults, by the names that --json has.
func (c *Changes) Counts() map[string]int {
	return map[string]int{"new": len(c.New), "fixed": len(c.Fixed), "remaining": len(c.Remaining), "untested": len(c.Untested)}
}

// Summary is a few sentences.
func (c *Changes) Summary() string {
	told := []string{fmt.Sprintf("Faults: %d new, %d fixed and %d remaining.", len(c.New), len(c.Fixed), len(c.Remaining))}
	if len(c.Untested) > 0 {
		told = append(told, fmt.Sprintf("Not tested in one of the two: %d.", len(c.Untested)))
	}
	moved := map[string][]string{}
	for _, m := range c.Metrics {
		moved[m.verdict] = append(moved[m.verdict], say.LowerFirst(m.Title))
	}
	for _, way := range []string{"worse", "better"} {
		if len(moved[way]) > 0 {
			told = append(told, fmt.Sprintf("Clearly %s: %s.", way, english.WordSeries(moved[way], "and")))
		}
	}
	if len(c.Metrics) > 0 && len(moved[""]) == len(c.Metrics) {
		told = append(told, "No metric has clearly moved.")
	}
	return strings.Join(told, " ")
}

// covers reports whether it says all that setting some runs side by side would.
func (c *Changes) covers(runs []*review.Run) bool {
	return c != nil && len(c.Metrics) > 0 && len(runs) == 2 && runs[0].Audit != nil && runs[1].Audit != nil
}
