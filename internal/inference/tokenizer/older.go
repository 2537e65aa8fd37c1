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
func describeOlder(read func(string) ([]byte, error), family string, s *settings) (*description, error) {
	d, err := describeVocabulary(read, family, s)
	if err != nil {
		return nil, err
	}
	var extra map[string]int32
	if _, err := readJSON(read, "added_tokens.json", &extra); err != nil {
		return nil, err
	}
	for _, content := range slices.Sorted(maps.Keys(extra)) {
		d.AddedTokens = append(d.AddedTokens, addedToken{ID: extra[content], Content: content, Normalized: content != string(s.Mask)})
	}
	return d, nil
}

func describeVocabulary(read func(string) ([]byte, error), family string, s *settings) (*description, error) {
	for _, name := range []string{"vocab.txt", "merges.txt", "spiece.model", "sentencepiece.bpe.model", "spm.model"} {
		switch data, err := read(name); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case name == "vocab.txt":
			return describeWordPiece(data, s)
		case name == "merges.txt":
			return describeBPE(read, data, s)
		default:
			m, err := parsePieceModel(data)
			if err != nil {
				return nil, fault.Invalid("%s: %w", name, err)
			}
			return describePieces(m, family, s)
		}
	}
	return nil, fault.Invalid("it has no tokenizer.json, vocab.txt, merges.txt or SentencePiece model; save the tokenizer into the same folder")
}

func describeBPE(read func(string) ([]byte, error), merges []byte, s *settings) (*description, error) {
	d := &description{PreTokenizer: &splitterJSON{Type: "ByteLevel", PrefixSpace: new(false)}, Model: modelJSON{Type: "BPE"}}
	if found, err := readJSON(read, "vocab.json", &d.Model.Vocab); !found {
		return nil, cmp.Or(err, fault.Invalid("it has merges.txt but no vocab.json"))
	}
	for line := range strings.Lines(string(merges)) {
		if pair := strings.Split(strings.TrimRight(line, "\r\n"), " "); len(pair) == 2 && pair[0] != "#version:" {
			d.Model.Merges = append(d.Model.Merges, mergeJSON(pair))
		}
	}
	// Nearly every token but the 256 bytes is made by a merge.
	if tokens := len(d.Model.Vocab.ids); len(d.Model.Merges) < (tokens-300)/10*9 {
		return nil, fault.Invalid("merges.txt has %d merges for the %d tokens of vocab.json, so it is cut short", len(d.Model.Merges), tokens)
	}
	s.orNamed("<unk>", "<s>", "</s>", "<pad>", "<mask>")
	return d, d.frame("RobertaProcessing", s, true)
}

func describeWordPiece(data []byte, s *settings) (*description, error) {
	ids := map[string]int32{}
	var next int32
	for line := range strings.Lines(string(data)) {
		ids[strings.TrimRight(line, "\r\n")] = next
		next++
	}
	s.orNamed("[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]")
	d := &description{
		Normalizer:   &normalizerJSON{Type: "BertNormalizer", CleanText: true, Chinese: true, Lowercase: true},
		PreTokenizer: &splitterJSON{Type: "BertPreTokenizer"},
		Model:        modelJSON{Type: "WordPiece", Vocab: vocabulary{ids: ids}, Unknown: string(s.Unknown), Prefix: "##", Longest: 100},
	}
	return d, d.frame("BertProcessing", s, false)
}

func (s *settings) orNamed(unknown, cls, sep, pad, mask tokenName) {
	s.Unknown, s.Cls, s.Sep = cmp.Or(s.Unknown, unknown), cmp.Or(s.Cls, cls), cmp.Or(s.Sep, sep)
	s.Pad, s.Mask = cmp.Or(s.Pad, pad), cmp.Or(s.Mask, mask)
}

// frame adds the special tokens, and the post-processor that puts them around a text.
func (d *description) frame(processor string, s *settings, maskTakesSpace bool) error {
	for _, name := range []tokenName{s.Unknown, s.Cls, s.Sep, s.Pad, s.Mask} {
		if id, ok := d.Model.Vocab.ids[string(name)]; ok {
			d.AddedTokens = slices.DeleteFunc(d.AddedTokens, func(old addedToken) bool { return old.ID == id })
			d.AddedTokens = append(d.AddedTokens, addedToken{ID: id, Content: string(name), Special: true, Lstrip: maskTakesSpace && name == s.Mask})
		} else if name == s.Cls || name == s.Sep {
			return fault.Invalid("its vocabulary lacks the token %s", name)
		}
	}
	entry := func(name tokenName) [2]any { return [2]any{name, float64(d.Model.Vocab.ids[string(name)])} }
	d.PostProcessor = &processorJSON{Type: processor, Cls: entry(s.Cls), Sep: entry(s.Sep)}
	return nil
}
