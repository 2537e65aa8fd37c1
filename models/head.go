package models

import "github.com/drivel-go/drivel/internal/fault"

// A head says what a back end's outputs are.
type head struct {
	labels []string
	// sigmoid says that each label is judged on its own.
	sigmoid bool
	// regression says that each output is a score, and margins that the outputs only rank the labels.
	regression, margins bool
	// onlyLabels says that the margins are made up: 1 for the model's label, and 0 for the others.
	onlyLabels bool
}

// The values of OptionHead.
const (
	softmaxHead    = "softmax"
	sigmoidHead    = "sigmoid"
	marginsHead    = "margins"
	regressionHead = "regression"
)

func headOf(p Profile) head {
	return head{sigmoid: p.Sigmoid, regression: p.Regression, margins: p.Margins, onlyLabels: p.OnlyLabels}
}

// declare takes the user's word, if there is one, over the model's.
func (h *head) declare(stated string) error {
	switch stated {
	case "":
	case softmaxHead, sigmoidHead, marginsHead, regressionHead:
		h.sigmoid = stated == sigmoidHead || stated == marginsHead && h.sigmoid
		h.margins = stated == marginsHead
		h.regression = stated == regressionHead
	default:
		return fault.Flag("head", "is %q; it must be softmax, sigmoid, margins or regression", stated)
	}
	return nil
}

func (h head) describe(p Profile) Profile {
	p.Sigmoid = h.sigmoid && !h.regression
	p.Regression = h.regression
	p.Margins = h.margins
	p.OnlyLabels = h.onlyLabels
	return p
}

func (h head) Labels() []string { return h.labels }
