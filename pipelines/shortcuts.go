package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/shortcuts"
)

// ShortcutsParams configure Shortcuts. Start from ShortcutsDefaults.
type ShortcutsParams struct {
	// Embedder judges what words mean. With no Precision, it runs in int8 where it can.
	Embedder models.Spec
	// Budget is the most texts that are put to the classifier.
	Budget int64
	// Words are candidates beside the input's and the model's own.
	Words []string
	// StopEarly is that of shortcuts.Params.
	StopEarly bool
}

// ShortcutsDefaults are those of the transforms.
func ShortcutsDefaults() ShortcutsParams {
	p := shortcuts.Defaults()
	return ShortcutsParams{Embedder: p.Embedder, Budget: p.Budget}
}

// Validate reports every bad field, by the name of its flag.
func (p ShortcutsParams) Validate() error {
	return shortcuts.Params{Budget: p.Budget, Words: p.Words}.Validate()
}

// Shortcuts names the words that set the model's label although their meaning
// has no bearing on it. It writes the tables shortcuts, insertions and summary.
func Shortcuts(ctx context.Context, job Job, p ShortcutsParams) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return job.runTask(ctx, func(ctx context.Context, basis run.Basis) (run.Task, error) {
		searchers, err := identity.OpenSearchers(ctx, basis.Model, job.Model.Precision)
		if err != nil {
			return run.Task{}, err
		}
		return shortcutsTask(ctx, basis, searchers, p)
	})
}

// shortcutsTask is this graph, whose third line is played once for each round:
//
//	rows → nominate
//	rows, nominees → count → candidates
//	halve → try, and back to halve
//	halve → shortcuts, insertions
func shortcutsTask(ctx context.Context, basis run.Basis, searchers identity.Searchers, p ShortcutsParams) (run.Task, error) {
	basis.Model = searchers.Exact
	basis.Selection.FewOfEach = true
	embedder, err := identity.OpenModel(ctx, "embedder", identity.InInt8(basis.Beside(p.Embedder)), models.ResolveEmbedder, models.OpenEmbedder)
	if err != nil {
		return run.Task{}, err
	}
	steps := shortcuts.Params{
		Model: searchers.Exact.Spec, Scout: searchers.Scout.Spec, Embedder: embedder.Spec,
		Seed: basis.Selection.Seed, Budget: p.Budget, Words: p.Words, StopEarly: p.StopEarly,
	}
	settings := map[string]any{"budget": p.Budget, "words": p.Words}
	if p.StopEarly {
		settings["stop_early"] = true
	}
	return run.Task{
		Kind:         catalog.Shortcuts,
		Basis:        basis,
		Settings:     []any{settings},
		MoreModels:   map[string]identity.Model{identity.ScoutRole: searchers.Scout, "embedder": embedder},
		Cost:         searchers.Cost(),
		Ceiling:      func(run.Totals, int64) int64 { return p.Budget },
		Batches:      4 * int64(method.Settings{StopEarly: p.StopEarly}.Rounds()),
		Doing:        "Inserting",
		IfNotEnglish: ifNotEnglish(p.Embedder, "it may take honest words for shortcuts"),
		Index: &run.Index{
			Build: func(s beam.Scope, stages run.Stages) (beam.PCollection, error) {
				nominees, err := shortcuts.Nominate(s, stages.Pass(s), steps)
				if err != nil {
					return beam.PCollection{}, err
				}
				return shortcuts.Count(s, stages.Pass(s), nominees, steps)
			},
			Passes:     2,
			TriesFirst: true,
			Forecast: func(ctx context.Context, saved run.Saved) (run.Forecast, error) {
				var candidates method.Candidates
				if err := saved.LoadIndex(ctx, &candidates); err != nil {
					return run.Forecast{}, err
				}
				if err := p.checkReadable(ctx, embedder.Spec, candidates); err != nil {
					return run.Forecast{}, err
				}
				return sizing.Halving(ctx, searchers.Cost(), embedder.Cost(0), method.Settings{Budget: p.Budget, StopEarly: p.StopEarly}, candidates)
			},
		},
		Compute: func(s beam.Scope, stages run.Stages) error {
			try := stages.OverBatches(run.With(shortcuts.Try, steps))
			found, err := shortcuts.Halve(s, run.IndexOf[shortcuts.Candidates](s, stages), steps, try)
			if err != nil {
				return err
			}
			stages.Commit(s, found.Shortcuts)
			stages.Commit(s, found.Insertions)
			stages.Commit(s, found.Coverage)
			return nil
		},
		Tables:   []run.Table{run.BatchTable(catalog.ShortcutRows, "shortcuts"), run.BatchTable(catalog.Insertions, "insertions")},
		Conclude: concludeShortcuts,
	}, nil
}

