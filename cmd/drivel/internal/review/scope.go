package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/labels"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// SetDefaults names the labels to which nonsense may rightly fall, and counts each run's Summary again
// without them. Their own rows of it stay as they are. Each name must be a label of some run.
func SetDefaults(ctx context.Context, runs []*Run, names []string, same map[string]string) error {
	for _, name := range names {
		known := false
		for _, r := range runs {
			if own, err := labels.Match([]string{name}, r.Labels, same); err == nil {
				r.Defaults[own[name]], known = true, true
			}
		}
		if !known && len(runs) > 0 {
			return fault.Invalid("--default-label is %q, but the model's labels are %q", name, runs[0].Labels)
		}
	}
	for _, r := range runs {
		if len(r.Defaults) > 0 && (r.Command == "rubbish" || r.Command == "transfer") {
			if err := r.recount(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) recount(ctx context.Context) error {
	tally := metrics.Tally{}
	if err := r.Observe(ctx, false, func(_ uint64, o metrics.Observation) { tally.Record(o) }); err != nil {
		return err
	}
	stored := slices.DeleteFunc(r.Summary, func(m schemas.Metric) bool { return m.Label == nil || !r.Defaults[*m.Label] })
	if r.Command == "transfer" {
		r.Summary = tally.TransferSummary(r.Targets())
	} else {
		r.Summary = tally.Summary(metrics.Rubbish)
	}
	r.Summary = append(slices.DeleteFunc(r.Summary, func(m schemas.Metric) bool { return m.Label != nil && r.Defaults[*m.Label] }), stored...)
	return nil
}

// Targets are the names of a transfer's models.
func (r *Run) Targets() (names []string) {
	targets, _ := r.Settings["targets"].([]any)
	for _, name := range targets {
		names = append(names, fmt.Sprint(name))
	}
	return names
}

// Metric finds a row of the summary, by a label that is empty for all rows. If there is none, its Metric is empty.
func (r *Run) Metric(name, label string) schemas.Metric { return terminal.Find(r.Summary, name, label) }

// Count is the value of a metric that counts, over all rows.
func (r *Run) Count(name string) int64 { return int64(*cmp.Or(r.Metric(name, "").Value, new(0.0))) }

// Observe tells what each row gives to the metrics, under a key that the same row has in
// any run: a hash of its id if byID is set and it has one, or else of its texts.
func (r *Run) Observe(ctx context.Context, byID bool, see func(key uint64, o metrics.Observation)) error {
	example := func(e schemas.Example) (int64, uint64) { return e.RowIndex, rowKey(byID, e.Source, e.Context, e.Text) }
	switch r.Command {
	case "predict":
		return observe(ctx, r, "predictions", see, func(p *schemas.Prediction) (int64, uint64) { return example(p.Example) })
	case "rubbish":
		return observe(ctx, r, "rubbish", see, func(p *schemas.Rubbish) (int64, uint64) { return example(p.Example) })
	case "transfer":
		return observe(ctx, r, "transfers", see, func(p *schemas.Transfer) (int64, uint64) { return example(p.Example) })
	}
	return observe(ctx, r, "perturbations", see, func(p *schemas.Perturbation) (int64, uint64) {
		return p.RowIndex, rowKey(byID, p.Source, p.Context, &p.Text)
	})
}

func rowKey(byID bool, s schemas.Source, first, text *string) uint64 {
	if byID && s.ID != nil {
		return seed.Hash(0, *s.ID)
	}
	return seed.Hash(0, orEmpty(first), orEmpty(text))
}

// observe gathers the rows of a table that come from one input row.
func observe[T any](ctx context.Context, r *Run, table string, see func(uint64, metrics.Observation), identify func(*T) (row int64, key uint64)) error {
	var held []T
	var heldRow int64
	var heldKey uint64
	flush := func() {
		r.Defaults.Observe(held, func(o metrics.Observation) { see(heldKey, o) })
		held = held[:0]
	}
	for one, err := range Rows[T](ctx, r, table) {
		if err != nil {
			return err
		}
		row, key := identify(&one)
		if row != heldRow {
			flush()
		}
		held, heldRow, heldKey = append(held, one), row, key
	}
	flush()
	return nil
}
