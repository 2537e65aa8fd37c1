package review

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
)

// What a sound run keeps to. A verdict goes by these, and the gate does unless it is given others.
const (
	MostErrorRate   = 0.01
	LeastJudgedRate = 0.5
)

// Errors gives the share of a run's rows that ended in an error, and says how many those are.
func (r *Run) Errors() (rate float64, count string) {
	failed := r.mostRows("rows_error")
	rate = float64(failed) / float64(r.SelectedRows)
	count = fmt.Sprintf("%s of %s rows", humanize.Comma(failed), humanize.Comma(r.SelectedRows))
	// Some jobs count apart the rows that the model refused, since they do not ask it about all.
	refused, asked := r.Count("rows_refused"), r.Count("rows_read")
	if refused == 0 {
		return rate, count
	}
	rate += (1 - rate) * float64(refused) / float64(asked)
	ofAsked := fmt.Sprintf("%s of the %s rows that the model was asked about", humanize.Comma(refused), humanize.Comma(asked))
	if failed == 0 {
		return rate, ofAsked
	}
	return rate, count + ", and " + ofAsked
}

// Judged gives the share of a run's rows that show something of the model, and says what became of the rest.
func (r *Run) Judged() (rate float64, count string) {
	judged := r.SelectedRows
	var fates []string
	for _, m := range r.Kind.Metrics {
		if rows := r.mostRows(m.Name); m.Unjudged && rows > 0 {
			judged -= rows
			fates = append(fates, m.Title)
		}
	}
	count = fmt.Sprintf("%s of %s rows; the rest were %s", humanize.Comma(judged), humanize.Comma(r.SelectedRows), strings.Join(fates, ", or "))
	return float64(judged) / float64(r.SelectedRows), count
}

// mostRows is the value of a count or, for a run of several models, the most that any one had.
func (r *Run) mostRows(metric string) (n int64) {
	for _, m := range r.Overall(metric) {
		n = max(n, int64(optional.Value(m.Value)))
	}
	return n
}

// Unsteadiness says how the model's own wavering accounts for most of the labels that a set saw change. It is empty if it does not.
func (s Set) Unsteadiness() string {
	// Less than this could make no finding.
	const negligible = 0.01
	r, flipRate := s.Main(), 0.0
	if edited := s.Giving("everyday_flip_rate"); edited != nil {
		r = edited
		flipRate = optional.Value(r.Metric("everyday_flip_rate", "").Value)
	}
	again := r.Repeats[r.Kind.Main().Name]
	low, _ := metrics.Wilson(again.Flipped, again.Asked)
	if again.Asked == 0 || low <= negligible || 2*float64(again.Flipped) < flipRate*float64(again.Asked) {
		return ""
	}
	return fmt.Sprintf("%d of %d texts got another label when the model was asked again", again.Flipped, again.Asked)
}
