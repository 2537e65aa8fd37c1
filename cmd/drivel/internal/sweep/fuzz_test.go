package sweep

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzCells(f *testing.F) {
	f.Add([]byte("flags: &f\n  seed: [1, 2]\n  tag: {a: b}\nmodels:\n  M/..: {<<: *f, model: x}\ndatasets:\n  d: |\n    a.csv\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		cells, err := Cells(data)
		if err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Fatalf("it names no line: %v", err)
		}
		for _, c := range cells {
			if name := c.Name(); !filepath.IsLocal(name) || filepath.Base(name) != name {
				t.Fatalf("a cell's folder is %q", name)
			}
		}
	})
}
