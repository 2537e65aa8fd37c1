package sizing

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/gauge"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/transforms/batch"
)

// Halving prices a search for shortcuts, and says how many candidates it tries. It refuses one that has too little to go on.
func Halving(ctx context.Context, classifier, embedder batch.Cost, settings shortcuts.Settings, c shortcuts.Candidates) (run.Forecast, error) {
	if err := c.Check(); err != nil {
		return run.Forecast{}, err
	}
	found, tried := c.Coverage.Candidates, c.Coverage.Tried
	if tried < found {
		progress.Notef(ctx, "%s candidate words and phrases, of which this budget tries %s.", humanize.Comma(found), humanize.Comma(tried))
	} else {
		progress.Notef(ctx, "%s candidate words and phrases.", humanize.Comma(found))
	}
	f := settings.Forecast(c)
	scouted := float64(f.Short)*classifier.OfQuery(f.ShortBytes) + float64(f.Whole)*classifier.OfQuery(f.WholeBytes)
	seconds := scouted*(1-classifier.ScoutSaving) + float64(f.Exact)*classifier.OfQuery(f.WholeBytes) + float64(f.Embedded)*embedder.OfQuery(f.ShortBytes)
	return run.Forecast{Calls: f.Calls(), CoreSeconds: seconds, Hint: gauge.Hint{Flag: "--budget %.0f", Now: f.Calls(), Least: shortcuts.LeastBudget}}, nil
}
