package tokenizer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
)

// A Model is what config.json says that bears on its tokenizer.
type Model struct {
	// Family is its model_type, and Class its tokenizer_class.
	Family, Class string
	// SavedBy is the major version of transformers that saved it, or 0.
	SavedBy int
}

// These classes of transformers do just what their files say. Any other may have code of its own, such as a word segmenter.
var (
	sendingTypes = strings.Fields("bert convbert deberta debertav2 electra fnet funnel herbert mobilebert rembert squeezebert xlnet")
	// These send token types in transformers 4, and none from version 5 on.
	onceSendingTypes = strings.Fields("albert pretrained tokenizersbackend")
	sendingNoTypes   = strings.Fields(`bart bigbird bloom camembert distilbert gemma gpt2 gptneox led llama longformer
		mbart mpnet mt5 openaigpt qwen2 roberta t5 xlmroberta`)
)

// class is the tokenizer's class, as the lists above spell it.
func (s *settings) class(m Model) string {
	name := cmp.Or(s.Class, m.Class, m.Family)
	name = strings.TrimSuffix(name, "Fast")
	name = strings.TrimSuffix(name, "Tokenizer")
	return strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name))
}

// checkClass refuses a tokenizer that names code which drivel lacks.
func (s *settings) checkClass(m Model) error {
	named := cmp.Or(s.Class, m.Class)
	isKnown := slices.Contains(slices.Concat(sendingTypes, onceSendingTypes, sendingNoTypes), s.class(m))
	switch {
	case len(s.AutoMap) > 0 && string(s.AutoMap) != "null":
		return fault.Unsupported("its tokenizer_config.json has an auto_map, which names code of its own")
	case named != "" && !isKnown:
		return fault.Unsupported("its tokenizer_class is %s, which drivel lacks", named)
	}
	return nil
}

// sendsTypes reports whether transformers would give the model token_type_ids. Without them, it takes every token's as 0.
func (s *settings) sendsTypes(m Model) bool {
	if s.InputNames != nil {
		return slices.Contains(s.InputNames, "token_type_ids")
	}
	class := s.class(m)
	if slices.Contains(onceSendingTypes, class) {
		return m.SavedBy < 5 && class != "tokenizersbackend"
	}
	return !slices.Contains(sendingNoTypes, class)
}
