package models

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/drivel-go/drivel/internal/inference/engine"
	"github.com/drivel-go/drivel/internal/inference/tokenizer"
)

// An encoder is a tokenizer and the most tokens that its model reads.
type encoder struct {
	tokenizer *tokenizer.Tokenizer
	limit     int
}

func (n encoder) encodeAll(inputs []Input) ([]engine.Sequence, []Output) {
	texts, outputs := make([]engine.Sequence, len(inputs)), make([]Output, len(inputs))
	for i, in := range inputs {
		texts[i], outputs[i] = n.encode(in)
	}
	return texts, outputs
}

// tokensRead is the same for inputs that the model cannot tell apart. It is nil for one that it refuses.
func (n encoder) tokensRead(in Input) ([]byte, Output) {
	text, cut := n.encode(in)
	if cut.Err != nil {
		return nil, cut
	}
	tokens, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(text.IDs, text.Types)) // numbers cannot fail
	return tokens, cut
}

// TokensRead lets a memo go by tokens. It is nil unless the back end is drivel's own engine.
func (d *decided) TokensRead(in Input) ([]byte, Output) {
	if d.encoder == nil {
		return nil, Output{}
	}
	return d.encoder.tokensRead(in)
}

// encode frames an input, and says in an Output what was left out of it.
func (n encoder) encode(in Input) (engine.Sequence, Output) {
	var context []tokenizer.Token
	if in.Context != "" {
		context = n.tokenizer.Tokens(in.Context)
	}
	text := n.tokenizer.Tokens(in.Text)
	e := n.tokenizer.Frame(context, text, n.limit)
	out := Output{Truncated: e.Truncated}
	if e.TextKept < len(text) {
		out.Unread = len(in.Text) - text[e.TextKept].Start
	}
	if len(e.IDs) == 0 {
		out.Err = errors.New("the tokenizer finds nothing in the text")
		e.IDs, e.Types = []int32{0}, []int32{0}
	}
	return engine.Sequence{IDs: e.IDs, Types: e.Types}, out
}
