package models_test

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

// Whatever config.json says of real weights, the model runs or is refused as the user's mistake.
func FuzzConfig(f *testing.F) {
	folders := map[string]string{}
	for _, family := range []string{"bert", "distilbert", "albert", "deberta", "modernbert"} {
		data, err := os.ReadFile(fixture.Model(family + "/config.json"))
		folder := f.TempDir()
		fixture.Must(f, errors.Join(err, os.CopyFS(folder, os.DirFS(fixture.Model(family)))))
		folders[gjson.GetBytes(data, "model_type").Str] = folder
		fixture.AddJSON(f, data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		defer models.Release()
		folder := cmp.Or(folders[gjson.GetBytes(data, "model_type").Str], folders["bert"])
		fixture.Must(t, os.WriteFile(filepath.Join(folder, "config.json"), data, 0o644))
		model, err := models.OpenClassifier(t.Context(), models.Spec{URI: folder})
		if err == nil {
			_, err = model.Classify(t.Context(), []models.Input{{Context: "A dog runs.", Text: "A good film, and a long one."}})
		}
		if err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Fatalf("%v\n%s", err, data)
		}
	})
}
