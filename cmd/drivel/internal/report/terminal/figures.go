package terminal

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// Figure writes a metric's value as a reader expects it.
func Figure(metric string, v *float64) string {
	if v != nil && catalog.EstimatorOf(metric).IsPercentage() {
		return percent(*v)
	}
	return catalog.Brief(metric, v)
}

func percent(v float64) string { return fmt.Sprintf("%.2f%%", 100*v) }

// Interval writes a metric's interval, if it has one.
func Interval(m schemas.Metric) string {
	if m.Low == nil {
		return ""
	}
	return strings.TrimSuffix(Figure(m.Metric, m.Low), "%") + "–" + Figure(m.Metric, m.High)
}

// spread is a metric and its interval, briefly and with no unit.
func spread(m schemas.Metric) string {
	brief := func(v *float64) string {
		switch estimator := catalog.EstimatorOf(m.Metric); {
		case v != nil && estimator.IsPercentage():
			return fmt.Sprintf("%.1f", 100*(*v))
		case v != nil && estimator == metrics.Amount:
			return humanize.Comma(int64(*v + 0.5))
		}
		return Figure(m.Metric, v)
	}
	if m.Low == nil {
		return brief(m.Value)
	}
	return fmt.Sprintf("%s (%s–%s)", brief(m.Value), brief(m.Low), brief(m.High))
}

// Score writes a regression head's output.
func Score(v float64) string { return fmt.Sprintf("%.3f", v) }
