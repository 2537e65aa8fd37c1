package metrics

import (
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A Summary is a run's table of that name.
type Summary []schemas.Metric

// Metric finds a row, by a label that is empty for all rows. If there is none, its Metric is empty.
func (s Summary) Metric(name, label string) schemas.Metric {
	for _, m := range s {
		if m.Metric == name && optional.Value(m.Label) == label {
			return m
		}
	}
	return schemas.Metric{}
}

// Count is the value of a metric that counts, over all rows.
func (s Summary) Count(name string) int64 { return int64(optional.Value(s.Metric(name, "").Value)) }

// Overall gives a metric over all rows, once for each of the run's models.
func (s Summary) Overall(name string) (found []schemas.Metric) {
	for _, m := range s {
		if m.Metric == name && m.Label == nil {
			found = append(found, m)
		}
	}
	return found
}
