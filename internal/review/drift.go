package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/schemas"
)

const driftBins = 10

// A Drift is how far one sensitivity run lies from another.
type Drift struct {
	// KL is the divergence, in nats, of the run's histogram of sensitivity from the baseline's.
	KL float64 `json:"kl_divergence"`
	// Words and BaselineWords are those histograms, in tenths from 0 to 1.
	Words         [driftBins]int `json:"histogram"`
	BaselineWords [driftBins]int `json:"baseline_histogram"`
	// Risen are the words whose flip rate's interval lies wholly above the baseline's, the farthest first.
	Risen []Rise `json:"became_sensitive"`
	// Unlike names the settings that differ and move the histogram by themselves.
	Unlike []string `json:"unlike_settings"`
}

// A Rise is a word's flip rate in the baseline and now.
type Rise struct {
	Word   string  `json:"word"`
	Before float64 `json:"baseline_flip_rate"`
	After  float64 `json:"flip_rate"`
	gap    float64
}

// CanDrift reports whether a run has the words that a Drift is of.
func (r *Run) CanDrift() bool { return slices.Contains(r.Kind.Tables, catalog.Words) }

// HasDrift reports whether two sensitivity runs have the same labels, and have each tried a word.
func (r *Run) HasDrift(baseline *Run, same map[string]string) bool {
	_, unlike := r.MatchLabels(baseline, same)
	return unlike == nil && r.Count("pulls") > 0 && baseline.Count("pulls") > 0
}

// DriftOf compares two sensitivity runs, which need share neither data nor model.
func DriftOf(ctx context.Context, run, baseline *Run) (*Drift, error) {
	d := &Drift{Risen: []Rise{}, Unlike: []string{}}
	before, err := histogram(ctx, baseline, &d.BaselineWords)
	if err != nil {
		return nil, err
	}
	after, err := histogram(ctx, run, &d.Words)
	if err != nil {
		return nil, err
	}
	// Half a word in each bin keeps an empty one from making the divergence infinite.
	share := func(count, words int) float64 { return (float64(count) + 0.5) / (float64(words) + 0.5*driftBins) }
	for bin := range driftBins {
		p := share(d.Words[bin], len(after))
		q := share(d.BaselineWords[bin], len(before))
		d.KL += float64(p * fmath.Log(p/q))
	}
	for word, w := range after {
		if old := before[word]; old.FlipRate != nil && w.FlipRate != nil && *w.FlipRateLow > *old.FlipRateHigh {
			d.Risen = append(d.Risen, Rise{word, *old.FlipRate, *w.FlipRate, *w.FlipRateLow - *old.FlipRateHigh})
		}
	}
	slices.SortFunc(d.Risen, func(a, b Rise) int { return cmp.Or(cmp.Compare(b.gap, a.gap), cmp.Compare(a.Word, b.Word)) })
	d.Unlike = append(d.Unlike, run.Unlike(baseline)...)
	return d, nil
}

func histogram(ctx context.Context, r *Run, bins *[driftBins]int) (map[string]schemas.Word, error) {
	words := map[string]schemas.Word{}
	for w, err := range Rows[schemas.Word](ctx, r, catalog.Words) {
		if err != nil {
			return nil, err
		}
		if w.Sensitivity != nil {
			words[w.Word] = w
			bins[max(0, min(driftBins-1, int(*w.Sensitivity*driftBins)))]++
		}
	}
	if len(words) == 0 {
		return nil, fault.Invalid("%s tried no word, so it has no drift", r.Location)
	}
	return words, nil
}
