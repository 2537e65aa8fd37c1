package tokenizer

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/drivel-go/drivel/internal/fault"
)

// A pieceModel is what matters of a SentencePiece .model file.
type pieceModel struct {
	pieces  []scoredPiece
	kind    uint64
	unknown int32
	charMap []byte
}

type scoredPiece struct {
	text  string
	score float64
	// whole pieces, which are control or user-defined, are matched before normalising.
	whole bool
}

// fields calls use for each field of a protocol buffer, with its number or its bytes.
func fields(data []byte, use func(field protowire.Number, n uint64, bytes []byte) error) error {
	for len(data) > 0 {
		field, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return protowire.ParseError(size)
		}
		_, _, tag := protowire.ConsumeTag(data)
		var n uint64
		var bytes []byte
		switch kind {
		case protowire.VarintType:
			n, _ = protowire.ConsumeVarint(data[tag:])
		case protowire.Fixed32Type:
			bits, _ := protowire.ConsumeFixed32(data[tag:])
			n = uint64(bits)
		case protowire.BytesType:
			bytes, _ = protowire.ConsumeBytes(data[tag:])
		}
		if err := use(field, n, bytes); err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}

func parsePieceModel(data []byte) (*pieceModel, error) {
	const unigramKind, control, userDefined = 1, 3, 4
	m := &pieceModel{kind: unigramKind}
	err := fields(data, func(section protowire.Number, _ uint64, message []byte) error {
		var p scoredPiece
		err := fields(message, func(field protowire.Number, n uint64, bytes []byte) error {
			// The numbers are those of sentencepiece_model.proto.
			switch [2]protowire.Number{section, field} {
			case [2]protowire.Number{1, 1}:
				p.text = string(bytes)
			case [2]protowire.Number{1, 2}:
				p.score = float64(math.Float32frombits(uint32(n)))
			case [2]protowire.Number{1, 3}:
				p.whole = n == control || n == userDefined
			case [2]protowire.Number{2, 3}:
				m.kind = n
			case [2]protowire.Number{2, 40}:
				m.unknown = int32(n)
			case [2]protowire.Number{3, 2}:
				m.charMap = bytes
			}
			return nil
		})
		if section == 1 {
			m.pieces = append(m.pieces, p)
		}
		return err
	})
	if err == nil && (m.kind != unigramKind || len(m.pieces) < 4) {
		err = errors.New("it is not a Unigram model")
	}
	return m, err
}

var numberAndComma = regexp.MustCompile(`\d,$`)

// describePieces converts a SentencePiece model as transformers does for its family.
func describePieces(m *pieceModel, family string, s *settings) (*description, error) {
	d := &description{PreTokenizer: &splitterJSON{Type: "Metaspace", Replacement: "▁"}, Model: modelJSON{Type: "Unigram", UnknownID: &m.unknown}}
	rule := func(pattern patternJSON, with string) *normalizerJSON {
		return &normalizerJSON{Type: "Replace", Pattern: pattern, Content: with}
	}
	var steps []*normalizerJSON
	step := func(when bool, kinds ...string) {
		for _, kind := range kinds {
			if when {
				steps = append(steps, &normalizerJSON{Type: kind, Left: true, Right: true})
			}
		}
	}
	lower := s.Lowercase == nil && family == "albert" || s.Lowercase != nil && *s.Lowercase
	last := []*normalizerJSON{{Type: "Precompiled", CharMap: m.charMap}, rule(patternJSON{Regex: " {2,}"}, " ")}
	processor, pieces := "BertProcessing", m.pieces
	switch family {
	case "xlm-roberta":
		s.orNamed("<unk>", "<s>", "</s>", "<pad>", "<mask>")
		processor, m.unknown = "RobertaProcessing", 3
		pieces = append(append([]scoredPiece{{text: "<s>"}, {text: "<pad>"}, {text: "</s>"}, {text: "<unk>"}}, pieces[3:]...), scoredPiece{text: "<mask>"})
		last = []*normalizerJSON{last[0], {Type: "Strip", Right: true}, last[1]}
	case "deberta-v2":
		s.orNamed("[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]")
		step(lower, "Lowercase")
		step(true, "Strip")
		if s.SplitByPunctuation {
			return nil, fault.Invalid("split_by_punct is not supported")
		}
	case "albert", "xlnet":
		if family == "xlnet" {
			s.orNamed("<unk>", "<cls>", "<sep>", "<pad>", "<mask>")
		}
		s.orNamed("<unk>", "[CLS]", "[SEP]", "<pad>", "[MASK]")
		steps = append(steps, rule(patternJSON{String: "``"}, `"`), rule(patternJSON{String: "''"}, `"`))
		step(!s.KeepAccents, "NFKD", "StripAccents")
		step(lower, "Lowercase")
		for i, p := range pieces {
			if numberAndComma.MatchString(p.text) {
				pieces[i].score -= 100
			}
		}
	default:
		return nil, fault.Invalid("a SentencePiece model alone does not say how %q frames its texts; save the tokenizer again, to get a tokenizer.json", family)
	}
	d.Normalizer = &normalizerJSON{Type: "Sequence", Normalizers: append(steps, last...)}
	for i, p := range pieces {
		if d.Model.Vocab.add(p.text, p.score); p.whole {
			d.AddedTokens = append(d.AddedTokens, addedToken{ID: int32(i), Content: p.text})
		}
	}
	err := d.frame(processor, s, family != "deberta-v2")
	if err == nil && family == "xlnet" {
		err = d.frameAtEnd(s)
	}
	return d, err
}

// frameAtEnd is XLNet's template.
func (d *description) frameAtEnd(s *settings) error {
	const a, sep = `{"Sequence": {"id": "A"}}, {"SpecialToken": {"id": "sep"}},`, `{"SpecialToken": {"id": "sep", "type_id": 1}},`
	const b, cls = `{"Sequence": {"id": "B", "type_id": 1}},`, `{"SpecialToken": {"id": "cls", "type_id": 2}}`
	ids := d.Model.Vocab.ids
	d.PostProcessor = &processorJSON{
		Type: "TemplateProcessing", SpecialTokens: map[string]struct{ IDs []int32 }{"sep": {[]int32{ids[string(s.Sep)]}}, "cls": {[]int32{ids[string(s.Cls)]}}},
	}
	return json.Unmarshal([]byte(`{"single": [`+a+cls+`], "pair": [`+a+b+sep+cls+`]}`), d.PostProcessor)
}
