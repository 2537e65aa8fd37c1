package pipelines

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

const indexKey = "index"

// index commits the arms that build finds in the rows, and prices the run from them.
func (r *run) index(ctx context.Context, dir workdir.Dir, p SensitivityParams, build stage) error {
	err := r.once(ctx, dir, indexKey, func() error {
		ctx, end := progress.Begin(ctx, "Indexing", "rows", 0, r.estimate.SelectedRows)
		defer end()
		return r.pipeline(ctx, "index", func(s beam.Scope) error {
			arms, err := build(s, beam.ParDo(s, &readFn{Dir: dir, Count: true}, beam.Reshuffle(s, r.keyedChunks(s))))
			if err == nil {
				beam.Reshuffle(s, beam.ParDo(s, &commitFn{Dir: dir}, arms))
			}
			return err
		})
	})
	var arms []schemas.Arm
	if err == nil {
		err = dir.Load(ctx, indexKey, &arms)
	}
	if err != nil {
		return err
	}
	settings := method.Settings(p.Bandit)
	calls, size := settings.Forecast(arms)
	// A scout takes over most of the replacements.
	each := float64(settings.Take())
	r.estimate.Queries, r.estimate.CoreSeconds = calls, float64(calls)*r.cost.seconds(size)*(1-0.75*r.cost.ScoutSaving*each/(each+1.5))
	if r.lever = (lever{"--budget %.0f", calls}); settings.Exhaustive {
		r.lever.flag += " in place of --exhaustive"
	}
	r.describeIndex(ctx, p, arms)
	return nil
}

func (r *run) describeIndex(ctx context.Context, p SensitivityParams, arms []schemas.Arm) {
	found := map[string]bool{}
	for _, a := range arms {
		found[a.Word] = true
	}
	missing := slices.DeleteFunc(slices.Clone(p.Words.Only), func(term string) bool { return found[words.TermName(term)] })
	if len(missing) > 0 {
		why := "are in no row"
		if len(arms) == p.Index.MaxWords {
			why = "are too rare for --max-words"
		} else if p.Index.MinCount > 1 {
			why = "are in fewer rows than --min-count"
		}
		what := "lines of --words"
		if p.Verify.Run != "" {
			what = "words to verify"
		}
		progress.Warnf(ctx, "%d of the %s %s, such as %q.", len(missing), what, why, missing[:min(5, len(missing))])
	}
	settings, count := method.Settings(p.Bandit), humanize.Comma(int64(len(arms)))
	if inPlay := settings.InPlay(len(arms)); inPlay < len(arms) {
		progress.Notef(ctx, "%s words, of which this budget starts on the %s most frequent.", count, humanize.Comma(int64(inPlay)))
	} else {
		progress.Notef(ctx, "%s %s.", count, english.PluralWord(len(arms), "word", ""))
	}
}
