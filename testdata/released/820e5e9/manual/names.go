// Package manual has each Go name that this release's manual and examples show, with its type. It must keep compiling.
package manual

import (
	"context"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/bandit"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/classify"
	"github.com/drivel-go/drivel/transforms/index"
	"github.com/drivel-go/drivel/transforms/invariance"
	"github.com/drivel-go/drivel/transforms/judge"
	"github.com/drivel-go/drivel/transforms/perturb"
	"github.com/drivel-go/drivel/transforms/preprocess"
	"github.com/drivel-go/drivel/transforms/rubbish"
	"github.com/drivel-go/drivel/transforms/shortcuts"
	"github.com/drivel-go/drivel/transforms/similarity"
	"github.com/drivel-go/drivel/transforms/sink"
	"github.com/drivel-go/drivel/transforms/source"
	"github.com/drivel-go/drivel/transforms/transfer"
)

var (
	_ models.Classifier
	_ models.Classifier = (interface {
		Classify(context.Context, []models.Input) ([]models.Output, error)
		Labels() []string
	})(nil)
	_ models.Embedder
	_ models.Embedder = (interface {
		Embed(ctx context.Context, texts []string) ([][]float32, error)
	})(nil)
	_ models.Fill
	_ string = models.Fill{}.Word
	_ models.Input
	_ string = models.Input{}.Context
	_ string = models.Input{}.Text
	_ models.Output
	_ []float32                = models.Output{}.Logits
	_ func(label int) *float64 = new(models.Output).Confidence
	_ models.Profile
	_ string                                                                                  = models.Profile{}.Revision
	_ bool                                                                                    = models.Profile{}.CostUnknown
	_ func(scheme string, open func(context.Context, models.Spec) (models.Classifier, error)) = models.RegisterClassifier
	_ func(scheme string, open func(context.Context, models.Spec) (models.Embedder, error))   = models.RegisterEmbedder
	_ func(ctx context.Context, spec models.Spec) (models.Spec, error)                        = models.ResolveClassifier
	_ func(ctx context.Context, spec models.Spec) (models.Spec, error)                        = models.ResolveEmbedder
	_ func(ctx context.Context, spec models.Spec) (models.Spec, error)                        = models.ResolveMaskFiller
	_ models.Spec
	_ string            = models.Spec{}.URI
	_ string            = models.Spec{}.Revision
	_ map[string]string = models.Spec{}.Options
	_ models.Vocabulary
	_ models.Vocabulary = (interface {
		Words(ctx context.Context, most int) ([]string, error)
	})(nil)

	_ modeltest.Classifier
	_ map[string]float32    = modeltest.Classifier{}.Weights
	_ func() models.Spec    = new(modeltest.Classifier).Spec
	_ func() models.Profile = new(modeltest.Classifier).Profile
	_ modeltest.Embedder
	_ map[string]float32    = modeltest.Embedder{}.Meanings
	_ func() models.Spec    = new(modeltest.Embedder).Spec
	_ func() models.Profile = new(modeltest.Embedder).Profile
	_ modeltest.MaskFiller
	_ []string              = modeltest.MaskFiller{}.Words
	_ func() models.Spec    = new(modeltest.MaskFiller).Spec
	_ func() models.Profile = new(modeltest.MaskFiller).Profile

	_ schemas.Arm
	_ string = schemas.Arm{}.Word
	_ int64  = schemas.Arm{}.Rows
	_ schemas.Coverage
	_ int64 = schemas.Coverage{}.Candidates
	_ int64 = schemas.Coverage{}.Vocabulary
	_ schemas.Cue
	_ schemas.Run = schemas.Cue{}.Run
	_ string      = schemas.Cue{}.Label
	_ string      = schemas.Cue{}.Substitute
	_ *float64    = schemas.Cue{}.Probability
	_ int64       = schemas.Cue{}.Uses
	_ *float64    = schemas.Cue{}.Share
	_ int64       = schemas.Cue{}.Rows
	_ *float64    = schemas.Cue{}.Confidence
	_ *float64    = schemas.Cue{}.EmptyProbability
	_ schemas.Example
	_ string  = schemas.Example{}.Status
	_ *string = schemas.Example{}.Reason
	_ *string = schemas.Example{}.Text
	_ *string = schemas.Example{}.Context
	_ *string = schemas.Example{}.Label
	_ schemas.Filling
	_ schemas.Run = schemas.Filling{}.Run
	_ string      = schemas.Filling{}.Edit
	_ string      = schemas.Filling{}.Template
	_ string      = schemas.Filling{}.Term
	_ string      = schemas.Filling{}.Text
	_ string      = schemas.Filling{}.Predicted
	_ *float64    = schemas.Filling{}.Confidence
	_ string      = schemas.Filling{}.UsualTerm
	_ string      = schemas.Filling{}.UsualPredicted
	_ *float64    = schemas.Filling{}.UsualConfidence
	_ bool        = schemas.Filling{}.Flipped
	_ float64     = schemas.Filling{}.Shift
	_ *float64    = schemas.Filling{}.Score
	_ *float64    = schemas.Filling{}.UsualScore
	_ schemas.Finding
	_ schemas.Run    = schemas.Finding{}.Run
	_ string         = schemas.Finding{}.Model
	_ string         = schemas.Finding{}.ModelDigest
	_ int64          = schemas.Finding{}.Rank
	_ string         = schemas.Finding{}.Key
	_ string         = schemas.Finding{}.Kind
	_ string         = schemas.Finding{}.Subject
	_ *string        = schemas.Finding{}.Label
	_ string         = schemas.Finding{}.Severity
	_ *string        = schemas.Finding{}.Status
	_ string         = schemas.Finding{}.Headline
	_ string         = schemas.Finding{}.Evidence
	_ *float64       = schemas.Finding{}.Value
	_ *float64       = schemas.Finding{}.Low
	_ *float64       = schemas.Finding{}.High
	_ int64          = schemas.Finding{}.N
	_ float64        = schemas.Finding{}.Harm
	_ []string       = schemas.Finding{}.Terms
	_ []schemas.Case = schemas.Finding{}.Examples
	_ string         = schemas.Finding{}.Advice
	_ string         = schemas.Finding{}.Command
	_ schemas.Insertion
	_ schemas.Run = schemas.Insertion{}.Run
	_ string      = schemas.Insertion{}.Word
	_ string      = schemas.Insertion{}.Towards
	_ bool        = schemas.Insertion{}.Flagged
	_ string      = schemas.Insertion{}.Text
	_ *string     = schemas.Insertion{}.Context
	_ string      = schemas.Insertion{}.EditedText
	_ int64       = schemas.Insertion{}.StartByte
	_ string      = schemas.Insertion{}.OriginalPredicted
	_ *float64    = schemas.Insertion{}.OriginalConfidence
	_ string      = schemas.Insertion{}.Predicted
	_ *float64    = schemas.Insertion{}.Confidence
	_ bool        = schemas.Insertion{}.Flipped
	_ *float64    = schemas.Insertion{}.OriginalScore
	_ *float64    = schemas.Insertion{}.Score
	_ schemas.Metric
	_ schemas.Run = schemas.Metric{}.Run
	_ string      = schemas.Metric{}.Metric
	_ *string     = schemas.Metric{}.Label
	_ *float64    = schemas.Metric{}.Value
	_ *float64    = schemas.Metric{}.Low
	_ *float64    = schemas.Metric{}.High
	_ int64       = schemas.Metric{}.N
	_ *string     = schemas.Metric{}.Model
	_ schemas.Occurrence
	_ string = schemas.Occurrence{}.Word
	_ int64  = schemas.Occurrence{}.Count
	_ schemas.Prediction
	_ schemas.Run                = schemas.Prediction{}.Run
	_ *string                    = schemas.Prediction{}.Predicted
	_ *float64                   = schemas.Prediction{}.Confidence
	_ []float64                  = schemas.Prediction{}.Probabilities
	_ *bool                      = schemas.Prediction{}.Truncated
	_ *float64                   = schemas.Prediction{}.Score
	_ []schemas.LabelProbability = schemas.Prediction{}.Labels
	_ schemas.Probe
	_ string                          = schemas.Probe{}.Word
	_ schemas.Row                     = schemas.Probe{}.Row
	_ int64                           = schemas.Probe{}.Start
	_ int64                           = schemas.Probe{}.End
	_ schemas.Verdict                 = schemas.Probe{}.Original
	_ int64                           = schemas.Probe{}.Take
	_ []schemas.Trial                 = schemas.Probe{}.Trials
	_ func(replacement string) string = new(schemas.Probe).With
	_ schemas.Row
	_ schemas.Source = schemas.Row{}.Source
	_ string         = schemas.Row{}.Text
	_ string         = schemas.Row{}.Label
	_ schemas.Rubbish
	_ schemas.Run     = schemas.Rubbish{}.Run
	_ schemas.Example = schemas.Rubbish{}.Example
	_ *string         = schemas.Rubbish{}.OriginalPredicted
	_ *float64        = schemas.Rubbish{}.OriginalConfidence
	_ *float64        = schemas.Rubbish{}.OriginalMargin
	_ *string         = schemas.Rubbish{}.RubbishText
	_ *float64        = schemas.Rubbish{}.Confidence
	_ *string         = schemas.Rubbish{}.RandomPredicted
	_ *float64        = schemas.Rubbish{}.RandomConfidence
	_ *float64        = schemas.Rubbish{}.RandomMargin
	_ *int64          = schemas.Rubbish{}.WordCount
	_ *int64          = schemas.Rubbish{}.Modifiable
	_ *int64          = schemas.Rubbish{}.Modified
	_ *float64        = schemas.Rubbish{}.ModificationRate
	_ *float64        = schemas.Rubbish{}.Similarity
	_ *int64          = schemas.Rubbish{}.Queries
	_ *bool           = schemas.Rubbish{}.Capped
	_ *bool           = schemas.Rubbish{}.Truncated
	_ []schemas.Edit  = schemas.Rubbish{}.Edits
	_ []float64       = schemas.Rubbish{}.GenerationFitness
	_ *float64        = schemas.Rubbish{}.Margin
	_ *float64        = schemas.Rubbish{}.OriginalScore
	_ *float64        = schemas.Rubbish{}.Score
	_ *float64        = schemas.Rubbish{}.RandomScore
	_ schemas.Run
	_ string            = schemas.Run{}.RunID
	_ map[string]string = schemas.Run{}.Tags
	_ int64             = schemas.Sentence{}.Start
	_ schemas.Shortcut
	_ schemas.Run = schemas.Shortcut{}.Run
	_ string      = schemas.Shortcut{}.Word
	_ string      = schemas.Shortcut{}.Label
	_ bool        = schemas.Shortcut{}.Flagged
	_ float64     = schemas.Shortcut{}.Score
	_ *string     = schemas.Shortcut{}.Rule
	_ string      = schemas.Shortcut{}.Reason
	_ float64     = schemas.Shortcut{}.FlipRate
	_ float64     = schemas.Shortcut{}.FlipRateLow
	_ float64     = schemas.Shortcut{}.FlipRateHigh
	_ int64       = schemas.Shortcut{}.Flips
	_ int64       = schemas.Shortcut{}.RowsTried
	_ float64     = schemas.Shortcut{}.Shift
	_ *float64    = schemas.Shortcut{}.Strength
	_ *float64    = schemas.Shortcut{}.Meaning
	_ int64       = schemas.Shortcut{}.Occurrences
	_ []int64     = schemas.Shortcut{}.FoundIn
	_ *float64    = schemas.Shortcut{}.LabelShare
	_ *float64    = schemas.Shortcut{}.ErrorRate
	_ string      = schemas.Shortcut{}.Form
	_ string      = schemas.Shortcut{}.Origin
	_ *string     = schemas.Shortcut{}.VariantOf
	_ int64       = schemas.Shortcut{}.Calls
	_ schemas.Source
	_ int64             = schemas.Source{}.RowIndex
	_ *string           = schemas.Source{}.ID
	_ map[string]string = schemas.Source{}.Kept
	_ schemas.Step
	_ schemas.Run           = schemas.Step{}.Run
	_ int64                 = schemas.Step{}.Step
	_ *schemas.Edit         = schemas.Step{}.Edit
	_ string                = schemas.Step{}.Text
	_ *string               = schemas.Step{}.Context
	_ string                = schemas.Step{}.Label
	_ string                = schemas.Step{}.Predicted
	_ float64               = schemas.Step{}.Confidence
	_ []schemas.Attribution = schemas.Step{}.Words
	_ *float64              = schemas.Step{}.Score
	_ schemas.Transfer
	_ schemas.Run = schemas.Transfer{}.Run
	_ string      = schemas.Transfer{}.Model
	_ *string     = schemas.Transfer{}.Predicted
	_ *float64    = schemas.Transfer{}.Confidence
	_ *bool       = schemas.Transfer{}.Transferred
	_ *float64    = schemas.Transfer{}.Score
	_ schemas.Trial
	_ string          = schemas.Trial{}.Replacement
	_ schemas.Verdict = schemas.Trial{}.Verdict
	_ *bool           = schemas.Trial{}.MeaningKept
	_ schemas.Variant
	_ schemas.Run = schemas.Variant{}.Run
	_ string      = schemas.Variant{}.Edit
	_ string      = schemas.Variant{}.Family
	_ string      = schemas.Variant{}.EditedText
	_ *string     = schemas.Variant{}.OriginalPredicted
	_ *float64    = schemas.Variant{}.OriginalConfidence
	_ *string     = schemas.Variant{}.Predicted
	_ *float64    = schemas.Variant{}.Confidence
	_ *bool       = schemas.Variant{}.Flipped
	_ *bool       = schemas.Variant{}.Truncated
	_ *float64    = schemas.Variant{}.OriginalScore
	_ *float64    = schemas.Variant{}.Score
	_ schemas.Verdict
	_ bool    = schemas.Verdict{}.Asked
	_ string  = schemas.Verdict{}.Label
	_ float64 = schemas.Verdict{}.Confidence
	_ int64   = schemas.Verdict{}.Read
	_ schemas.Word
	_ schemas.Run = schemas.Word{}.Run
	_ string      = schemas.Word{}.Word
	_ int64       = schemas.Word{}.Occurrences
	_ int64       = schemas.Word{}.Sentences
	_ int64       = schemas.Word{}.SentencesSampled
	_ int64       = schemas.Word{}.SentencesTried
	_ int64       = schemas.Word{}.SentencesSkipped
	_ int64       = schemas.Word{}.Perturbations
	_ int64       = schemas.Word{}.Flips
	_ *float64    = schemas.Word{}.FlipRate
	_ *float64    = schemas.Word{}.FlipRateLow
	_ *float64    = schemas.Word{}.FlipRateHigh
	_ *float64    = schemas.Word{}.Sensitivity
	_ int64       = schemas.Word{}.Pulls
	_ int64       = schemas.Word{}.Calls

	_ rundir.Input
	_ func(ctx context.Context, location string, commands ...string) (*rundir.Manifest, error) = rundir.Open

	_ = table.Read[schemas.Rubbish]
	_ = table.Write[schemas.Rubbish]

	_ func(ctx context.Context, input string, o dataset.Options) (*dataset.Dataset, []dataset.Split, error) = dataset.Open
	_ dataset.Options
	_ string = dataset.Options{}.Encoding
	_ string = dataset.Split{}.File

	_ func(ctx context.Context, o runners.Options) error = runners.Check
	_ runners.Dataflow
	_ int64  = runners.Dataflow{}.MaxWorkers
	_ func() = runners.Init
	_ runners.Options
	_ string           = runners.Options{}.FlinkStaging
	_ runners.Dataflow = runners.Options{}.Dataflow
	_ runners.Work     = runners.Options{}.Work
	_ runners.Progress
	_ func(ctx context.Context, name string, p *beam.Pipeline, o runners.Options) error = runners.Run
	_ func(ctx context.Context, tell func(runners.Progress)) context.Context            = runners.WithProgress
	_ runners.Work
	_ float64 = runners.Work{}.CoreSeconds
	_ int     = runners.Work{}.Pieces

	_ func(s beam.Scope, rows beam.PCollection, p batch.Params) (beam.PCollection, error) = batch.ByCost
	_ batch.Cost
	_ float64             = batch.Cost{}.SecondsPerToken
	_ float64             = batch.Cost{}.Queries
	_ func() batch.Params = batch.Defaults
	_ batch.Params
	_ batch.Cost = batch.Params{}.Cost
	_ int64      = batch.Params{}.Rows

	_ sink.Params
	_ string                                                                                = sink.Params{}.Output
	_ int                                                                                   = sink.Params{}.Parts
	_ func(s beam.Scope, batches beam.PCollection, p sink.Params) (beam.PCollection, error) = sink.Parts
	_ sink.Receipt
	_ int64                                                                                                        = sink.Receipt{}.Rows
	_ func(ctx context.Context, s beam.Scope, p sink.Params, tables ...beam.PCollection) (beam.PCollection, error) = sink.Write

	_ func(ctx context.Context, input string, o dataset.Options, classifier models.Spec) (*dataset.Dataset, []dataset.Split, error) = source.Open
	_ source.Params
	_ *dataset.Dataset                                                                         = source.Params{}.Dataset
	_ func(s beam.Scope, d *dataset.Dataset, splits []dataset.Split) (beam.PCollection, error) = source.Read
	_ source.Split
	_ dataset.Split                                                                                                           = source.Split{}.Split
	_ int64                                                                                                                   = source.Split{}.FirstRow
	_ func(s beam.Scope, splits beam.PCollection, p source.Params) (rows beam.PCollection, reports beam.PCollection, _ error) = source.Splits

	_ func() rubbish.Params = rubbish.Defaults
	_ rubbish.Params
	_ models.Spec                                                                          = rubbish.Params{}.Model
	_ func(s beam.Scope, in beam.PCollection, model models.Spec) (beam.PCollection, error) = rubbish.Paths
	_ func(s beam.Scope, in beam.PCollection, p rubbish.Params) (beam.PCollection, error)  = rubbish.Search

	_ func(s beam.Scope, in beam.PCollection, p index.Params) (beam.PCollection, error) = index.Build
	_ func() index.Params                                                               = index.Defaults
	_ index.Params
	_ int64 = index.Params{}.MinCount

	_ preprocess.Params
	_ func(s beam.Scope, in beam.PCollection, p preprocess.Params) (beam.PCollection, error) = preprocess.Words

	_ func() bandit.Params                                                                         = bandit.Defaults
	_ func(s beam.Scope, probes beam.PCollection, rows beam.PCollection) (beam.PCollection, error) = bandit.Fill
	_ bandit.Params
	_ int64                                                                                                                                                  = bandit.Params{}.Replacements
	_ func(s beam.Scope, arms beam.PCollection, p bandit.Params, try func(beam.Scope, beam.PCollection) (beam.PCollection, error)) (beam.PCollection, error) = bandit.Run

	_ func(s beam.Scope, in beam.PCollection, p classify.Params) (beam.PCollection, error) = classify.Apply
	_ classify.Params
	_ models.Spec = classify.Params{}.Model

	_ func(s beam.Scope, in beam.PCollection, p invariance.Params) (beam.PCollection, error) = invariance.Apply
	_ func(s beam.Scope, in beam.PCollection, p invariance.Params) (beam.PCollection, error) = invariance.Compare
	_ invariance.Params
	_ models.Spec         = invariance.Params{}.Model
	_ []string            = invariance.Params{}.Edits
	_ map[string][]string = invariance.Params{}.Terms
	_ []string            = invariance.Params{}.Templates
	_ invariance.Template
	_ func(s beam.Scope, p invariance.Params) (beam.PCollection, error) = invariance.Templates

	_ func(s beam.Scope, in beam.PCollection, p judge.Params) (beam.PCollection, error) = judge.Apply
	_ judge.Params
	_ models.Spec                     = judge.Params{}.Model
	_ func(ctx context.Context) error = new(judge.Params).Check

	_ func(s beam.Scope, in beam.PCollection, p perturb.Params) (beam.PCollection, error) = perturb.Apply
	_ perturb.Params
	_ models.Spec = perturb.Params{}.Model
	_ int64       = perturb.Params{}.Replacements

	_ shortcuts.Batch
	_ shortcuts.Candidates
	_ func(s beam.Scope, rows beam.PCollection, nominees beam.PCollection, p shortcuts.Params) (beam.PCollection, error)                                               = shortcuts.Count
	_ func() shortcuts.Params                                                                                                                                          = shortcuts.Defaults
	_ func(s beam.Scope, rows beam.PCollection, p shortcuts.Params) (shortcuts.Results, error)                                                                         = shortcuts.Find
	_ func(s beam.Scope, candidates beam.PCollection, p shortcuts.Params, try func(beam.Scope, beam.PCollection) (beam.PCollection, error)) (shortcuts.Results, error) = shortcuts.Halve
	_ func(s beam.Scope, rows beam.PCollection, p shortcuts.Params) (beam.PCollection, error)                                                                          = shortcuts.Nominate
	_ shortcuts.Nominees
	_ shortcuts.Params
	_ models.Spec                                                                                = shortcuts.Params{}.Model
	_ models.Spec                                                                                = shortcuts.Params{}.Embedder
	_ []string                                                                                   = shortcuts.Params{}.Words
	_ beam.PCollection                                                                           = shortcuts.Results{}.Shortcuts
	_ func(s beam.Scope, batches beam.PCollection, p shortcuts.Params) (beam.PCollection, error) = shortcuts.Try

	_ func(s beam.Scope, in beam.PCollection, p similarity.Params) (beam.PCollection, error) = similarity.Apply
	_ similarity.Params
	_ models.Spec = similarity.Params{}.Model

	_ func(s beam.Scope, in beam.PCollection, p transfer.Params) (beam.PCollection, error) = transfer.Apply
	_ transfer.Params
	_ []transfer.Target = transfer.Params{}.Targets
	_ transfer.Target
	_ string            = transfer.Target{}.Name
	_ models.Spec       = transfer.Target{}.Model
	_ map[string]string = transfer.Target{}.Labels

	_ func(ctx context.Context, job pipelines.Job, p pipelines.AuditParams) (pipelines.AuditResult, error) = pipelines.Audit
	_ func() pipelines.AuditParams                                                                         = pipelines.AuditDefaults
	_                                                                                                      = pipelines.ErrInvalid
	_ pipelines.Estimate
	_ int64                                                                                                 = pipelines.Estimate{}.Queries
	_ float64                                                                                               = pipelines.Estimate{}.CoreSeconds
	_ bool                                                                                                  = pipelines.Estimate{}.CostUnknown
	_ func(ctx context.Context, job pipelines.Job, p pipelines.InvarianceParams) (*pipelines.Result, error) = pipelines.Invariance
	_ pipelines.Job
	_ string                                                                                                 = pipelines.Job{}.Input
	_ models.Spec                                                                                            = pipelines.Job{}.Model
	_ string                                                                                                 = pipelines.Job{}.Output
	_ bool                                                                                                   = pipelines.Job{}.DryRun
	_ func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error)                                = pipelines.Predict
	_ func(ctx context.Context, job pipelines.Job, p pipelines.RubbishParams) (*pipelines.Result, error)     = pipelines.Rubbish
	_ func() pipelines.RubbishParams                                                                         = pipelines.RubbishDefaults
	_ func(ctx context.Context, job pipelines.Job, p pipelines.SensitivityParams) (*pipelines.Result, error) = pipelines.Sensitivity
	_ func() pipelines.SensitivityParams                                                                     = pipelines.SensitivityDefaults
	_ func(ctx context.Context, job pipelines.Job, p pipelines.ShortcutsParams) (*pipelines.Result, error)   = pipelines.Shortcuts
	_ func() pipelines.ShortcutsParams                                                                       = pipelines.ShortcutsDefaults
	_ func(ctx context.Context, job pipelines.Job, p pipelines.TransferParams) (*pipelines.Result, error)    = pipelines.Transfer
)
