package models

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/pool"
)

// A pythonClassifier reads the answers of a model in Python, from a file or live.
type pythonClassifier struct {
	scoredHead
	pool    *python.Pool
	workers int
	// hasUncheckedColumns says that it gives a matrix, whose columns it does not name.
	hasUncheckedColumns bool
	// numbersAreLabels says that the user has named several labels, so that one number for a text is its class, and no score.
	numbersAreLabels bool
	// columns, if not nil, gives the column of each label.
	columns []int
}

func startPython(ctx context.Context, spec Spec, config python.Config) (Classifier, error) {
	config.URI = spec.URI
	interpreters, err := python.Start(ctx, config)
	if err != nil {
		return nil, err
	}
	c := &pythonClassifier{pool: interpreters, workers: config.Workers}
	if err := c.learn(ctx, spec); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// learn settles the head, from what the model says of itself, the form of its first answers, and the user's word.
func (c *pythonClassifier) learn(ctx context.Context, spec Spec) error {
	c.numbersAreLabels = len(spec.labelNames()) > 1 && spec.Options[OptionHead] == "" && spec.Options[OptionThreshold] == ""
	answers, err := c.firstAnswers(ctx)
	if err != nil {
		return err
	}
	if err := c.learnKind(answers[0], spec); err != nil {
		return err
	}
	if err := c.learnColumns(answers, spec); err != nil {
		return err
	}
	for _, a := range answers {
		if row, err := c.rowOf(a); err == nil {
			c.learnSum(row)
		}
	}
	for _, a := range answers {
		o, err := c.outputOf(a)
		if err != nil || o.Err == nil {
			return errors.Join(err, c.checkWhole(spec))
		}
	}
	o, _ := c.outputOf(answers[0])
	return fault.Invalid("%w", o.Err)
}

// firstAnswers gives at least one, and no errors. It tries pairs too, for a model that takes nothing else.
func (c *pythonClassifier) firstAnswers(ctx context.Context) ([]python.Answer, error) {
	var traceback string
	for _, first := range []string{"", firstTexts[0].Text} {
		inputs := slices.Clone(firstTexts)
		for i := range inputs {
			inputs[i].Context = first
		}
		answers, err := c.score(ctx, inputs)
		if err != nil {
			return nil, fault.Invalid("%w", err)
		}
		if traceback == "" {
			traceback = answers[0].Traceback
		}
		if answers = slices.DeleteFunc(answers, func(a python.Answer) bool { return a.Error != "" }); len(answers) > 0 {
			return answers, nil
		}
	}
	return nil, fault.Invalid("it fails on the text %q:\n%s", firstTexts[0].Text, traceback)
}

// learnKind takes a predict that gives a row for each text as the model's word that it is multi-label.
func (c *pythonClassifier) learnKind(first python.Answer, spec Spec) error {
	own, stated := c.pool.Head, spec.Options[OptionHead]
	hasNoScores := first.Scores == nil && first.Row == nil
	c.sigmoid = own.Sigmoid || first.Applies != nil
	c.margins = own.Margins || hasNoScores
	c.isSettled = own.IsSettled || first.Applies != nil || first.Label != nil || stated != ""
	c.maySumToLess = first.Label != nil
	c.regression = own.Regression || len(first.Row) == 1 && own.Labels == nil && first.Label == nil
	if c.margins && (stated == softmaxHead || stated == sigmoidHead) {
		return fault.Flag("head", "is %s, but the model gives no probabilities", stated)
	}
	if err := c.declare(stated); err != nil {
		return err
	}
	c.raw = c.margins || c.regression
	if hasNoScores {
		return c.takeOnlyLabels(spec)
	}
	return nil
}

// learnColumns finds the labels. A model that names none takes those of OptionLabelNames, or else is numbered.
func (c *pythonClassifier) learnColumns(answers []python.Answer, spec Spec) error {
	c.labels = c.pool.Labels
	first := answers[0]
	if first.Scores != nil {
		c.ordered = c.labels != nil
		for _, a := range answers {
			if err := c.learnLabels(a.Scores); err != nil {
				return err
			}
		}
		return nil
	}

	c.ordered = true
	c.hasUncheckedColumns = len(first.Row) > 1 && !c.pool.NamesColumns
	width := max(len(first.Row), len(first.Applies))
	// A multi-label XGBoost gives the classes of each label, 0 and 1, as its own.
	if slices.Equal(c.labels, []string{"0", "1"}) && len(first.Applies) > 2 {
		c.labels = nil
		for i := range width {
			c.labels = append(c.labels, strconv.Itoa(i))
		}
	}
	switch names := spec.labelNames(); {
	case c.hasUncheckedColumns && first.Label == nil && slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(c.labels))) && names != nil:
		c.labels = names // with no predict to check them by, the user's order counts over the model's
	case c.labels != nil:
	case len(names) > 1 && (width == 0 || width == len(names)):
		c.labels = names
	case width == 0:
		return fault.Flag("label-names", "must list its labels, since it gives one for each text and no scores")
	default:
		for i := range width {
			c.labels = append(c.labels, fmt.Sprint("LABEL_", i))
		}
	}
	if order := spec.Options[OptionColumns]; order != "" {
		for column := range strings.SplitSeq(order, ",") {
			n, err := strconv.Atoi(column)
			if err != nil || n < 0 || n >= len(c.labels) || strings.Count(order, ",") != len(c.labels)-1 {
				return fault.Invalid("the option %s is %q, but it has %d labels", OptionColumns, order, len(c.labels))
			}
			c.columns = append(c.columns, n)
		}
	}
	return nil
}

