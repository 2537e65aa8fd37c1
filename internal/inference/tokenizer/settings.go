package tokenizer

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
)

// settings are tokenizer_config.json and the small files beside it.
type settings struct {
	MaxTokens          float64 `json:"model_max_length"`
	Lowercase          *bool   `json:"do_lower_case"`
	StripAccents       *bool   `json:"strip_accents"`
	Chinese            *bool   `json:"tokenize_chinese_chars"`
	PrefixSpace        *bool   `json:"add_prefix_space"`
	KeepAccents        bool    `json:"keep_accents"`
	SplitByPunctuation bool    `json:"split_by_punct"`
	TruncationSide     string  `json:"truncation_side"`
	SplitSpecial       bool    `json:"split_special_tokens"`

	Class      string          `json:"tokenizer_class"`
	AutoMap    json.RawMessage `json:"auto_map"`
	InputNames []string        `json:"model_input_names"`

	Unknown tokenName `json:"unk_token"`
	Cls     tokenName `json:"cls_token"`
	Sep     tokenName `json:"sep_token"`
	Pad     tokenName `json:"pad_token"`
	Mask    tokenName `json:"mask_token"`

	Added map[int32]addedToken `json:"added_tokens_decoder"`
}

// A tokenName is saved as a string or as an object.
type tokenName string

func (n *tokenName) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(n))
	}
	var t addedToken
	err := json.Unmarshal(data, &t)
	*n = tokenName(t.Content)
	return err
}

func readSettings(read func(string) ([]byte, error)) (*settings, error) {
	s := new(settings)
	for _, name := range []string{"special_tokens_map.json", "tokenizer_config.json"} {
		if _, err := readJSON(read, name, s); err != nil {
			return nil, err
		}
	}
	if s.TruncationSide == "left" {
		return nil, fault.Unsupported("its tokenizer cuts long texts at their start, which is not supported")
	}
	return s, nil
}

// override lets the settings win over tokenizer.json, as transformers does.
func (s *settings) override(d *description) {
	if n := d.Normalizer; n != nil && n.Type == "BertNormalizer" {
		if s.Lowercase != nil {
			n.Lowercase = *s.Lowercase
		}
		if s.StripAccents != nil {
			n.StripAccents = s.StripAccents
		}
		if s.Chinese != nil {
			n.Chinese = *s.Chinese
		}
	}
	if p := d.PreTokenizer; p != nil && p.Type == "ByteLevel" && s.PrefixSpace != nil {
		p.PrefixSpace = s.PrefixSpace
	}
	for _, id := range slices.Sorted(maps.Keys(s.Added)) {
		t := s.Added[id]
		t.ID = id
		d.AddedTokens = slices.DeleteFunc(d.AddedTokens, func(old addedToken) bool { return old.Content == t.Content })
		d.AddedTokens = append(d.AddedTokens, t)
	}
}

// matchedInText leaves out the special tokens if a literal one in a text is to be cut like any other word.
func (s *settings) matchedInText(all []addedToken) []addedToken {
	if !s.SplitSpecial {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(t addedToken) bool { return t.Special })
}
