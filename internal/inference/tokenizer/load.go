package tokenizer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"

	"github.com/drivel-go/drivel/internal/fault"
)

// A description is tokenizer.json, or what older files amount to.
type description struct {
	AddedTokens   []addedToken `json:"added_tokens"`
	Normalizer    *normalizerJSON
	PreTokenizer  *splitterJSON  `json:"pre_tokenizer"`
	PostProcessor *processorJSON `json:"post_processor"`
	Model         modelJSON
}

// Load reads a model's tokenizer. read gives one of the model's files, or fs.ErrNotExist.
func Load(read func(name string) ([]byte, error), m Model) (*Tokenizer, error) {
	s, err := readSettings(read)
	if err != nil {
		return nil, err
	}
	if err := s.checkClass(m); err != nil {
		return nil, err
	}
	d := new(description)
	found, err := readJSON(read, "tokenizer.json", d)
	if err == nil && !found {
		d, err = describeOlder(read, m.Family, s)
	}
	if err != nil {
		return nil, err
	}
	s.override(d)
	t, err := d.build(s.matchedInText(d.AddedTokens))
	if err != nil {
		return nil, fault.Unsupported("its tokenizer: %w", err)
	}
	t.untyped = !s.sendsTypes(m)
	t.findMask(d.AddedTokens, s.Mask)
	if s.MaxTokens > 0 && s.MaxTokens < math.MaxInt32 { // "no limit" is saved as 1e30
		t.MaxTokens = int(s.MaxTokens)
	}
	return t, nil
}

func readJSON(read func(string) ([]byte, error), name string, into any) (found bool, err error) {
	data, err := read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return false, fault.Invalid("%s: %w", name, err)
	}
	return true, nil
}

// build finds only some of the added tokens in a text.
func (d *description) build(matched []addedToken) (*Tokenizer, error) {
	t := &Tokenizer{raw: added{}, normalized: added{}, pieces: d.Model.Vocab.ids, spelling: d.PreTokenizer.spelling()}
	var errs [4]error
	t.normalize, errs[0] = d.Normalizer.build()
	t.split, errs[1] = d.PreTokenizer.build()
	t.model, errs[2] = d.Model.build()
	t.single, t.pair, errs[3] = d.PostProcessor.build()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	var lowest int32
	note := func(ids ...int32) {
		for _, id := range ids {
			lowest, t.Size = min(lowest, id), max(t.Size, int(id)+1)
		}
	}
	for _, a := range d.AddedTokens {
		note(a.ID)
	}
	for _, a := range matched {
		if a.Normalized {
			t.normalized.add(a, spell(t.normalize(chars(a.Content))))
		} else {
			t.raw.add(a, a.Content)
		}
	}
	for _, id := range d.Model.Vocab.ids {
		note(id)
	}
	for _, p := range append(t.single[:len(t.single):len(t.single)], t.pair...) {
		note(p.ids...)
		lowest = min(lowest, p.typeID)
	}
	if lowest < 0 {
		return nil, errors.New("it has a negative id")
	}
	return t, nil
}
