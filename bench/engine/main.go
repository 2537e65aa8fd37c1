// Engine is the bare loop that the benchmarks time. Its arguments are a model and
// a precision. It answers each JSON array of texts on standard input with their
// logits and the seconds that they took, and an empty one with the CPU's peak.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drivel-go/drivel/internal/inference/kernel"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/models"
)

func main() {
	ctx := context.Background()
	model, err := models.OpenClassifier(ctx, models.Spec{URI: os.Args[1], Precision: os.Args[2], Options: map[string]string{models.OptionEveryLabel: "true"}})
	if err != nil {
		log.Fatal(err)
	}
	out := json.NewEncoder(os.Stdout)
	for in := json.NewDecoder(os.Stdin); err == nil && in.More(); {
		var texts []string
		if err := in.Decode(&texts); err != nil {
			log.Fatal(err)
		}
		if len(texts) == 0 {
			name, _ := kernel.Active() // opening the model has checked it
			err = out.Encode(map[string]any{"kernel": name, "peak": peak(os.Args[2] == "int8")})
			continue
		}
		inputs := make([]models.Input, len(texts))
		for i, text := range texts {
			inputs[i].Text = text
		}
		start := time.Now()
		var outputs []models.Output
		if outputs, err = model.Classify(ctx, inputs); err == nil {
			err = out.Encode(map[string]any{"seconds": time.Since(start).Seconds(), "outputs": outputs})
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

// peak is the operations a second of all cores, at their best of several tries,
// on products that stay in the first-level cache.
func peak(quantized bool) float64 {
	const repeats, tries = 10_000, 8
	rows, cols, depth := 12, 16, 256
	switch name, _ := kernel.Active(); {
	case name == "amx" && quantized:
		rows, cols, depth = 32, 32, 160
	case name == "amx", name == "avx512":
		cols, depth = 64, 96
	}
	if quantized {
		depth *= 4
	}
	var all atomic.Int64
	var cores sync.WaitGroup
	for range pool.Size() {
		cores.Go(func() {
			a, c, w := new(kernel.Matrix).Resize(rows, depth), new(kernel.Matrix).Resize(rows, cols), new(kernel.Matrix).Resize(cols, depth)
			packed, weights, bytes := new(kernel.Packed), kernel.QuantizeLayer(w), new(kernel.Bytes)
			packed.PackTransposed(w)
			bytes.Quantize(a)
			least := time.Hour
			for range tries {
				start := time.Now()
				for range repeats {
					if quantized {
						kernel.MultiplyBytes(c, bytes, weights, nil)
					} else {
						kernel.Multiply(c, a, packed, nil)
					}
				}
				least = min(least, time.Since(start))
			}
			all.Add(int64(2 * repeats * float64(rows*cols*depth) / least.Seconds()))
		})
	}
	cores.Wait()
	return float64(all.Load())
}
