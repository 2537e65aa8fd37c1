//go:build onnx

package models_test

import (
	"path/filepath"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

func TestONNXMatchesPyTorch(t *testing.T) {
	for _, name := range []string{"onnx-words", "onnx-xlnet"} {
		_, want := cases(t, name)
		matchLogits(t, fixture.Model(name+"/model.onnx"), append(want, want...))
	}
}

func TestUnusableONNXModels(t *testing.T) {
	graph := fixture.Model("onnx-words/model.onnx")
	for want, spec := range map[string]models.Spec{
		"no such file":        {URI: "absent.onnx"},
		"cannot load it":      {URI: filepath.Join(fixture.Write(t, map[string]string{"a.onnx": "text"}), "a.onnx")},
		"no tokenizer.json":   {URI: filepath.Join(altered(t, "onnx-words", "tokenizer.json", "", ""), "model.onnx")},
		"needs an NVIDIA GPU": {URI: graph, Options: map[string]string{models.OptionDevice: "cuda"}},
	} {
		_, err := models.ResolveClassifier(t.Context(), spec)
		fixture.Invalid(t, err, want)
	}
}

func TestATextThatAnONNXGraphRefusesIsOnlyThatTextsFault(t *testing.T) {
	// The word gets an id past the end of the graph's embeddings.
	folder := altered(t, "onnx-words", "tokenizer.json", `"vocab": {`, `"vocab": {"zebra": 9999,`)
	got := classify(t, open(t, filepath.Join(folder, "model.onnx")), models.Input{Text: "a zebra"}, models.Input{Text: "a film"})
	if got[0].Err == nil || got[1].Err != nil || len(got[1].Logits) != 2 {
		t.Errorf("got %+v", got)
	}
}
