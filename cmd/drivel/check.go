package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/gate"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
)

// errMissed has been told with the results.
var errMissed = errors.New("a check was missed")

type checker struct {
	output
	rules                     gate.Rules
	baseline, junit, markdown string
}

func checkCommand() *cobra.Command {
	k := &checker{rules: gate.Defaults()}
	c := &cobra.Command{
		Use:   "check RUN [--fail-on SEVERITY] [--baseline RUN] [--min METRIC=X] [--max METRIC=X]",
		Short: "Pass or fail a run, for CI",
		Long: `Hold a run, an audit or a sweep to its findings, to thresholds, or against a baseline, and exit 3 on a miss.
Against the same model's predictions on other rows, it compares how often each label is given.
A suite misses on any failure that is not marked as known or, against a baseline, on any new one.
A null metric, too few rows, too many errors or one label for every row is a miss too.`,
		Example: `  drivel check out/audit --fail-on high --accept invariance:upper
  drivel check out/audit --min rubbish_auroc=0.95 --max confident_rubbish_rate:toxic=20%
  drivel check out/new --baseline out/old --junit check.xml`,
		Args: one("RUN", "a run, an audit or a sweep"),
	}
	c.RunE = k.running(func(ctx context.Context, args []string) error { return k.check(ctx, args[0]) })
	flags, rules := c.Flags(), &k.rules
	flags.SortFlags = false
	flags.StringVar(&rules.FailOn, "fail-on", "", "miss on a finding of this `severity` or worse: high, medium or low; with --baseline, only if it is new or clearly worse")
	flags.Var(keys{&rules.Accept}, "accept", "a finding that is intended, by its `KEY`, or a file of such keys; may be repeated")
	flags.Func("min", "the least value of a metric, as `METRIC[:LABEL]=X`; may be repeated", k.bound(false))
	flags.Func("max", "the largest value of a metric, as `METRIC[:LABEL]=X`; may be repeated", k.bound(true))
	flags.Int64Var(&rules.MinRows, "min-rows", rules.MinRows, "a metric must rest on at least `N` rows")
	flags.Var((*share)(&rules.MaxErrorRate), "max-error-rate", "the largest `share` of rows that may end in an error")
	flags.Var((*share)(&rules.MinJudgedRate), "min-judged-rate", "the least `share` of rows that the run must have judged")
	declareDefaultLabels(flags, &k.rules.DefaultLabels)
	flags.StringVar(&k.baseline, "baseline", "", "an earlier `run`, which this one must not be worse than")
	flags.Func("compare", "compare this `METRIC[:LABEL]`; may be repeated (default: "+english.WordSeries(gate.Usual(), "and")+")", func(key string) error {
		rules.Compare = append(rules.Compare, parseKey(key))
		return nil
	})
	flags.Var((*share)(&rules.Tolerance), "tolerance", "a metric may be worse by this `much`, beyond its interval")
	flags.Var((*share)(&rules.LabelTolerance), "label-tolerance", "a figure of one label or slice may be worse by this `much`, beyond its interval")
	flags.Var((*share)(&rules.Confidence), "confidence", "the `confidence` of all the intervals together")
	flags.BoolVar(&rules.AllowMismatch, "allow-mismatch", false, "compare runs of different data or settings, on the rows that they share")
	declareSameLabels(flags, &rules.LabelMap)
	flags.StringVar(&k.junit, "junit", "", "also write the results to this `file`, as JUnit XML")
	flags.StringVar(&k.markdown, "markdown", "", "also write the results to this `file`, as Markdown")
	annotate(flags, addsUp, "min", "max", "compare", "accept")
	onlyFor(flags, "baseline", "compare", "tolerance", "label-tolerance", "confidence", "allow-mismatch")
	k.declare(flags)
	c.PreRunE = func(*cobra.Command, []string) (err error) {
		flags.Visit(func(f *pflag.Flag) {
			needsBaseline := f.Name == "baseline" || useOf(f) == "baseline"
			if needsBaseline && k.baseline == "" {
				err = fmt.Errorf("--%s needs a run as the baseline", f.Name)
			}
		})
		return cmp.Or(err, rules.Validate())
	}
	return c
}

func declareDefaultLabels(flags *pflag.FlagSet, labels *[]string) {
	flags.StringArrayVar(labels, "default-label", nil, "a harmless `label`, to which nonsense may rightly fall; the others are guarded; may be repeated")
}

