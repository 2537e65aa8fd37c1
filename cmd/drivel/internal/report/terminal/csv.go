package terminal

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/drivel-go/drivel/cmd/drivel/internal/sheet"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
)

// WriteSweepCSV writes every metric of every cell, for a spreadsheet.
func WriteSweepCSV(w io.Writer, cells []*review.Run) error {
	keys := []string{"dataset", "model"}
	for _, c := range cells {
		for _, key := range slices.Sorted(maps.Keys(c.Tags)) {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	number := func(v *float64) string {
		if v == nil {
			return ""
		}
		return strconv.FormatFloat(*v, 'g', -1, 64)
	}
	var records [][]string
	add := func(texts []string, numbers ...string) {
		for i := range texts {
			texts[i] = sheet.Text(texts[i])
		}
		records = append(records, append(texts, numbers...))
	}
	add(append(slices.Clone(keys), "run_id", "metric", "label", "target_model", "value", "low", "high", "n"))
	for _, c := range cells {
		for _, m := range c.Summary {
			var texts []string
			for _, key := range keys {
				texts = append(texts, c.Tags[key])
			}
			add(append(texts, m.RunID, m.Metric, optional.Value(m.Label), optional.Value(m.Model)), number(m.Value), number(m.Low), number(m.High), fmt.Sprint(m.N))
		}
	}
	// Without the mark, Excel reads UTF-8 as its own code page.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(records)
}
