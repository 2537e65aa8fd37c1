package tokenizer

import (
	"encoding/json"
	"fmt"
)

// A model cuts one word into tokens, which it appends.
type model interface {
	encode(tokens []Token, word []char) []Token
	// unknownID is the token for what it cannot spell.
	unknownID() int32
}

type modelJSON struct {
	Type         string
	Vocab        vocabulary
	Merges       []mergeJSON
	Unknown      string `json:"unk_token"`
	UnknownID    *int32 `json:"unk_id"`
	Prefix       string `json:"continuing_subword_prefix"`
	Suffix       string `json:"end_of_word_suffix"`
	Longest      int    `json:"max_input_chars_per_word"`
	ByteFallback bool   `json:"byte_fallback"`
	FuseUnknown  bool   `json:"fuse_unk"`
	IgnoreMerges bool   `json:"ignore_merges"`
}

// A vocabulary is saved as ids by piece or, with scores, as a list.
type vocabulary struct {
	ids    map[string]int32
	scores []float64
}

func (v *vocabulary) add(piece string, score float64) {
	if v.ids == nil {
		v.ids = map[string]int32{}
	}
	v.ids[piece], v.scores = int32(len(v.scores)), append(v.scores, score)
}

func (v *vocabulary) UnmarshalJSON(data []byte) error {
	if *v = (vocabulary{}); data[0] != '[' {
		return json.Unmarshal(data, &v.ids)
	}
	var entries [][2]any
	err := json.Unmarshal(data, &entries)
	for _, e := range entries {
		piece, _ := e[0].(string)
		score, _ := e[1].(float64)
		v.add(piece, score)
	}
	return err
}

func (m *modelJSON) build() (model, error) {
	unknown, hasUnknown := m.Vocab.ids[m.Unknown]
	// Early files name no type.
	switch untyped := m.Type == ""; {
	case m.Type == "BPE", untyped && m.Merges != nil:
		return m.buildBPE()
	case m.Type == "Unigram", untyped && m.Vocab.scores != nil:
		return m.buildUnigram()
	case m.Type != "WordPiece" && m.Type != "WordLevel" && !untyped:
		return nil, fmt.Errorf("the model %q is not supported", m.Type)
	case !hasUnknown:
		return nil, fmt.Errorf("the vocabulary lacks the unknown token %q", m.Unknown)
	case m.Type == "WordPiece", m.Longest > 0:
		return &wordPiece{m.Vocab.ids, m.Prefix, unknown, m.Longest}, nil
	}
	return &wordLevel{m.Vocab.ids, unknown}, nil
}

// wordLevel has one id for each word.
type wordLevel struct {
	ids     map[string]int32
	unknown int32
}

func (w *wordLevel) unknownID() int32 { return w.unknown }

func (w *wordLevel) encode(tokens []Token, word []char) []Token {
	id, ok := w.ids[spell(word)]
	if !ok {
		id = w.unknown
	}
	return append(tokens, token(id, word))
}
