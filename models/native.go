package models

import (
	"context"
	"errors"
	"io/fs"

	"github.com/drivel-go/drivel/internal/checkpoint"
	"github.com/drivel-go/drivel/internal/engine"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/tokenizer"
)

// referenceSpeed is the operations a second of the core that estimates assume.
const referenceSpeed = 85e9

// native is a Hugging Face checkpoint on our own engine.
type native struct {
	model     *engine.Model
	tokenizer *tokenizer.Tokenizer
	limit     int
}

func openNative(ctx context.Context, spec Spec, task engine.Task) (*native, Spec, error) {
	if spec.Precision != "fp32" {
		return nil, spec, fault.Invalid("the precision is %q; the engine computes in fp32", spec.Precision)
	}
	f, err := openFiles(ctx, spec.URI)
	if err != nil {
		return nil, spec, err
	}
	n, err := loadNative(ctx, f, task)
	if err != nil {
		return nil, spec, err
	}
	spec, err = f.pin(spec)
	return n, spec, err
}

func loadNative(ctx context.Context, f *files, task engine.Task) (*native, error) {
	data, err := f.read("config.json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Invalid("it has no config.json; give a folder that save_pretrained wrote")
	} else if err != nil {
		return nil, err
	}
	config, err := engine.ParseConfig(data, task)
	if err != nil {
		return nil, err
	}
	n := new(native)
	if n.tokenizer, err = tokenizer.Load(f.read); err != nil {
		return nil, err
	}
	if n.tokenizer.Size > config.Vocabulary {
		return nil, fault.Invalid("its tokenizer has %d tokens but its embeddings only %d, so they are from different models",
			n.tokenizer.Size, config.Vocabulary)
	}
	weights, err := checkpoint.Open(f.locate)
	if err != nil {
		return nil, err
	}
	defer weights.Close()
	if n.model, err = engine.Load(ctx, config, weights.Tensors, task); err != nil {
		return nil, err
	}
	if n.limit = n.model.MaxTokens(); n.tokenizer.MaxTokens > 0 {
		n.limit = min(n.limit, n.tokenizer.MaxTokens)
	}
	if n.limit < 8 {
		return nil, fault.Invalid("it reads only %d tokens of a text", n.limit)
	}
	return n, nil
}

func (n *native) Profile() Profile {
	return Profile{SecondsPerToken: n.model.Operations() / referenceSpeed, MaxTokens: n.limit, Reproducible: true}
}

// encode frames an input, and says in an Output what was left out of it.
func (n *native) encode(in Input) (engine.Sequence, Output) {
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
