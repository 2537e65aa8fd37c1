package pipelines

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/align"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/method/policy"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
)

// AuditParams configure Audit. Start from AuditDefaults.
type AuditParams struct {
	// Budget caps the calls of all the jobs together, besides their checks of the model and rubbish's paths.
	// If it is 0, each has its usual size, which is less for long texts.
	Budget int64
	// The audit sets the sizes and limits in these.
	Rubbish     RubbishParams
	Sensitivity SensitivityParams
	Shortcuts   ShortcutsParams
	Invariance  InvarianceParams
	// SuiteFile, if set, has the user's own cases, which are all run.
	SuiteFile string
	Suite     SuiteParams
	// Skip names jobs to leave out.
	Skip []string
	// Train is the training set, which is read as the input is. Shortcuts are looked for there, and so are the input's rows.
	Train string
	// Baseline is an earlier audit or run, whose evidence is put to this model.
	Baseline string
	// DefaultLabels add to the job's.
	DefaultLabels []string
}

// AuditDefaults are each job's defaults with three changes: a few short attribution paths, the margin policy, and a search for shortcuts that stops early.
func AuditDefaults() AuditParams {
	p := AuditParams{Rubbish: RubbishDefaults(), Sensitivity: SensitivityDefaults(), Shortcuts: ShortcutsDefaults()}
	p.Rubbish.Paths = 6
	p.Rubbish.ShortPaths = true
	p.Sensitivity.Bandit.Policy = policy.Margin
	p.Shortcuts.StopEarly = true
	return p
}

// An AuditResult is what its jobs came to, by their names. It lacks any that was left out.
type AuditResult map[string]*Result

func (p AuditParams) validate() error {
	var c fault.Checks
	names := catalog.Names(catalog.AuditParts())
	for _, name := range p.Skip {
		c.RequireFlag("skip", slices.Contains(names, name), "has %.40q; the jobs are %s", name, strings.Join(names, ", "))
	}
	c.RequireFlag("skip", len(p.jobs()) > 0, "leaves no job to run")
	c.RequireFlag("budget", p.Budget >= 0, "is %d; it must not be negative", p.Budget)
	for _, kind := range catalog.AuditParts() {
		if validate := auditParts[kind].validate; validate != nil {
			c.Add(validate(p))
		}
	}
	return c.Err()
}

func (p AuditParams) jobs() []*catalog.Kind {
	return slices.DeleteFunc(catalog.AuditParts(), func(kind *catalog.Kind) bool { return slices.Contains(p.Skip, kind.Name) || !p.asksFor(kind) })
}

func (p AuditParams) asksFor(kind *catalog.Kind) bool {
	isAsked := auditParts[kind].isAsked
	return isAsked == nil || isAsked(p)
}

// Audit runs its jobs on samples that cover every gold label, each into the folder of its name in the job's Output. They
// share their Beam jobs. It then writes the table findings there, whose rows are schemas.Finding, and last audit.json.
// A job that the budget or the rows leave no room for is left out. Any other that fails, fails the audit.
func Audit(ctx context.Context, job Job, p AuditParams) (AuditResult, error) {
	if err := errors.Join(job.Validate(), p.validate()); err != nil {
		return nil, err
	}
	ctx = score.Share(progress.CollectWarnings(ctx))
	a, err := openAudit(ctx, job, p)
	if err != nil {
		return nil, err
	}
	tasks, skipped, err := a.tasks(ctx)
	if err != nil {
		return nil, err
	}
	outcomes, err := run.Execute(ctx, a.config(), tasks...)
	if err != nil {
		return nil, err
	}
	results := AuditResult{}
	for i, o := range outcomes {
		if o.Refusal == "" {
			results[tasks[i].Kind.Name] = resultOf(o)
			a.witnesses = o.Witnesses
		} else {
			skipped.add(ctx, tasks[i].Kind, o.Refusal)
		}
	}
	if job.DryRun {
		a.tellCeiling(ctx, results)
	} else {
		err = a.conclude(ctx, results, skipped)
	}
	return results, err
}

// An audit is one whose inputs have been opened and checked.
type audit struct {
	AuditParams
	job   Job
	basis run.Basis
	// training and baseline are nil unless they were given.
	training *run.Input
	baseline review.Set
	// size and searchers are for making its tasks.
	size      sizing.Audit
	searchers identity.Searchers
	// stored is nil unless the output has an audit's record.
	stored *review.Audit
	// witnesses are those of a finished run.
	witnesses []identity.Witness
}

