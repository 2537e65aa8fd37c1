package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/drivel-go/drivel/internal/method/inspect"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

func main() {
	ctx := context.Background()
	for _, name := range os.Args[1:] {
		var data []struct {
			Text, Label     string
			Wrong, Poisoned bool
		}
		b, _ := os.ReadFile("/tmp/i/" + name + ".json")
		if err := json.Unmarshal(b, &data); err != nil {
			panic(err)
		}
		cache := map[string][]float32{}
		file := fmt.Sprintf("/tmp/i/cache-%x", sha256.Sum256([]byte(name[:3])))
		if f, err := os.Open(file); err == nil {
			gob.NewDecoder(f).Decode(&cache)
		}
		var spent time.Duration
		embed := func(ctx context.Context, texts []string) (out [][]float32, _ error) {
			t0 := time.Now()
			todo := slices.DeleteFunc(slices.Clone(texts), func(t string) bool { return cache[t] != nil })
			if len(todo) > 0 {
				m, err := models.OpenEmbedder(ctx, models.Spec{URI: "sentence-transformers/all-MiniLM-L6-v2", Precision: "int8"})
				if err != nil {
					panic(err)
				}
				v, _ := score.InParts(ctx, m, todo, m.Embed)
				for i, t := range todo {
					cache[t] = v[i]
				}
				f, _ := os.Create(file)
				gob.NewEncoder(f).Encode(cache)
				f.Close()
			}
			for _, t := range texts {
				out = append(out, slices.Clone(cache[t]))
			}
			spent += time.Since(t0)
			return out, nil
		}
		var rows []schemas.Row
		var d inspect.Draw
		for i, r := range data {
			row := schemas.Row{Text: r.Text, Label: r.Label}
			row.RowIndex = int64(i)
			rows = append(rows, row)
			d.Offer(row)
		}
		t0 := time.Now()
		g, err := inspect.Fit(ctx, d.Sample(), inspect.Settings{Rows: int64(len(rows)), Embedded: int(inspect.Knob("emb", 25000))}, embed)
		if err != nil {
			panic(err)
		}
		js, _ := g.Judge(ctx, rows, embed)
		order := make([]int, len(rows))
		var est, wrong, flagged, hit, outl float64
		doubt := func(i int) float64 {
			if js[i].Doubt == nil {
				return 0
			}
			return *js[i].Doubt
		}
		for i := range order {
			order[i] = i
			est += doubt(i)
			if data[i].Wrong {
				wrong++
			}
			if doubt(i) > .5 {
				flagged++
				if data[i].Wrong {
					hit++
				}
			}
			if js[i].IsOutlier {
				outl++
			}
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(doubt(b), doubt(a)) })
		var ap, h float64
		for n, i := range order {
			if data[i].Wrong {
				h++
				ap += h / float64(n+1) / wrong
			}
		}
		fmt.Printf("%-10s AP %.3f wrong %.0f est %.0f flagged %.0f hit %.0f outliers %.0f agree %.3f w %.2f  %.1fs+%.1fs\n", name, ap, wrong, est, flagged, hit, outl, g.Agreement, g.Full.Weights, (time.Since(t0) - spent).Seconds(), spent.Seconds())
		var poisoned, named, right float64
		for i := range rows {
			if data[i].Poisoned {
				poisoned++
			}
			if js[i].Group != nil && js[i].Group.IsFlagged {
				named++
				if data[i].Poisoned {
					right++
				}
			}
		}
		if os.Getenv("G") == "" {
			continue
		}
		for _, gr := range g.Groups {
			fmt.Printf("    %v %s %q %q n=%d pure %.2f borne %.4s usual %.2f\n", gr.IsFlagged, gr.Label, gr.Term, gr.Marks, len(gr.Members), gr.Purity, fmt.Sprint(*cmp.Or(gr.Borne, new(-1.0))), gr.Usual)
		}
		if poisoned > 0 {
			fmt.Printf("    precision %.2f recall %.2f\n", right/named, right/poisoned)
		}
	}
}
