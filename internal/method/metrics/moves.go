package metrics

import "github.com/drivel-go/drivel/schemas"

// A Move is the rows that have one gold label, and got the same two labels in two runs. Any of the three may be empty.
type Move struct {
	Gold string
	// Got is by run, Later or Earlier.
	Got [2]string
	Mass
}

// A reader gives what a row adds to a metric, and whether it adds anything.
type reader func(gold, got string) (holds, counts bool)

// readerOf has the definitions of OfConfusions, row by row. It is nil for a metric that is no share of rows.
func readerOf(metric, label string) reader {
	switch metric {
	case "precision":
		return func(gold, got string) (_, _ bool) { return gold == label, gold != "" && got == label }
	case "recall":
		return func(gold, got string) (_, _ bool) { return got == label, gold == label }
	case "false_positive_rate":
		return func(gold, got string) (_, _ bool) { return got == label, gold != "" && gold != label }
	case "label_rate":
		return func(_, got string) (_, _ bool) { return got == label, true }
	case "accuracy":
		return func(gold, got string) (_, _ bool) { return got == gold, gold != "" && got != schemas.Abstained }
	case "balanced_accuracy":
		return func(gold, got string) (_, _ bool) { return got == gold, gold != "" }
	case "coverage":
		return func(_, got string) (_, _ bool) { return got != schemas.Abstained, true }
	}
	return nil
}

// PairedBy gives one of those metrics, or an F1, in the two runs.
func PairedBy(moves []Move, metric, label string) *Paired {
	if metric == "f1" || metric == "macro_f1" {
		return pairedF1(moves, label)
	}
	p, read := &Paired{Estimator: Rate}, readerOf(metric, label)
	// Each gold label weighs the same in a balanced figure.
	sizes := [2]map[string]float64{{}, {}}
	for i := 0; metric == "balanced_accuracy" && i < len(moves); i++ {
		for run, got := range moves[i].Got {
			if got != "" {
				sizes[run][moves[i].Gold] += moves[i].Weight
			}
		}
	}
	var room [2][1]Reading
	for _, m := range moves {
		var readings [2][]Reading
		for run, got := range m.Got {
			holds, counts := read(m.Gold, got)
			if got == "" || !counts {
				continue
			}
			room[run][0] = Reading{}
			readings[run] = room[run][:]
			if holds {
				readings[run][0].Value = 1
			}
			if size := sizes[run][m.Gold]; size > 0 {
				readings[run][0].Weight = 1 / size
			}
		}
		if readings[Later] != nil || readings[Earlier] != nil {
			p.AddAlike(m.Mass, readings)
		}
	}
	return p
}
