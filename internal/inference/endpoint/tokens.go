package endpoint

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/fmath"
)

type candidate struct {
	Token string
	// Bytes are the token's own, where it is only part of a character.
	Bytes   []int
	Logprob float64
}

// A step is one token of the answer, and the likeliest that might have stood there.
type step struct {
	candidate
	Alternatives []candidate `json:"top_logprobs"`
}

// isMerged is true where llama.cpp has joined the parts of a character, and kept only the probability of the last.
func (s step) isMerged() bool {
	return slices.ContainsFunc(s.Alternatives, func(other candidate) bool {
		part := byBytes(other)
		return other.Logprob == s.Logprob && !utf8.ValidString(part) && part != byBytes(s.candidate) && strings.HasSuffix(byBytes(s.candidate), part)
	})
}

// A spelling gives a token's text.
type spelling func(candidate) string

func byName(c candidate) string { return c.Token }

func byBytes(c candidate) string {
	if len(c.Bytes) == 0 {
		return c.Token
	}
	text := make([]byte, len(c.Bytes))
	for i, b := range c.Bytes {
		text[i] = byte(b)
	}
	return string(text)
}

// byPieces undoes the marks for a space and a line break in a tokenizer's own vocabulary, which some servers pass on.
func byPieces(c candidate) string { return pieces.Replace(c.Token) }

var pieces = strings.NewReplacer("Ġ", " ", "▁", " ", "Ċ", "\n")

// weigh gives each label's probability, from the first spelling under which the tokens say what the message does.
// The label stands at an offset in the message. The mass is nil if the server has given no sound probabilities.
func (s labelSet) weigh(steps []step, said string, offset, label int) (mass []float64, rarest float64) {
	if len(steps) == 0 || len(steps[0].Alternatives) == 0 {
		return nil, 0
	}
	for _, spell := range []spelling{byBytes, byName, byPieces} {
		if answer, before := answerIn(steps, said, offset, spell); answer != nil {
			return s.follow(answer, label, func(c candidate) string { return strings.TrimPrefix(spell(c), before) })
		}
	}
	return s.weighDamaged(afterThought(steps), said, label)
}

// endOfTurn matches the tokens, such as <|im_end|>, that some servers list after the message.
var endOfTurn = regexp.MustCompile(`^<.*>$`)

// answerIn gives the steps that spell a message from an offset on, and whatever the first of them has before that. They are nil if none do.
func answerIn(steps []step, said string, offset int, spell spelling) (_ []step, before string) {
	last := len(steps)
	for last > 1 && endOfTurn.MatchString(steps[last-1].Token) && !strings.HasSuffix(said, steps[last-1].Token) {
		last--
	}
	var written []byte
	var starts []int
	for _, s := range steps[:last] {
		starts = append(starts, len(written))
		written = append(written, spell(s.candidate)...)
	}
	// Any thinking comes first, and may hold the same words.
	start := bytes.LastIndex(written, []byte(said))
	switch {
	case start < 0:
		return nil, ""
	case len(bytes.TrimSpace(written[:start+offset])) == 0: // space before the answer is a choice too, which had alternatives
		return steps, ""
	}
	next, _ := slices.BinarySearch(starts, start+offset+1)
	return steps[next-1:], string(written[starts[next-1] : start+offset])
}

func afterThought(steps []step) []step {
	end := slices.IndexFunc(steps, func(s step) bool { return strings.Contains(s.Token, thoughtEnds) })
	steps = steps[end+1:]
	for end >= 0 && len(steps) > 0 && steps[0].Token != "" && strings.TrimSpace(steps[0].Token) == "" {
		steps = steps[1:]
	}
	return steps
}

// follow goes along the answer until it can only be its label. An alternative counts for a label if it could become no other.
// Probability that fits several labels, or none, counts for none. The mass is nil if the server has lost some.
func (s labelSet) follow(steps []step, label int, spell spelling) (mass []float64, rarest float64) {
	mass, rarest = make([]float64, len(s)), 1
	chance, written := 1.0, ""
	for _, step := range steps {
		if step.isMerged() {
			return nil, 0
		}
		rarest = min(rarest, s.credit(mass, step, written, chance, spell))
		chance *= fmath.Exp(step.Logprob)
		written += spell(step.candidate)
		if s.spelled(written) == label && len(s.open(written)) <= 1 {
			break
		}
	}
	mass[label] += chance
	return mass, rarest
}

// credit adds a step's alternatives to their labels, and gives the chance of the rarest.
func (s labelSet) credit(mass []float64, at step, written string, chance float64, spell spelling) (rarest float64) {
	rarest = 1
	hasMetItself := false
	for _, other := range at.Alternatives {
		p := float64(chance * fmath.Exp(other.Logprob))
		if p > 0 {
			rarest = min(rarest, p)
		}
		if !hasMetItself && spell(other) == spell(at.candidate) {
			hasMetItself = true
			continue
		}
		if label := s.only(written + spell(other)); label >= 0 {
			mass[label] += p
		}
	}
	return rarest
}

// weighDamaged is for a server that has lost the bytes of tokens which are parts of characters.
// The label gets the chance of all its tokens, and only the alternatives to the first can be read.
func (s labelSet) weighDamaged(steps []step, said string, label int) (mass []float64, rarest float64) {
	isPart := func(s step) bool { return s.Token == "" || strings.ContainsAny(s.Token, "\uFFFD\\") }
	if len(steps) == 0 || len(said) == len([]rune(said)) || !slices.ContainsFunc(steps, isPart) {
		return nil, 0
	}
	mass = make([]float64, len(s))
	rarest = s.credit(mass, steps[0], "", 1, byName)
	chance := fmath.Exp(steps[0].Logprob)
	for _, step := range steps[1:] {
		if step.Token != "" && endsLabel(step.Token) {
			break
		}
		chance *= fmath.Exp(step.Logprob)
	}
	mass[label] += chance
	return mass, rarest
}
