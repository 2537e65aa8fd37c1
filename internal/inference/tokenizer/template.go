package tokenizer

import (
	"errors"
	"fmt"
	"slices"
)

// A template lays out a model's input.
type template []piece

// A piece is some special ids or, if there are none, the first or second text.
type piece struct {
	ids    []int32
	part   int
	typeID int32
}

func (t template) specials() (n int) {
	for _, p := range t {
		n += len(p.ids)
	}
	return n
}

type processorJSON struct {
	Type          string
	Single, Pair  []struct{ SpecialToken, Sequence *pieceJSON }
	SpecialTokens map[string]struct{ IDs []int32 } `json:"special_tokens"`
	Cls, Sep      [2]any
	Processors    []*processorJSON
}

type pieceJSON struct {
	ID     string
	TypeID int32 `json:"type_id"`
}

func bertTemplates(cls, sep int32) (single, pair template) {
	single = template{{ids: []int32{cls}}, {}, {ids: []int32{sep}}}
	return single, append(single[:3:3], piece{part: 1, typeID: 1}, piece{ids: []int32{sep}, typeID: 1})
}

func (p *processorJSON) build() (single, pair template, err error) {
	if p == nil || p.Type == "ByteLevel" { // which only trims offsets
		return template{{}}, template{{}, {part: 1, typeID: 1}}, nil
	}
	cls, _ := p.Cls[1].(float64)
	sep, _ := p.Sep[1].(float64)
	switch p.Type {
	case "BertProcessing":
		single, pair = bertTemplates(int32(cls), int32(sep))
		return single, pair, nil
	case "RobertaProcessing":
		single, _ = bertTemplates(int32(cls), int32(sep))
		return single, append(single[:3:3], single[2], piece{part: 1}, single[2]), nil
	case "Sequence":
		framing := slices.DeleteFunc(p.Processors, func(step *processorJSON) bool { return step == nil || step.Type == "ByteLevel" })
		if len(framing) <= 1 {
			return append(framing, nil)[0].build()
		}
	case "TemplateProcessing":
		single, err1 := p.template(p.Single, 1)
		pair, err2 := p.template(p.Pair, 2)
		return single, pair, errors.Join(err1, err2)
	}
	return nil, nil, fmt.Errorf("the post-processor %q is not supported", p.Type)
}

func (p *processorJSON) template(items []struct{ SpecialToken, Sequence *pieceJSON }, parts int) (template, error) {
	var t template
	next := 0
	for _, item := range items {
		switch special, text := item.SpecialToken, item.Sequence; {
		case special != nil && len(p.SpecialTokens[special.ID].IDs) > 0:
			t = append(t, piece{ids: p.SpecialTokens[special.ID].IDs, typeID: special.TypeID})
		case text != nil && text.ID == string(rune('A'+next)):
			t = append(t, piece{part: next, typeID: text.TypeID})
			next++
		default:
			return nil, errors.New("the post-processor's template has an unknown piece")
		}
	}
	if next != parts {
		return nil, fmt.Errorf("the post-processor's template holds %d texts, not %d", next, parts)
	}
	return t, nil
}
