package schemas

// A Sentence says where a word first stands in a row's text.
type Sentence struct {
	RowIndex, Start, End int64
	// Size is the length in bytes of the row's texts, and Digest their hash.
	Size, Digest int64
}

// An Occurrence is a word in one row.
type Occurrence struct {
	// Word is in lower case.
	Word string
	// Count is how often the row has it.
	Count int64
	Sentence
}

// An Arm is a word and a sample of its sentences, in the order in which to try them.
type Arm struct {
	Word              string
	Occurrences, Rows int64
	Sentences         []Sentence
}

// A Probe is the work on one word of one row. The bandit asks for it, perturb
// finds its replacements, and classify gives the verdicts.
type Probe struct {
	Word string
	// Row has only its RowIndex until someone who holds the rows fills it in.
	Row        Row
	Start, End int64
	// Original is the verdict on the row as it stands.
	Original Verdict
	// Take is how many Trials perturb is to make, and 0 if they are already there.
	Take   int64
	Trials []Trial
	// Spare are further replacements, which are not classified.
	Spare []Trial
	// Calls counts the texts put to the models for it, less the original.
	Calls int64
}

// With is the row's text with a replacement in the word's place.
func (p *Probe) With(replacement string) string {
	return p.Row.Text[:p.Start] + replacement + p.Row.Text[p.End:]
}

// A Trial is one replacement, and its probability under the masked LM.
type Trial struct {
	Replacement string
	Probability float64
	Verdict     Verdict
	// MeaningKept is set on a flip that a judge has seen.
	MeaningKept *bool `json:",omitempty"`
}

// A Verdict is a classifier's answer. The zero value has not been asked for.
type Verdict struct {
	Asked bool
	// Label is empty if the model refused the text.
	Label string
	// Confidence is 0 if only a scout saw the text, or if the model has a regression head.
	Confidence float64
	// Score is such a head's, if HasScore.
	Score    float64 `json:",omitempty"`
	HasScore bool    `json:",omitempty"`
	// Read is how many bytes of the text the model saw.
	Read int64
	// Margin is the lead in logits of the label that the row has as it stands, so a flip's is negative. It may be a scout's.
	Margin float64 `json:",omitempty"`
}