// multilingualEmbedder is what the warnings suggest.
const multilingualEmbedder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

func hasUsualEmbedder(embedder models.Spec) bool {
	name, _, _ := strings.Cut(embedder.URI, "@")
	return name == ShortcutsDefaults().Embedder.URI
}

func ifNotEnglish(embedder models.Spec, harm string) string {
	if hasUsualEmbedder(embedder) {
		return "but the embedder is, so " + harm + "; give an --embedder such as " + multilingualEmbedder
	}
	return ""
}

// checkReadable refuses texts in a script that the default embedder has no tokens for. It would find no meaning in their honest words, and flag them.
func (p ShortcutsParams) checkReadable(ctx context.Context, spec models.Spec, c method.Candidates) error {
	if !hasUsualEmbedder(p.Embedder) || len(c.Rows) < method.LeastRows {
		return nil
	}
	embedder, err := models.OpenEmbedder(ctx, spec)
	if err != nil {
		return err
	}
	var unreadable float64
	for _, row := range c.Rows {
		unreadable += models.UnknownShare(embedder, words.Cut(row.Text, 400)) / float64(len(c.Rows))
	}
	if unreadable <= method.MostUnreadable {
		return nil
	}
	return fault.InFlag("embedder", fault.Invalid("the default embedder cannot read %.0f%% of this text, so it would take honest words for shortcuts; "+
		"give an --embedder for this language, such as %s", 100*unreadable, multilingualEmbedder))
}

func concludeShortcuts(ctx context.Context, saved run.Saved, counts catalog.Counts) (map[*catalog.Table]any, error) {
	tally := counts.Metrics
	var c schemas.Coverage
	if err := saved.Load(ctx, "coverage", &c); err != nil {
		return nil, err
	}
	saved.CountRows(tally)
	catalog.CountCoverage(c, tally)
	warnOfDoubtfulMeaning(ctx, c)
	const manyFlags = 15
	if flags := tally.Total("flags"); flags >= manyFlags {
		progress.Warnf(ctx, "%d words are flagged. So many may mean that the model was made for another question than these rows' labels answer, "+
			"or that the embedder misses what its cues mean.", flags)
	}
	if c.RowsRefused > 0 {
		progress.Warnf(ctx, "The model gave no answer to %d of the %d rows that it was asked about; drivel predict says why.", c.RowsRefused, c.RowsRead)
	}
	return nil, nil
}

func warnOfDoubtfulMeaning(ctx context.Context, c schemas.Coverage) {
	const leastAUROC = 0.62
	switch {
	case c.Unreadable > method.MostUnreadable:
		progress.Warnf(ctx, "The embedder cannot read %.0f%% of the text, so it may take honest words for shortcuts; give an --embedder for this language, such as %s.",
			100*c.Unreadable, multilingualEmbedder)
	case c.MeaningAUROC > 0 && c.MeaningAUROC < leastAUROC:
		progress.Warnf(ctx, "The embedder's idea of meaning hardly tells these labels apart (AUROC %.2f, where 0.5 is chance), so it may take honest words for shortcuts.", c.MeaningAUROC)
	}
	if n := len(c.Unjudged); n > 0 {
		progress.Warnf(ctx, "Words such as %q turn many rows, but the rows without them do not show what their label means. Judge them yourself, or give more such rows.",
			c.Unjudged[:min(n, 5)])
	}
}

func init() {
	auditParts[catalog.Shortcuts] = auditPart{
		validate: func(p AuditParams) error {
			p.Shortcuts.Budget = ShortcutsDefaults().Budget
			return p.Shortcuts.Validate()
		},
		claim: func(context.Context, audit) (sizing.Claim, error) {
			return sizing.Claim{Weight: 45, Least: method.LeastBudget}, nil
		},
		task: shortcutsInAudit,
	}
}

// shortcutsInAudit searches the training set, if there is one. Most triggers are only there, so other rows are worth less of a search.
func shortcutsInAudit(ctx context.Context, a audit, basis run.Basis, calls int64) (run.Task, error) {
	const candidateRows = 200_000
	p := a.Shortcuts
	p.Budget = cmp.Or(calls, a.size.Scaled(12_000, 3000))
	basis.Selection.Sample = cmp.Or(a.job.Sample, candidateRows)
	if a.training != nil {
		p.Budget = cmp.Or(calls, a.size.Scaled(30_000, 10_000))
		basis = a.onTraining(basis, candidateRows)
	}
	if basis.Selection.Sample < method.LeastRows || sizing.CountRows(ctx, basis.Input, method.LeastRows) < method.LeastRows {
		return run.Task{}, noRoom(fmt.Sprintf("it takes %d rows, or a --train that has them", method.LeastRows))
	}
	task, err := shortcutsTask(ctx, basis, a.searchers, p)
	task.Dispensable = true
	return task, err
}
