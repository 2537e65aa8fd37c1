package models

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/inference/engine"
	"github.com/drivel-go/drivel/internal/inference/kernel"
	"github.com/drivel-go/drivel/internal/inference/tokenizer"
)

// A Blank is a text whose bytes from Start to End are to be hidden.
type Blank struct {
	Text       string
	Start, End int
}

// A Fill is a word for a blank.
type Fill struct {
	Word        string
	Probability float64
}

// A MaskFiller is a masked language model.
type MaskFiller interface {
	// FillMask gives each blank up to n whole words, the likeliest first. An error stops the run, which can be resumed.
	FillMask(ctx context.Context, blanks []Blank, n int) ([][]Fill, error)
}

var fillers = &kind[MaskFiller]{builtIn: openFiller, guard: func(m MaskFiller, _ Spec) (MaskFiller, error) { return guardedFiller{m}, nil }}

// RegisterMaskFiller is RegisterClassifier for masked language models.
func RegisterMaskFiller(scheme string, open func(context.Context, Spec) (MaskFiller, error)) {
	fillers.register(scheme, open)
}

// ResolveMaskFiller is ResolveClassifier for masked language models.
func ResolveMaskFiller(ctx context.Context, spec Spec) (Spec, error) {
	m, err := fillers.open(ctx, spec, true)
	return m.spec, err
}

// OpenMaskFiller returns the model, which is loaded once for each process.
func OpenMaskFiller(ctx context.Context, spec Spec) (MaskFiller, error) {
	m, err := fillers.open(ctx, spec, false)
	return m.model, err
}

type guardedFiller struct{ MaskFiller }

func (g guardedFiller) Profile() Profile { return ProfileOf(g.MaskFiller) }

func (g guardedFiller) FillMask(ctx context.Context, blanks []Blank, n int) ([][]Fill, error) {
	all, err := g.MaskFiller.FillMask(ctx, blanks, n)
	if err != nil {
		return nil, err
	}
	if len(all) != len(blanks) {
		return nil, fmt.Errorf("the masked LM gave %d answers to %d texts", len(all), len(blanks))
	}
	for _, f := range slices.Concat(all...) {
		if f.Word == "" || !(f.Probability >= 0 && f.Probability <= 1) {
			return nil, fmt.Errorf("the masked LM gave the word %q the probability %v", f.Word, f.Probability)
		}
	}
	return all, nil
}

// The masked LM reads windowTokens around a word. No more than windowBytes on
// either side is tokenised to find them.
const (
	windowTokens = 128
	windowBytes  = 4096
)

type nativeFiller struct {
	*native
	vocabulary *tokenizer.Vocabulary
}

func openFiller(ctx context.Context, spec Spec) (MaskFiller, Spec, error) {
	n, spec, err := openNative(ctx, spec, engine.FillMask)
	if err != nil {
		return nil, spec, err
	}
	if n.tokenizer.Mask == "" {
		return nil, spec, fault.Invalid("its tokenizer has no mask token")
	}
	n.limit = min(n.limit, windowTokens)
	return &nativeFiller{n, n.tokenizer.Vocabulary()}, spec, nil
}

func (f *nativeFiller) FillMask(ctx context.Context, blanks []Blank, n int) ([][]Fill, error) {
	texts, all := make([]engine.Sequence, len(blanks)), make([][]Fill, len(blanks))
	for i, b := range blanks {
		e, at := f.tokenizer.FrameMask(b.Text[max(0, b.Start-windowBytes):b.Start], b.Text[b.End:min(len(b.Text), b.End+windowBytes)], f.limit)
		texts[i] = engine.Sequence{IDs: e.IDs, Types: e.Types, At: at}
	}
	return all, f.model.Run(ctx, texts, func(i int, logits []float32) {
		words := f.vocabulary.After(blanks[i].Text[:blanks[i].Start])
		scores := make([]float32, len(words))
		for j, w := range words {
			scores[j] = logits[w.ID]
		}
		kernel.Softmax(logits)
		for _, j := range fmath.Largest(scores, n) {
			all[i] = append(all[i], Fill{words[j].Text, min(1, float64(logits[words[j].ID]))})
		}
	})
}
