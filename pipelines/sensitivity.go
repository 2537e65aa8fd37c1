package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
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
	c.Require(least >= 0 && least <= 1, "--min-sensitivity is %v; it must be from 0 to 1", least)
	return errors.Join(p.Words.Validate(), p.Index.Validate(), p.Bandit.Validate(), c.Err())
}

// Sensitivity ranks the words that the model's labels hang on, and writes the
// tables words, perturbations and summary. The job's Seed replaces those in p.
func Sensitivity(ctx context.Context, job Job, p SensitivityParams) (*Result, error) {
	ctx = progress.CollectWarnings(ctx)
	p.Index.Seed, p.Bandit.Seed = job.Seed, job.Seed
	var earlier *rundir.Manifest
	var tried []uint64
	err := p.Validate()
	if err == nil && p.Verify.Run != "" {
		earlier, tried, err = p.Verify.apply(ctx, &p)
	}
	if err != nil {
		return nil, err
	}
	// Gold labels only select rows here, so those that the model lacks are no obstacle.
	job.Data.NoLabels = job.Data.NoLabels || cmp.Or(job.OnlyLabel, job.Data.LabelColumn) == ""
	r, scout, err := newSearch(ctx, job, "sensitivity", p.Words, p.Index, p.Bandit)
	if err != nil {
		return nil, err
	}
	summary := metrics.Sensitivity
	if earlier != nil {
		summary, r.tried = metrics.Verified, tried
		r.manifest.Settings["verify"], r.manifest.Settings["min_sensitivity"] = earlier.RunID, p.Verify.MinSensitivity
		r.alsoReads = []ownership.Source{{What: "the run to --verify", Location: p.Verify.Run}}
	}
	if name, _, _ := strings.Cut(p.MLM.URI, "@"); name == SensitivityDefaults().MLM.URI {
		r.ifForeign = "but the masked LM is; give a multilingual --mlm, and --stopwords for their language"
	}
	judging := chain()
	if p.Judge.URI != "" {
		if judging, err = r.addJudge(ctx, p.Judge); err != nil {
			return nil, err
		}
	}
	if p.MLM, err = addModel(ctx, r, "mlm", p.MLM, models.ResolveMaskFiller, models.OpenMaskFiller); err != nil {
		return nil, err
	}
	p.Bandit.BatchBytes = r.cost.chunkBytes()

	r.prepare = func(ctx context.Context, dir workdir.Dir) error {
		return r.index(ctx, dir, p, chain(
			with(preprocess.Words, p.Words),
			with(index.Build, p.Index),
		))
	}
	return r.execute(ctx, func() error {
		try := r.checkpointProbes(chain(
			with(perturb.Apply, perturb.Params{Model: p.MLM, Seed: job.Seed, Replacements: p.Bandit.Replacements}),
			with(classify.Apply, classify.Params{Model: r.Model, Scout: scout}),
			judging,
		))
		err := r.playRounds(ctx, func(s beam.Scope, arms beam.PCollection) (beam.PCollection, error) {
			return bandit.Run(s, arms, p.Bandit, try)
		})
		if err != nil {
			return err
		}
		var words []schemas.Word
		if err := r.dir.Load(ctx, wordsKey, &words); err != nil {
			return err
		}
		perturbations, err := r.perturbationTable(ctx, words, method.Settings(p.Bandit))
		if err != nil {
			return err
		}
		r.tallySurvey(p.Bandit, len(words))
		if err := r.publish(ctx, r.wordTable(words), perturbations); err != nil {
			return err
		}
		return r.summarise(ctx, summary)
	})
}

// addJudge pins the judge, and gives its stage.
func (r *run) addJudge(ctx context.Context, spec models.Spec) (stage, error) {
	spec.HTTP.TokenVariable = cmp.Or(spec.HTTP.TokenVariable, "DRIVEL_JUDGE_TOKEN")
	spec, model, err := openClassifier(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("--judge: %w", err)
	}
	r.addClassifier("judge", spec, models.ProfileOf(model))
	p := judge.Params{Model: spec}
	return with(judge.Apply, p), p.Check(ctx)
}
