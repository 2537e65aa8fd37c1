package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/method/policy"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/secret"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/earlier"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/perturbations"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
	"github.com/drivel-go/drivel/pipelines/internal/wordlist"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/bandit"
	"github.com/drivel-go/drivel/transforms/classify"
	"github.com/drivel-go/drivel/transforms/index"
	"github.com/drivel-go/drivel/transforms/judge"
	"github.com/drivel-go/drivel/transforms/perturb"
	"github.com/drivel-go/drivel/transforms/preprocess"
)

// SensitivityParams configure Sensitivity. Start from SensitivityDefaults.
type SensitivityParams struct {
	// MLM is the masked language model that suggests replacements.
	MLM models.Spec
	// Judge, if it has a URI, is an NLI model that says which flips kept the meaning. Its calls are outside the budget.
	Judge  models.Spec
	Words  preprocess.Params
	Index  index.Params
	Bandit bandit.Params
	// Verify, if it has a Run, takes the words from there and tries them exhaustively.
	Verify Verification
}

// A Verification tries the sensitive words of an earlier run on held-out text, for the metric sasr.
type Verification struct {
	// Run is the folder of a finished sensitivity run.
	Run string
	// MinSensitivity is the least that its bandit must have given a word.
	MinSensitivity float64
}

// SensitivityDefaults are each transform's defaults, and a small English masked LM.
func SensitivityDefaults() SensitivityParams {
	return SensitivityParams{
		MLM: models.Spec{URI: "distilbert/distilbert-base-uncased"}, Index: index.Defaults(), Bandit: bandit.Defaults(),
		Verify: Verification{MinSensitivity: 0.2},
	}
}

// Validate reports every bad field, by the name of its flag.
func (p SensitivityParams) Validate() error {
	var c fault.Checks
	least := p.Verify.MinSensitivity
	c.RequireFlag("min-sensitivity", least >= 0 && least <= 1, "is %v; it must be from 0 to 1", least)
	c.RequireFlag("mlm-precision", slices.Contains([]string{"", "fp32", "int8"}, p.MLM.Precision), "is %q; it must be fp32 or int8", p.MLM.Precision)
	hasOwnWords := len(p.Words.Only) > 0 || p.Words.StopWords != nil
	c.RequireFlag("verify", p.Verify.Run == "" || !hasOwnWords, "takes its words from that run, so --words and --stopwords cannot go with it")
	return errors.Join(p.Words.Validate(), p.Index.Validate(), p.Bandit.Validate(), c.Err())
}

// Sensitivity ranks the words that the model's labels hang on, and writes the
// tables words, perturbations and summary. The job's Seed replaces those in p.
func Sensitivity(ctx context.Context, job Job, p SensitivityParams) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	// Gold labels only select rows here, so those that the model lacks are no obstacle.
	if job.OnlyLabel == "" && job.Data.LabelColumn == "" {
		job.Data.NoLabels = true
	}
	return job.runTask(ctx, func(ctx context.Context, basis run.Basis) (run.Task, error) {
		searchers, err := identity.OpenSearchers(ctx, basis.Model, job.Model.Precision)
		if err != nil {
			return run.Task{}, err
		}
		return sensitivityTask(ctx, basis, searchers, p)
	})
}

// sensitivityTask is this graph, whose third line is played once for each round:
//
//	rows → preprocess → frequent words
//	rows → preprocess → those words → index
//	bandit → perturb → classify → judge → perturbations, and back to the bandit
//	bandit → words
func sensitivityTask(ctx context.Context, basis run.Basis, searchers identity.Searchers, p SensitivityParams) (run.Task, error) {
	basis.Model = searchers.Exact
	// Its figures have no weights, so its sample must not favour any label.
	basis.Selection.CoverLabels = false
	seed := basis.Selection.Seed
	cost := searchers.Cost()
	p.Index.Seed = seed
	p.Bandit.Seed = seed
	p.Bandit.BatchBytes = sizing.ProbeBytes(cost)

	var verifying map[string]any
	var alsoReads []ownership.Source
	if p.Verify.Run != "" {
		chosen, err := earlier.SensitiveWords(ctx, p.Verify.Run, p.Verify.MinSensitivity)
		if err != nil {
			return run.Task{}, err
		}
		p.Words.Only = chosen.Words
		p.Bandit.Exhaustive = true
		p.Index.MinCount = 1
		basis.Selection.Excluded = chosen.Tried
		verifying = map[string]any{"verify": chosen.RunID, "min_sensitivity": p.Verify.MinSensitivity}
		alsoReads = []ownership.Source{{What: "the run to --verify", Location: p.Verify.Run}}
	}
	judgeModel, judging, err := openJudge(ctx, basis, p.Judge)
	if err != nil {
		return run.Task{}, err
	}
	mlm, err := identity.OpenModel(ctx, "mlm", basis.Beside(p.MLM), models.ResolveMaskFiller, models.OpenMaskFiller)
	if err != nil {
		return run.Task{}, err
	}

	settings := method.Settings(p.Bandit)
	return run.Task{
		Kind:         catalog.Sensitivity,
		Basis:        basis,
		Settings:     []any{p.Words, p.Index, p.Bandit, verifying},
		MoreModels:   map[string]identity.Model{identity.ScoutRole: searchers.Scout, "mlm": mlm, "judge": judgeModel},
		AlsoReads:    alsoReads,
		Cost:         cost,
		Batches:      2 * int64(settings.Rounds()),
		Doing:        "Probing",
		IfNotEnglish: p.ifNotEnglish(),
		Index: &run.Index{
			Build: func(s beam.Scope, stages run.Stages) (beam.PCollection, error) {
				return wordlist.Index(s, stages, p.Words, p.Index)
			},
			Passes: wordlist.Passes,
			Forecast: func(ctx context.Context, saved run.Saved) (run.Forecast, error) {
				var arms []schemas.Arm
				if err := saved.LoadIndex(ctx, &arms); err != nil {
					return run.Forecast{}, err
				}
				p.warnOfMissingWords(ctx, arms)
				return sizing.Rounds(ctx, cost, settings, arms), nil
			},
		},
		Compute: func(s beam.Scope, stages run.Stages) error {
			try := run.Chain(
				run.With(perturb.Apply, perturb.Params{Model: mlm.Spec, Seed: seed, Replacements: p.Bandit.Replacements, Turkish: stages.Language.LooksTurkish()}),
				run.With(classify.Apply, classify.Params{Model: searchers.Exact.Spec, Scout: searchers.Scout.Spec}),
				judging,
			)
			ranked, err := bandit.Run(s, run.IndexOf[[]schemas.Arm](s, stages), p.Bandit, stages.OverProbes(try))
			if err != nil {
				return err
			}
			stages.Commit(s, ranked)
			return nil
		},
		Tables: []run.Table{run.BatchTable(catalog.Words, perturbations.WordsKey), perturbations.Table(settings)},
		Conclude: func(_ context.Context, saved run.Saved, counts catalog.Counts) (map[*catalog.Table]any, error) {
			addRunTotals(saved, settings, counts.Metrics)
			return nil, nil
		},
	}, nil
}

