package store

import (
	"errors"
	"io"
	"io/fs"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

func TestAWriteIsWholeOrNothing(t *testing.T) {
	s, err := At(t.TempDir())
	fixture.Must(t, err)
	content := func(text string, failure error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, failure)
		}
	}
	fixture.Must(t, s.Create(t.Context(), "a/b", content("first", nil)))
	if err := s.Create(t.Context(), "a/b", content("second", nil)); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Create gives %v", err)
	}
	for _, name := range []string{"a/b", "a/c"} {
		if err := s.Write(t.Context(), name, content("half", io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("a failed Write gives %v", err)
		}
	}
	data, err := ReadAll(t.Context(), s, "a/b")
	fixture.Must(t, err)
	if all, err := s.Glob(t.Context(), "**"); string(data) != "first" || len(all) != 1 {
		t.Errorf("the store holds %q in %v, %v", data, all, err)
	}
}