func (c *pythonClassifier) score(ctx context.Context, inputs []Input) ([]python.Answer, error) {
	asked := make([]python.Input, len(inputs))
	for i, in := range inputs {
		asked[i] = python.Input(in)
	}
	answers, err := c.pool.Score(ctx, asked)
	for i, a := range answers {
		if c.numbersAreLabels && len(a.Row) == 1 && a.Label == nil {
			answers[i] = python.Answer{Label: new(strconv.FormatFloat(a.Row[0], 'f', -1, 64))}
		}
	}
	return answers, err
}

// Profile cannot know what the model costs, and takes it for the size of DistilBERT.
func (c *pythonClassifier) Profile() Profile {
	p := c.describe(ProfileOf(nil))
	p.Concurrency = c.workers * python.MostBatch / 32
	p.CostUnknown = true
	p.UncheckedColumns = c.hasUncheckedColumns
	return p
}

// Classify shares the inputs out evenly among the interpreters.
func (c *pythonClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	const fewest = 8
	size := max(fewest, (len(inputs)+c.workers-1)/c.workers)
	parts := slices.Collect(slices.Chunk(inputs, size))
	outputs := make([]Output, len(inputs))
	err := pool.Spread(ctx, len(parts), c.workers, func(ctx context.Context, n int) error {
		answers, err := c.score(ctx, parts[n])
		for i, a := range answers {
			if outputs[n*size+i], err = c.outputOf(a); err != nil {
				break
			}
		}
		return err
	})
	return outputs, err
}

func (c *pythonClassifier) outputOf(a python.Answer) (Output, error) {
	if a.Error != "" {
		return Output{Err: errors.New(a.Error)}, nil
	}
	chosen, err := c.chosenOf(a)
	if err != nil {
		return Output{Err: err}, nil
	}
	row, err := c.rowOf(a)
	if err != nil {
		return Output{Err: err}, nil
	}
	if row == nil {
		row = marginsOf(chosen)
	}
	o, err := c.output(row)
	o.Chosen = chosen
	return o, err
}

func marginsOf(chosen []bool) []float64 {
	row := make([]float64, len(chosen))
	for label, isChosen := range chosen {
		if isChosen {
			row[label] = 1
		}
	}
	return row
}

// rowOf is nil for an answer that is only a decision.
func (c *pythonClassifier) rowOf(a python.Answer) ([]float64, error) {
	switch {
	case a.Scores != nil:
		return c.row(a.Scores)
	case a.Row == nil && c.margins:
		return nil, nil
	case a.Row == nil:
		return nil, fmt.Errorf("the model gave only the label %q for this text, and scores for others", *a.Label)
	case len(a.Row) != len(c.labels):
		return nil, fmt.Errorf("the model gave %d scores, but its labels are %q", len(a.Row), c.labels)
	case c.columns != nil:
		return inOrder(a.Row, c.columns), nil
	}
	return a.Row, nil
}

// chosenOf is the model's own decision, if it made one. It may give a label by its index, as gold labels may.
func (c *pythonClassifier) chosenOf(a python.Answer) ([]bool, error) {
	switch {
	case a.Applies != nil && len(a.Applies) != len(c.labels):
		return nil, fmt.Errorf("its predict gave %d values for a text, but its labels are %q", len(a.Applies), c.labels)
	case a.Label == nil:
		return a.Applies, nil
	}
	at := slices.Index(c.labels, *a.Label)
	if at < 0 {
		label, ok := labels.Scheme{Names: c.labels, Unnumbered: !c.ordered}.Find(*a.Label)
		if !ok {
			return nil, fmt.Errorf("it predicted %q, which is none of its labels %q; --label-names names the columns of its scores", *a.Label, c.labels)
		}
		at = slices.Index(c.labels, label)
	}
	chosen := make([]bool, len(c.labels))
	chosen[at] = true
	return chosen, nil
}

func (c *pythonClassifier) close() { c.pool.Close() }

func (*pythonClassifier) countsItself() {}