func parseKey(key string) review.Key {
	metric, label, _ := strings.Cut(key, ":")
	return review.Key{Metric: strings.TrimSpace(metric), Label: label}
}

// A share is a number, which may be given as a percentage.
type share float64

func (s *share) String() string { return fmt.Sprint(float64(*s)) }
func (*share) Type() string     { return "share" }

func (s *share) Set(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if percent {
		number += "e-2"
	}
	v, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return errors.New("it must be a number, such as 0.05 or 5%")
	}
	*s = share(v)
	return nil
}

func (k *checker) bound(most bool) func(string) error {
	return func(flag string) error {
		at := strings.LastIndex(flag, "=")
		var limit share
		if at < 1 || limit.Set(flag[at+1:]) != nil {
			return errors.New("it must be METRIC=NUMBER or METRIC:LABEL=NUMBER, such as accuracy=0.9")
		}
		k.rules.Bounds = append(k.rules.Bounds, gate.Bound{Key: parseKey(flag[:at]), Limit: float64(limit), Most: most})
		return nil
	}
}

func (k *checker) check(ctx context.Context, location string) error {
	if err := k.checkFiles(ctx); err != nil {
		return err
	}
	runs, failed, err := results.Find(ctx, location)
	if err != nil {
		return err
	}
	baselines, err := k.findBaselines(ctx)
	if err != nil {
		return err
	}
	all := slices.Concat(runs, baselines)
	if err := review.SetDefaults(ctx, all, k.rules.DefaultLabels, k.rules.LabelMap); err != nil {
		return err
	}
	outcome, err := k.rules.Check(ctx, runs, baselines)
	if err != nil {
		return err
	}
	hasSample := slices.ContainsFunc(runs, func(r *review.Run) bool { return !r.Kind.HasCases() })
	if hasSample && len(k.rules.Bounds) == 0 && k.baseline == "" && k.rules.FailOn == "" {
		progress.Notef(ctx, "Without --fail-on, --baseline, --min or --max, this checks only that the run is not broken.")
	}
	for _, cell := range failed {
		outcome.Results = append(outcome.Results, gate.Result{Run: store.Join(location, cell.Folder), Check: "it ran", Detail: cell.Error})
	}
	outcome.Warnings = append(review.Warnings(all), slices.Concat(gate.Gaps(runs), outcome.Warnings)...)
	return k.tell(ctx, outcome)
}

func (k *checker) findBaselines(ctx context.Context) ([]*review.Run, error) {
	if k.baseline == "" {
		return nil, nil
	}
	baselines, _, err := results.Find(ctx, k.baseline)
	if err == nil && len(baselines) == 0 {
		return nil, fault.Invalid("%s has no finished run", k.baseline)
	}
	return baselines, err
}

// A resultFile is a further form of the results that was asked for.
type resultFile struct {
	ownership.File
	write func(gate.Outcome, io.Writer) error
}

func (k *checker) files() []resultFile {
	return slices.DeleteFunc([]resultFile{
		{ownership.File{Location: k.junit, Flag: "--junit", Recognise: ownership.ByHead(gate.IsJUnit)}, gate.Outcome.WriteJUnit},
		{ownership.File{Location: k.markdown, Flag: "--markdown", Recognise: ownership.ByHead(gate.IsMarkdown)}, gate.Outcome.WriteMarkdown},
	}, func(f resultFile) bool { return f.Location == "" })
}

func (k *checker) checkFiles(ctx context.Context) error {
	var taken []ownership.Source
	for _, f := range k.files() {
		if _, err := f.Check(ctx, taken...); err != nil {
			return err
		}
		taken = append(taken, ownership.Source{What: "the file of " + f.Flag, Location: f.Location})
	}
	return nil
}

func (k *checker) tell(ctx context.Context, outcome gate.Outcome) error {
	var failures []error
	for _, f := range k.files() {
		failures = append(failures, f.Write(ctx, func(w io.Writer) error { return f.write(outcome, w) }))
	}
	passed := outcome.Misses() == 0
	result := map[string]any{"passed": passed, "checks": outcome.Results, "changed_labels": outcome.Changes, "warnings": outcome.Warnings}
	failures = append(failures, k.print(result, func(p terminal.Printer) error {
		outcome.Print(p)
		return nil
	}))
	if err := errors.Join(failures...); err != nil || passed {
		return err
	}
	return errMissed
}