func openAudit(ctx context.Context, job Job, p AuditParams) (a audit, err error) {
	p.DefaultLabels = slices.Concat(p.DefaultLabels, job.DefaultLabels)
	a = audit{AuditParams: p, job: job}
	if !job.DryRun {
		a.stored, _ = review.ReadAudit(ctx, job.Output) // the check of the output tells of any other file there
	}
	if err := a.checkNothingIsDropped(); err != nil {
		return a, err
	}
	if p.Baseline != "" {
		if a.baseline, err = review.OpenSet(ctx, p.Baseline); err != nil {
			return a, fmt.Errorf("--baseline: %w", err)
		}
		if earlier := a.baseline[0].Audit; len(p.DefaultLabels) == 0 && earlier != nil && len(earlier.DefaultLabels) > 0 {
			a.DefaultLabels = earlier.DefaultLabels
			progress.Notef(ctx, "The default labels are the baseline's: %s.", strings.Join(a.DefaultLabels, ", "))
		}
	}
	if err := a.openModels(ctx); err != nil {
		return a, err
	}
	if err := a.checkLabels(); err != nil {
		return a, err
	}
	if p.Train == "" {
		return a, nil
	}
	// A training set seldom has the columns that an evaluation set is sliced by.
	options := job.Data
	options.Keep = nil
	options.IDColumn = ""
	data, splits, err := dataset.OpenTraining(ctx, p.Train, options, func() (dataset.Labels, error) { return a.basis.Model.Profile.Scheme, nil })
	if err != nil {
		return a, fmt.Errorf("--train: %w", err)
	}
	aligner := align.Aligner{Model: a.basis.Model.Spec, Data: data, Splits: splits}
	if err := aligner.SettleFlags(ctx); err != nil {
		return a, fmt.Errorf("--train: %w", err)
	}
	a.basis.OpeningCalls += aligner.Calls
	a.training = run.DatasetInput(p.Train, data, splits)
	return a, nil
}

// openModels gives the audit its basis, and its params their helpers.
func (a *audit) openModels(ctx context.Context) (err error) {
	loading, stop := context.WithCancel(ctx)
	defer stop()
	h, job := newHelpers(a.job, a.AuditParams), a.job
	job.whileOpening = func() { h.load(loading, a.jobs()) }
	if a.basis, err = job.open(ctx); err != nil {
		stop()
	}
	h.loading.Wait()
	a.Shortcuts.Embedder, a.Sensitivity.MLM = h.embedder, h.mlm
	return err
}

// checkLabels finds before the work what the findings would only after it.
func (a audit) checkLabels() error {
	if err := checkDefaults(a.DefaultLabels, a.basis.Labels); err != nil || a.baseline == nil {
		return err
	}
	old := a.baseline.Main()
	if old.HasSeveralModels() {
		return fault.Flag("baseline", "is a run of drivel %s, which has no findings to replay; give an audit", old.Command)
	}
	ours := a.realLabels()
	lacking := func(all, from []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(label string) bool { return labels.Index(from, label) >= 0 })
	}
	if theirs := old.RealLabels(); len(ours) != len(theirs) {
		return fault.Flag("baseline", "has %d labels, and this model %d, so they cannot be compared; only one of them has %q", len(theirs), len(ours), slices.Concat(lacking(theirs, ours), lacking(ours, theirs)))
	}
	if _, err := labels.Match(old.RealLabels(), ours, nil); err != nil {
		return fault.Flag("baseline", "has the labels %q, and this model %q; they must be the same, which --label-names can make them", old.RealLabels(), ours)
	}
	return nil
}

func (a audit) config() run.Config {
	config := a.job.config("audit")
	config.Whole = review.AuditOutput(a.job.Output)
	config.Begin = a.newRecord().Begin
	if len(a.jobs()) > 1 {
		config.Led = a.tellFirstFigures
	}
	config.WasBegun = a.stored != nil && !a.stored.HasFindings()
	if a.training != nil {
		config.AlsoReads = a.training.Sources()
	}
	if a.baseline != nil {
		config.AlsoReads = append(config.AlsoReads, ownership.Source{What: "the --baseline", Location: a.Baseline})
	}
	return config
}

// tellCeiling adds up those of the jobs.
func (a audit) tellCeiling(ctx context.Context, results AuditResult) {
	var most int64
	if a.baseline != nil {
		most = findings.MostReplayCalls + identity.FixedCalls
	}
	for _, result := range results {
		most += result.Estimate.MostQueries
	}
	progress.Notef(ctx, "In all, the ceiling is %s model calls, if the model is steady and no request fails.", humanize.Comma(most))
}
