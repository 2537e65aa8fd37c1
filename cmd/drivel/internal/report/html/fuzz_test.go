package html_test

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/drivel-go/drivel/cmd/drivel/internal/gate"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/html"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/overview"
	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fixture"
)

// Whatever a manifest says, the run is reviewed or refused as the user's mistake.
func FuzzManifest(f *testing.F) {
	stored := fixture.Path("testdata/released/format-1/audit/rubbish")
	data, err := os.ReadFile(filepath.Join(stored, "manifest.json"))
	fixture.Must(f, err)
	fixture.AddJSON(f, data)
	f.Add([]byte(`{"format_version":1,"command":"rubbish"}`))
	folder := f.TempDir()
	fixture.Must(f, os.CopyFS(folder, os.DirFS(stored)))
	f.Fuzz(func(t *testing.T, data []byte) {
		fixture.Must(t, os.WriteFile(filepath.Join(folder, "manifest.json"), data, 0o644))
		runs, _, err := results.Find(t.Context(), folder)
		if err == nil {
			_, unfound := overview.Findings(t.Context(), runs, nil)
			_, unchecked := gate.Defaults().Check(t.Context(), runs, runs)
			unwritten := html.Page{Runs: runs}.Write(t.Context(), io.Discard)
			err = cmp.Or(unfound, unchecked, unwritten)
		}
		if err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Fatal(err)
		}
	})
}
