package models_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

// BenchmarkClassify is for profiling. Its texts share almost nothing, so no memo helps.
func BenchmarkClassify(b *testing.B) {
	path, err := fixture.Hub(b, fixture.SST2).Path(b.Context(), "vocab.txt")
	fixture.Must(b, err)
	data, err := os.ReadFile(path)
	fixture.Must(b, err)
	words := slices.DeleteFunc(strings.Fields(string(data)), func(w string) bool { return strings.Trim(w, "abcdefghijklmnopqrstuvwxyz") != "" })
	r := rand.New(rand.NewPCG(1, 1))
	for _, precision := range []string{"fp32", "int8"} {
		for _, length := range []int{12, 25, 256} {
			b.Run(fmt.Sprint(precision, "/", length), func(b *testing.B) {
				c, err := models.OpenClassifier(b.Context(), models.Spec{URI: fixture.SST2, Precision: precision})
				fixture.Must(b, err)
				inputs := make([]models.Input, 3072/length)
				for b.Loop() {
					for i := range inputs {
						text := make([]string, length-2)
						for j := range text {
							text[j] = words[r.IntN(len(words))]
						}
						inputs[i].Text = strings.Join(text, " ")
					}
					classify(b, c, inputs...)
				}
				b.ReportMetric(float64(b.N*len(inputs)*length)/b.Elapsed().Seconds(), "tokens/s")
			})
		}
	}
}
