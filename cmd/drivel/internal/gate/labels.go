package gate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// An overall figure hides the loss of a rare label, and without gold labels hides any change of label at all.
// So each label is held against the baseline too, overall and in each slice. Each of those two lists shares the Confidence within itself.

// mostMisses are listed of one of them. The rest are counted.
const mostMisses = 12

// labelKeys has each label's errors. With two labels, the false alarms of one are the misses of the other, and are held once, unless the model may abstain.
func (m *match) labelKeys(slice string) (keys []review.Key) {
	all := m.run.RealLabels()
	mayAbstain := slices.Contains(m.run.Labels, schemas.Abstained) || slices.Contains(m.baseline.Labels, schemas.Abstained)
	for _, label := range all {
		names := []string{"precision", "recall", "false_positive_rate"}
		switch {
		case m.run.Kind.Derive == nil:
			names = []string{"recall"}
		case len(all) > 2 || mayAbstain || len(m.focus) == 1 && m.focus[0] == label:
		case len(m.focus) == 1:
			names = nil
		default:
			names = names[:2]
		}
		for _, name := range names {
			keys = append(keys, review.Key{Metric: name, Label: label, Slice: slice})
		}
	}
	if mayAbstain {
		keys = append(keys, review.Key{Metric: "coverage", Slice: slice})
	}
	if slice != "" {
		keys = append(keys, review.Key{Metric: "accuracy", Slice: slice})
	}
	return keys
}

func (m *match) rateKeys(slice string) (keys []review.Key) {
	for _, label := range m.run.Labels {
		// Of two labels, one's rate says all.
		if len(m.run.Labels) > 2 || m.run.IsMultiLabel() || label == cmp.Or(append(slices.Clone(m.focus), m.run.Labels[1])...) {
			keys = append(keys, review.Key{Metric: "label_rate", Label: label, Slice: slice})
		}
	}
	return keys
}

func (r Rules) eachLabel(m *match) []Result {
	return r.holdAll(m, "each label's errors", m.labelKeys, func(key review.Key, p *metrics.Paired, moved Movement) bool {
		return moved.IsWorse || key.Slice == "" && r.hasCollapsed(m, p, moved)
	})
}

// labelRates is a monitor's check. It needs no gold labels, and holds the errors too where both runs have them.
func (r Rules) labelRates(m *match) []Result {
	results := r.holdAll(m, "each label's rate", m.rateKeys, func(_ review.Key, _ *metrics.Paired, moved Movement) bool { return moved.IsWorse || moved.IsBetter })
	if m.Of(review.Key{Metric: "accuracy"}).Fewer() > 0 {
		results = append(results, r.eachLabel(m)...)
	}
	return append(results, r.emptyRows(m)...)
}

// emptyRows gives a miss if the share of empty texts has risen by as much as would fail a label's rate. They get no label, so no rate shows them.
func (r Rules) emptyRows(m *match) []Result {
	shareIn := func(run *review.Run) schemas.Metric {
		return schemas.Metric{N: run.SelectedRows, Value: new(float64(run.Count("rows_empty")) / float64(run.SelectedRows))}
	}
	d := metrics.Unpaired(shareIn(m.run), shareIn(m.baseline)).Difference(r.Confidence)
	hasGrown := r.bearable().HasGrown(d.Low-r.Tolerance, d.Baseline, d.Value)
	if d.Low <= max(r.Tolerance, r.LabelTolerance) && !hasGrown {
		return nil
	}
	return []Result{r.accepting(Result{
		Run: m.run.Location, Check: m.checkOf(review.Key{Metric: "rows_empty"}), Key: catalog.Data.Key("empty rows", ""), Value: &d.Value, Baseline: &d.Baseline,
		Detail: fmt.Sprintf("%s of the rows have no text, against %s", say.Percent(d.Value), say.Percent(d.Baseline)),
	})}
}

// holdAll gives the misses, the figures of the labels in focus, and one pass for the rest.
func (r Rules) holdAll(m *match, what string, keysOf func(slice string) []review.Key, isMiss func(review.Key, *metrics.Paired, Movement) bool) (results []Result) {
	var bySlice []review.Key
	for _, slice := range slices.Sorted(maps.Keys(m.Moves)) {
		if slice != "" {
			bySlice = append(bySlice, keysOf(slice)...)
		}
	}
	held, missed := map[string]int{}, map[review.Key]bool{}
	for _, keys := range [][]review.Key{keysOf(""), bySlice} {
		var misses []Result
		for _, key := range keys {
			paired, overall := m.Of(key), review.Key{Metric: key.Metric, Label: key.Label}
			if paired.Fewer() == 0 || missed[overall] {
				continue
			}
			held[key.Slice]++
			moved := r.move(m, key, paired, r.confidenceAmong(len(keys)))
			result := r.resultOf(m, key, moved, isMiss(key, paired, moved))
			missed[key] = result.Key != ""
			if !result.Passed {
				misses = append(misses, result)
			} else if missed[key] || key.Slice == "" && slices.Contains(m.focus, key.Label) && m.run.Kind.Derive != nil {
				results = append(results, result)
			}
		}
		slices.SortStableFunc(misses, func(a, b Result) int {
			return cmp.Compare(math.Abs(*b.Value-*b.Baseline), math.Abs(*a.Value-*a.Baseline))
		})
		if more := len(misses) - mostMisses; more > 0 {
			misses = append(misses[:mostMisses], Result{Run: m.run.Location, Check: what + " against " + m.baseline.Location, Detail: fmt.Sprintf("%d more figures miss", more)})
		}
		results = append(results, misses...)
	}
	if m.run.Kind.Derive != nil && !slices.ContainsFunc(results, func(r Result) bool { return !r.Passed }) {
		detail := say.Count(held[""], "figure") + " held overall"
		if len(held) > 1 {
			detail += ", and those of " + say.Count(len(held)-1, "slice")
		}
		results = append(results, Result{Run: m.run.Location, Check: what + " against " + m.baseline.Location, Passed: len(held) > 0, Detail: detail})
	}
	return results
}

