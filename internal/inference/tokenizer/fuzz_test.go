package tokenizer

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/drivel-go/drivel/internal/fixture"
)

const awkward = " Ab  ab’s e\u0301 👩‍👩‍👧 [SEP]<mask> שלום 中 ﬁ1,"

// exercise checks that ids are in the vocabulary and offsets in the text.
func exercise(t *testing.T, tokenizer *Tokenizer, text string) {
	tokens := tokenizer.Tokens(text)
	for _, token := range tokens {
		if token.ID < 0 || int(token.ID) >= tokenizer.Size || token.Start < 0 || token.Start > token.End || token.End > len(text) {
			t.Fatalf("%q gives %+v, with %d ids", text, token, tokenizer.Size)
		}
	}
	if e := tokenizer.Frame(tokens, tokens, 9); len(e.IDs) != len(e.Types) || e.TextKept > len(tokens) {
		t.Fatalf("got %+v", e)
	}
	if tokenizer.Frame(nil, tokens, 9); tokenizer.Mask != "" {
		tokenizer.Vocabulary().After(text)
		if e, at := tokenizer.FrameMask(text, text, 16); at < 0 || at >= len(e.IDs) {
			t.Fatalf("the mask is at %d of %v", at, e.IDs)
		}
	}
}

func exerciseFiles(t *testing.T, family string, files map[string][]byte) {
	tokenizer, err := Load(func(name string) ([]byte, error) {
		if data, ok := files[name]; ok {
			return data, nil
		}
		return nil, fs.ErrNotExist
	}, Model{Family: family})
	if err == nil {
		exercise(t, tokenizer, awkward)
	}
}

func FuzzText(f *testing.F) {
	var tokenizers []*Tokenizer
	for _, name := range []string{"bert", "roberta", "xlm-roberta", "albert", "deberta", "modernbert"} {
		tokenizer, err := Load(func(file string) ([]byte, error) { return os.ReadFile(fixture.Model(name + "/" + file)) }, Model{Family: strings.Replace(name, "deberta", "deberta-v2", 1)})
		fixture.Must(f, err)
		tokenizers = append(tokenizers, tokenizer)
	}
	f.Add(awkward)
	f.Fuzz(func(t *testing.T, text string) {
		for i := 0; i < len(tokenizers) && utf8.ValidString(text); i++ {
			exercise(t, tokenizers[i], text)
		}
	})
}

func FuzzTokenizerJSON(f *testing.F) {
	const added = `"added_tokens":[{"id":1,"content":"<mask>","lstrip":true,"normalized":true}]`
	fixture.AddJSON(f, []byte(`{`+added+`,"normalizer":{"type":"BertNormalizer","lowercase":true},"pre_tokenizer":{"type":"BertPreTokenizer"},`+
		`"post_processor":{"type":"BertProcessing","cls":["a",2],"sep":["u",0]},"model":{"type":"WordPiece","unk_token":"u","vocab":{"u":0,"a":2,"##b":3}}}`))
	fixture.AddJSON(f, []byte(`{`+added+`,"pre_tokenizer":{"type":"ByteLevel","add_prefix_space":true},"post_processor":{"type":"TemplateProcessing",`+
		`"single":[{"SpecialToken":{"id":"s"}},{"Sequence":{"id":"A"}}],"pair":[{"Sequence":{"id":"A"}},{"Sequence":{"id":"B","type_id":1}}],"special_tokens":{"s":{"ids":[0]}}},`+
		`"model":{"type":"BPE","vocab":{"a":0,"b":2,"ab":3},"merges":["a b"]}}`))
	fixture.AddJSON(f, []byte(`{`+added+`,"normalizer":{"type":"Sequence","normalizers":[{"type":"NFKD"},{"type":"Replace","pattern":{"Regex":" +"},"content":"b"},`+
		`{"type":"Precompiled","precompiled_charsmap":"BAAAAAEAAAAA"}]},"pre_tokenizer":{"type":"Metaspace","replacement":"▁"},`+
		`"model":{"type":"Unigram","unk_id":0,"vocab":[["u",0],["<mask>",0],["a",-1.5],["▁",-1]]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		exerciseFiles(t, "bert", map[string][]byte{"tokenizer.json": data, "tokenizer_config.json": []byte(`{"mask_token":"<mask>"}`)})
	})
}

func FuzzOlderFiles(f *testing.F) {
	var pieces []byte
	for _, piece := range []string{"<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]", "▁", "a"} {
		pieces = protowire.AppendBytes(append(pieces, 0x0a), protowire.AppendString([]byte{0x0a}, piece))
	}
	f.Add(pieces, []byte(`{"do_lower_case":true}`), uint8(0))
	f.Add([]byte("[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n##b\n"), []byte(`{"added_tokens_decoder":{"7":{"content":"x"}},"mask_token":{"content":"[MASK]"}}`), uint8(3))
	f.Add([]byte("#version: 0.2\na b\n"), []byte(`{"add_prefix_space":true}`), uint8(4))
	f.Fuzz(func(t *testing.T, data, config []byte, choice uint8) {
		kind := [][2]string{
			{"albert", "spiece.model"}, {"xlm-roberta", "sentencepiece.bpe.model"}, {"deberta-v2", "spm.model"}, {"bert", "vocab.txt"}, {"roberta", "merges.txt"},
		}[choice%5]
		files := map[string][]byte{kind[1]: data, "tokenizer_config.json": config}
		if kind[0] == "roberta" {
			files["vocab.json"] = []byte(`{"<s>":0,"<pad>":1,"</s>":2,"<unk>":3,"<mask>":4,"a":5,"b":6,"ab":7}`)
		}
		exerciseFiles(t, kind[0], files)
	})
}
