package html

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/schemas"
)

func comma(n any) string { return humanize.Comma(reflect.ValueOf(n).Int()) }

func percent(v float64) string {
	if v < 1 {
		v = min(v, 0.999) // so that only the whole is 100%
	}
	return fmt.Sprintf("%.1f%%", 100*v)
}

// brief is a metric's value to three figures.
func brief(metric string, v *float64) string {
	if v != nil && catalog.EstimatorOf(metric).IsPercentage() {
		return percent(*v)
	}
	return terminal.Figure(metric, v)
}

func range95(m schemas.Metric) string {
	if m.Low == nil {
		return ""
	}
	return strings.TrimSuffix(brief(m.Metric, m.Low), "%") + "–" + brief(m.Metric, m.High)
}

// short bounds a name that the user chose.
func short(s string) string { return fmt.Sprintf("%.400s", text.Snip(s, 60, "…")) }

// figureIn is the number that a cell shows, for sorting.
var figureIn = strings.NewReplacer(",", "", "%", "").Replace