func (r Rules) chanceForEachLabel(run *review.Run) float64 {
	return (1 - r.Confidence) / float64(len(run.RealLabels()))
}

// hasCollapsed is for a label whose rows are too few for an interval. They can still show that none is right any more, or that a very large loss is more than chance.
func (r Rules) hasCollapsed(m *match, p *metrics.Paired, d Movement) bool {
	tolerance := max(r.Tolerance, r.LabelTolerance)
	neverRight := d.Value == 0 && d.Baseline > tolerance && chanceOfNone(d.Baseline, p.N(metrics.Earlier), p.N(metrics.Later)) < r.chanceForEachLabel(m.run)
	fellFar := d.Change < -3*tolerance && metrics.FairCoinTail(p.Rose, p.Fell+p.Rose) < 1-r.Confidence
	return d.Name == "recall" && (neverRight || fellFar)
}

// chanceOfNone is that of no success in n trials, at a rate that was seen in some others. Laplace's rule keeps that from being certain.
func chanceOfNone(rate float64, seen, n int64) float64 {
	rate = (rate*float64(seen) + 1) / float64(seen+2)
	return math.Pow(1-rate, float64(n))
}

// An agreement is what became of the rows to which the baseline gave one label.
type agreement struct {
	// Before and Now count the rows that each run gave the label. Of the baseline's, Shared are in both runs, and Kept still get it.
	Before, Now, Shared, Kept int64
}

// agreementsOf has one for each label, and under "" for all.
func agreementsOf(moves []metrics.Move) map[string]agreement {
	all := map[string]agreement{}
	count := func(label string, add func(*agreement)) {
		if label == "" {
			return
		}
		for _, under := range []string{label, ""} {
			a := all[under]
			add(&a)
			all[under] = a
		}
	}
	for _, m := range moves {
		was, now := m.Got[metrics.Earlier], m.Got[metrics.Later]
		count(now, func(a *agreement) { a.Now += m.N })
		count(was, func(a *agreement) {
			a.Before += m.N
			if now != "" {
				a.Shared += m.N
			}
			if now == was {
				a.Kept += m.N
			}
		})
	}
	return all
}

// keptEachLabel is keptLabels for a multi-label model, whose labels apply one by one.
func (r Rules) keptEachLabel(m *match) (results []Result) {
	for _, key := range m.rateKeys("") {
		p := m.Of(key)
		kept := p.Had - p.Fell
		results = append(results, Result{
			Run: m.run.Location, Check: key.Label + " kept from " + m.baseline.Location,
			Passed: metrics.FairCoinTail(kept, p.Had) >= r.chanceForEachLabel(m.run) && p.Shared >= m.minRows,
			Detail: fmt.Sprintf("%d of the %d rows that had it still do, and %d more have it, of %d paired", kept, p.Had, p.Rose, p.Shared),
		})
	}
	return results
}

// keptLabels stands in for accuracy where there are no gold labels. It misses if most of a label's rows now get another, or if a label has gone.
func (r Rules) keptLabels(m *match) Result {
	result := Result{Run: m.run.Location, Check: "labels kept from " + m.baseline.Location}
	agreements := agreementsOf(m.Moves[""])
	all, chance := agreements[""], r.chanceForEachLabel(m.run)
	for _, label := range append([]string{""}, m.run.RealLabels()...) {
		a := agreements[label]
		mostlyChanged := metrics.FairCoinTail(a.Kept, a.Shared) < chance
		hasGone := a.Now == 0 && a.Before >= catalog.TellingOthers && m.run.SameRows(m.baseline) && chanceOfNone(float64(a.Before)/float64(all.Before), all.Before, all.Now) < chance
		switch {
		case mostlyChanged && label == "":
			result.Detail = fmt.Sprintf("only %d of %d rows keep their label; are the model's labels swapped?", a.Kept, a.Shared)
		case mostlyChanged:
			result.Detail = fmt.Sprintf("only %d of the %d rows that were %q still are", a.Kept, a.Shared, label)
		case hasGone:
			result.Detail = fmt.Sprintf("%d rows were %q, and now none is", a.Before, label)
		default:
			continue
		}
		return result
	}
	result.Detail = fmt.Sprintf("%d of %d rows paired keep their label", all.Kept, all.Shared)
	if all.Shared > 0 {
		result.Value = new(float64(all.Kept) / float64(all.Shared))
	}
	// Where nothing else is compared, too few rows would pass anything.
	result.Passed = all.Shared >= m.minRows || len(m.keys) > 0
	if !result.Passed {
		result.Detail += fmt.Sprintf("; --min-rows is %d", m.minRows)
	}
	return result
}
