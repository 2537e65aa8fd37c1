package fasttext

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fixture"
)

func read(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(fixture.Path("testdata/fasttext/" + name))
	fixture.Must(tb, err)
	return data
}

func TestAFileCutAnywhereIsRefused(t *testing.T) {
	for _, name := range []string{"hs.bin", "hs.ftz", "many-labels.ftz"} {
		data := read(t, name)
		for size := 0; size < len(data); size += 1 + size/50 {
			if _, err := Parse(data[:size]); !errors.Is(err, fault.ErrInvalid) {
				t.Fatalf("%d bytes of %s give %v", size, name, err)
			}
		}
		_, err := Parse(data[:len(data)-1])
		fixture.Invalid(t, err, "cut short", "ends within its output matrix")
		_, err = Parse(append(data, 0))
		fixture.Invalid(t, err, "goes on after")
	}
}

func TestAFileThatIsWrittenOverStopsItsModel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.bin")
	fixture.Must(t, os.WriteFile(path, read(t, "softmax.bin"), 0o644))
	f, err := Open(path)
	fixture.Must(t, err)
	score := func(m *Model) { m.Logits("a warm story", new(Scratch)) }
	fixture.Must(t, f.Use(score))
	fixture.Must(t, os.Truncate(path, 0))
	fixture.Invalid(t, f.Use(score), "written over")
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"softmax.ftz", "hs.ftz", "ova.ftz", "ns.bin", "many-labels.ftz", "vectors.bin"} {
		f.Add(read(f, name), "A warm café, 中文 </s> x")
	}
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		m, err := Parse(data)
		if err != nil {
			if !errors.Is(err, fault.ErrInvalid) {
				t.Fatal(err)
			}
			return
		}
		logits, unread := m.Logits(text, new(Scratch))
		if logits != nil && len(logits) != len(m.Labels()) || unread > len(text) {
			t.Fatalf("%d logits for %d labels, and %d bytes unread", len(logits), len(m.Labels()), unread)
		}
	})
}
