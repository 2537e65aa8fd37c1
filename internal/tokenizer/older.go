package tokenizer

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
)

// describeOlder reads a tokenizer that was saved before tokenizer.json.
func describeOlder(read func(string) ([]byte, error), s *settings) (*description, error) {
	data, err := read("vocab.txt")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Invalid("it has no tokenizer.json or vocab.txt; save the tokenizer into the same folder")
	} else if err != nil {
		return nil, err
	}
	d, err := describeWordPiece(data, s)
	if err != nil {
		return nil, err
	}
	extra := vocabulary{}
	if _, err := readJSON(read, "added_tokens.json", &extra); err != nil {
		return nil, err
	}
	for _, content := range slices.Sorted(maps.Keys(extra)) {
		d.AddedTokens = append(d.AddedTokens, addedToken{ID: extra[content], Content: content, Normalized: true})
	}
	return d, nil
}

func describeWordPiece(data []byte, s *settings) (*description, error) {
	ids := vocabulary{}
	var next int32
	for line := range strings.Lines(string(data)) {
		ids[strings.TrimRight(line, "\r\n")] = next
		next++
	}
	s.orNamed("[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]")
	d := &description{
		Normalizer:   &normalizerJSON{Type: "BertNormalizer", CleanText: true, Chinese: true, Lowercase: true},
		PreTokenizer: &splitterJSON{Type: "BertPreTokenizer"},
		Model:        modelJSON{Type: "WordPiece", Vocab: ids, Unknown: string(s.Unknown), Prefix: "##", Longest: 100},
	}
	return d, d.frame("BertProcessing", s)
}

func (s *settings) orNamed(unknown, cls, sep, pad, mask tokenName) {
	s.Unknown, s.Cls, s.Sep = cmp.Or(s.Unknown, unknown), cmp.Or(s.Cls, cls), cmp.Or(s.Sep, sep)
	s.Pad, s.Mask = cmp.Or(s.Pad, pad), cmp.Or(s.Mask, mask)
}

// frame adds the special tokens, and the post-processor that puts them around a text.
func (d *description) frame(processor string, s *settings) error {
	for _, name := range []tokenName{s.Unknown, s.Cls, s.Sep, s.Pad, s.Mask} {
		if id, ok := d.Model.Vocab[string(name)]; ok {
			d.AddedTokens = append(d.AddedTokens, addedToken{ID: id, Content: string(name), Special: true})
		} else if name == s.Cls || name == s.Sep {
			return fault.Invalid("its vocabulary lacks the token %s", name)
		}
	}
	entry := func(name tokenName) [2]any { return [2]any{name, float64(d.Model.Vocab[string(name)])} }
	d.PostProcessor = &processorJSON{Type: processor, Cls: entry(s.Cls), Sep: entry(s.Sep)}
	return nil
}
