package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/suggest"
	"github.com/drivel-go/drivel/schemas"
)

// DefaultsSetting has the default labels that a job was given by itself.
const DefaultsSetting = "default_labels"

// SetDefaults names the labels to which nonsense may rightly fall, and counts each run's Summary again
// without them. Their own rows of it stay as they are. Each name must be a label of some run.
// With no names, it takes those of the first audit or run that was given any, so that all the runs are judged alike.
func SetDefaults(ctx context.Context, runs []*Run, names []string, same map[string]string) error {
	for _, r := range runs {
		if len(names) == 0 && r.Audit != nil {
			names = r.Audit.DefaultLabels
		}
		if own, _ := r.Settings[DefaultsSetting].([]any); len(names) == 0 {
			for _, name := range own {
				names = append(names, fmt.Sprint(name))
			}
		}
	}
	for _, name := range names {
		known := false
		for _, r := range runs {
			if own, err := labels.Match([]string{name}, r.Labels, same); err == nil {
				r.Defaults[own[name]] = true
				known = true
			}
		}
		if !known && len(runs) > 0 {
			return fault.Flag("default-label", "is %q, but the model's labels are %q%s", name, runs[0].Labels, suggest.Ending(name, runs[0].Labels))
		}
	}
	for _, r := range runs {
		if len(r.Defaults) > 0 && r.Kind.HasDefaults {
			if err := r.recount(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) recount(ctx context.Context) error {
	tally := metrics.Tally{}
	err := r.replay(ctx, func(_ *catalog.Subject, observations []metrics.Observation) {
		for _, o := range observations {
			tally.Record(o)
		}
	})
	if err != nil {
		return err
	}
	isDefault := func(m schemas.Metric) bool { return r.Defaults[optional.Value(m.Label)] }
	summary := slices.DeleteFunc(r.Kind.Summarise(tally, r.Settings), isDefault)
	for _, stored := range r.Summary {
		if isDefault(stored) {
			summary = append(summary, stored)
		}
	}
	r.Summary = summary
	return nil
}