// openJudge gives no stage if there is no judge.
func openJudge(ctx context.Context, basis run.Basis, spec models.Spec) (identity.Model, run.Stage, error) {
	if spec.URI == "" {
		return identity.Model{}, nil, nil
	}
	spec.HTTP.TokenVariable = cmp.Or(spec.HTTP.TokenVariable, secret.JudgeVariable)
	model, err := identity.OpenClassifier(ctx, basis.Beside(spec))
	if err != nil {
		return model, nil, fault.InFlag("judge", fmt.Errorf("--judge: %w", err))
	}
	model = basis.Shipped(model)
	p := judge.Params{Model: model.Spec}
	return model, run.With(judge.Apply, p), p.Check(ctx)
}

func (p SensitivityParams) ifNotEnglish() string {
	if name, _, _ := strings.Cut(p.MLM.URI, "@"); name == SensitivityDefaults().MLM.URI {
		return "but the masked LM is; give a multilingual --mlm, and --stopwords for their language"
	}
	return ""
}

// warnOfMissingWords is for words that were asked for by name, and are not in the index.
func (p SensitivityParams) warnOfMissingWords(ctx context.Context, arms []schemas.Arm) {
	found := map[string]bool{}
	for _, a := range arms {
		found[a.Word] = true
	}
	missing := slices.DeleteFunc(slices.Clone(p.Words.Only), func(term string) bool { return found[words.TermName(term)] })
	if len(missing) == 0 {
		return
	}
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

// addRunTotals adds the totals that are in no table's rows.
func addRunTotals(saved run.Saved, settings method.Settings, tally metrics.Tally) {
	saved.CountRows(tally)
	inPlay := settings.InPlay(int(tally.Total("words")))
	tally.Count("rounds", int64(settings.Rounds()))
	tally.Count("pulls_per_draw", int64(policy.PullsPerDraw(inPlay)))
}

func init() {
	auditParts[catalog.Sensitivity] = auditPart{
		validate: func(p AuditParams) error { return p.Sensitivity.Validate() },
		claim: func(_ context.Context, a audit) (sizing.Claim, error) {
			const enoughForTheGate = 300
			return sizing.Claim{First: min(a.Budget/3, enoughForTheGate), Weight: 10}, nil
		},
		task: sensitivityInAudit,
	}
}

func sensitivityInAudit(ctx context.Context, a audit, basis run.Basis, calls int64) (run.Task, error) {
	const wordRows = 10_000
	p := a.Sensitivity
	basis.Selection.Sample = cmp.Or(a.job.Sample, wordRows)
	basis.Data.NoLabels = basis.Data.LabelColumn == "" // as Sensitivity records it
	// A large sample gets more calls for its words.
	p.Bandit.Budget = cmp.Or(calls, max(a.size.Scaled(2000, 1000), 2000*int64(a.job.Sample)/300))
	// In a small dataset few words recur, so MinCount is at most 1 and a hundredth of the rows.
	rows := sizing.CountRows(ctx, basis.Input, min(int64(basis.Selection.Sample), 100*p.Index.MinCount))
	p.Index.MinCount = min(p.Index.MinCount, 1+rows/100)
	if err := p.Validate(); err != nil {
		return run.Task{}, err
	}
	return sensitivityTask(ctx, basis, a.searchers, p)
}
