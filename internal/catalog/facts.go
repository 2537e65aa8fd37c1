package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// Facts are all that a finished run is judged by.
type Facts struct {
	Kind     *Kind
	Settings map[string]any
	// Labels are the model's, less any for nonsense.
	Labels   []string
	Defaults Defaults
	// Target is the label that --target-label names, and Threshold and Floor are as --threshold and --abstain-below gave them. Each may be empty.
	Target, Threshold, Floor string
	metrics.Summary
	Evidence *evidence.Set
	// Small has the rows of each table that IsSmall.
	Small map[*Table]any
	// Scan reads any other, and gives a pointer to each row. Aims are those for which a report wants thresholds.
	Scan func(of *Table, see func(row any)) error
	Aims Aims
	// Wavering is the share of each table's texts that got another label when they were only asked about again. It is zero for a steady model.
	Wavering map[*Table]findings.Share

	DataName                string
	InputRows, SelectedRows int64
	IsInAudit               bool
	// IsWeighted says that its sample favours some rows.
	IsWeighted bool
	// Main is the run that says most of the audited rows, which may be this one.
	Main *Facts
}

// Setting is one of the run's settings as text, or empty.
func (r *Facts) Setting(name string) string {
	if r.Settings[name] == nil {
		return ""
	}
	return fmt.Sprint(r.Settings[name])
}

// settingsAs takes those that a struct has. Any that a damaged manifest lacks stay zero.
func settingsAs[T any](settings map[string]any) (typed T) {
	data, _ := json.Marshal(settings) // they came from JSON
	_ = json.Unmarshal(data, &typed)
	return typed
}

// smallRows are a copy of a table's.
func smallRows[T any](r *Facts, of *Table) []T {
	rows, _ := r.Small[of].([]T)
	return slices.Clone(rows)
}

// Defaults are labels to which nonsense may rightly fall. Rows that the model gives one of
// them say nothing of rubbish, and a random text that gets one counts as refused.
type Defaults map[string]bool

// Refuse reports whether a label is one of them, or the model's abstaining.
func (d Defaults) Refuse(label string) bool { return d[label] || label == schemas.Abstained }

// Names lists them in order.
func (d Defaults) Names() []string { return slices.Sorted(maps.Keys(d)) }

// A Cure makes counter-examples to one finding: training rows that are edited as the audit edited its own, and keep their labels.
type Cure struct {
	// Edit gives the text itself where it has nothing to change.
	Edit func(row schemas.Row, r *rand.Rand) string
	// Trigger is a shortcut's. Rows that hold it may have the wrong label, so nothing is made of them.
	Trigger []string
	// Labels, if set, are those of the rows that it is for. Each of those then gives so many Copies.
	Labels []string
	Copies float64
	// AddsSentence says that it adds one which has no bearing on the label. A few such rows teach as much as many.
	AddsSentence bool
}
