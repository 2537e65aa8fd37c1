package tokenizer

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

func folder(path string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(path, name)) }
}

func (t *Tokenizer) ids(context, text string, limit int) []int32 {
	if context == "" {
		return t.Frame(nil, t.Tokens(text), limit).IDs
	}
	return t.Frame(t.Tokens(context), t.Tokens(text), limit).IDs
}

func eachTiny(t *testing.T, test func(t *testing.T, tok *Tokenizer, expected string)) {
	t.Helper()
	files, _ := filepath.Glob(fixture.Model("*/expected.jsonl"))
	if len(files) == 0 {
		t.Fatal("no fixtures")
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			var config struct {
				Family string `json:"model_type"`
			}
			if data, err := folder(filepath.Dir(file))("config.json"); err == nil {
				fixture.Must(t, json.Unmarshal(data, &config))
			}
			tok, err := Load(folder(filepath.Dir(file)), Model{Family: config.Family})
			fixture.Must(t, err)
			test(t, tok, file)
		})
	}
}

func TestIDsAndOffsetsMatchHuggingFace(t *testing.T) {
	eachTiny(t, func(t *testing.T, tok *Tokenizer, expected string) {
		for _, want := range fixture.Lines[struct {
			Context, Text string
			IDs           []int32
			Offsets       [][2]int
		}](t, expected) {
			if diff := cmp.Diff(want.IDs, tok.ids(want.Context, want.Text, tok.MaxTokens)); diff != "" {
				t.Errorf("ids of %q:\n%s", want.Text, diff)
				continue
			}
			for i, token := range tok.Tokens(want.Text)[:len(want.Offsets)] {
				// Ours also owns the space before it, and both of two characters that were normalised to one.
				got, span := [2]int{token.Start, token.End}, want.Offsets[i]
				extra := want.Text[min(got[0], span[0]):span[0]] + want.Text[span[1]:max(got[1], span[1])]
				if _, plain := tok.model.(*wordPiece); plain && got != span || span[0] < got[0] || span[1] > got[1] || len([]rune(strings.TrimSpace(extra))) > 1 {
					t.Errorf("token %d of %q is at %v, want %v", i, want.Text, got, want.Offsets[i])
				}
			}
		}
	})
}

func TestAnyTextGivesOrderedTokensWithinTheLimit(t *testing.T) {
	eachTiny(t, func(t *testing.T, tok *Tokenizer, _ string) {
		fixture.Property(t, func(t *rapid.T) {
			text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })).Draw(t, "text")
			start := 0
			for _, token := range tok.Tokens(text) {
				if token.Start < start || token.End < token.Start || token.End > len(text) || int(token.ID) >= tok.Size {
					t.Fatalf("bad token %+v", token)
				}
				start = token.Start
			}
			limit := rapid.IntRange(8, 20).Draw(t, "limit")
			if ids := tok.ids(rapid.String().Draw(t, "context"), text, limit); len(ids) > limit {
				t.Fatalf("%d ids", len(ids))
			}
		})
	})
}

func TestBrokenFiles(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"no tokenizer.json":          {},
		"tokenizer.json: unexpected": {"tokenizer.json": `{"model":`},
		`normalizer "Magic"`:         {"tokenizer.json": `{"normalizer":{"type":"Magic"}}`},
		"lacks the token [CLS]":      {"vocab.txt": "a\nb\n"},
		"negative id":                {"tokenizer.json": `{"model":{"type":"WordPiece","unk_token":"u","vocab":{"u":-1}}}`},
	} {
		_, err := Load(folder(fixture.Write(t, files)), Model{Family: "bert"})
		fixture.Invalid(t, err, want)
	}
}

var withReal = flag.Bool("real", false, "also tokenize the public datasets")

func TestRealTokenizersOnEveryDataset(t *testing.T) {
	sets := fixture.Lines[struct {
		Path    string
		Options dataset.Options
		IDs     map[string]string
	}](t, fixture.Path("testdata/real/datasets.jsonl"))
	for _, name := range slices.Sorted(maps.Keys(sets[0].IDs)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := fixture.Hub(t, name)
			tok, err := Load(func(file string) ([]byte, error) {
				path, err := repo.Path(t.Context(), file)
				if err != nil {
					return nil, err
				}
				return os.ReadFile(path)
			}, Model{})
			fixture.Must(t, err)
			for _, set := range sets {
				if set.Path != "" && !*withReal {
					continue
				}
				digest := sha256.New()
				for _, row := range rowsOf(t, set.Path, set.Options) {
					fmt.Fprintln(digest, tok.ids(row.Context, row.Text, 512))
				}
				if got := fmt.Sprintf("%x", digest.Sum(nil)[:8]); got != set.IDs[name] {
					t.Errorf("the ids of %q differ from Hugging Face's", set.Path)
				}
			}
		})
	}
}

// rowsOf reads a dataset. The one with no path is the awkward texts of the tiny fixtures.
func rowsOf(t *testing.T, path string, o dataset.Options) (rows []schemas.Row) {
	t.Helper()
	if path == "" {
		return fixture.Lines[schemas.Row](t, fixture.Model("bert/expected.jsonl"))
	}
	d, splits, err := dataset.Open(t.Context(), fixture.Data(t, path), o)
	fixture.Must(t, err)
	for row, err := range d.Rows(t.Context(), splits[0]) {
		fixture.Must(t, err)
		rows = append(rows, row)
	}
	return rows
}
