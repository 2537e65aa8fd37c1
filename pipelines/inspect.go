package pipelines

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/inspect"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/pipelines/internal/sizing"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/inspect"
)

// InspectParams configure Inspect. Start from InspectDefaults.
type InspectParams struct {
	// Against is another dataset, which is read as the input is. Near-copies of its rows are leaks.
	Against string
	// Embedder gives two of the three opinions of each label. With no Precision, it runs in int8 where it can.
	Embedder models.Spec
}

// InspectDefaults are those of the transforms.
func InspectDefaults() InspectParams { return InspectParams{Embedder: inspect.Defaults().Embedder} }

// Inspect finds wrong labels, near-copies, leaks, outliers, and groups whose label follows their form. It writes the tables rows, groups and summary.
// The job needs no Model. Given one, it also asks whether that has learned each group, and what its accuracy is without the leaks.
func Inspect(ctx context.Context, job Job, p InspectParams) (*Result, error) {
	job.needsNoModel = true
	return job.runTask(ctx, func(ctx context.Context, basis run.Basis) (run.Task, error) {
		in := inspection{embedder: p.Embedder, embedded: inspect.Defaults().Embedded, pours: job.Model.URI != ""}
		if p.Against == "" {
			return in.task(ctx, basis)
		}
		var err error
		if in.against, err = openAgainst(ctx, job, p.Against, basis.Input); err != nil {
			return run.Task{}, err
		}
		if job.Model.URI != "" {
			in.evaluation = askAboutSmaller(basis, in.against)
		}
		return in.task(ctx, basis)
	})
}

// An inspection is what its task is made from.
type inspection struct {
	embedder models.Spec
	embedded int
	// pours says that the model is asked about the flagged groups.
	pours bool
	// against and evaluation may be nil.
	against    *run.Input
	evaluation *evaluation
}

const pouringsKey = "pourings"

// task is this graph:
//
//	rows → learn
//	rows, and any others → match
//	rows, after both → judge → rows
//	learn → pour, if there is a model → pourings
func (in inspection) task(ctx context.Context, basis run.Basis) (run.Task, error) {
	embedder, err := identity.OpenModel(ctx, "embedder", identity.InInt8(basis.Beside(in.embedder)), models.ResolveEmbedder, models.OpenEmbedder)
	if err != nil {
		return run.Task{}, err
	}
	steps := inspect.Params{Embedder: embedder.Spec, Embedded: in.embedded, Seed: basis.Selection.Seed}
	var asked models.Spec
	if in.pours {
		asked = basis.Model.Spec
	}
	task := run.Task{
		Kind:         catalog.Inspect,
		Basis:        basis,
		Against:      in.against,
		Settings:     []any{map[string]any{"embedded": in.embedded, "pours": in.pours}},
		MoreModels:   map[string]identity.Model{"embedder": embedder},
		Cost:         sizing.Screening(embedder),
		AsksNoRows:   true,
		Besides:      func(saved run.Saved) run.Forecast { return in.forecast(embedder, saved) },
		Batches:      1,
		Doing:        "Inspecting",
		IfNotEnglish: ifNotEnglish(in.embedder, "it may misjudge labels and outliers"),
		Compute:      func(s beam.Scope, stages run.Stages) error { return inspectGraph(s, stages, steps, asked) },
		Tables:       []run.Table{run.RowTable(catalog.InspectedRows, 1)},
		Conclude:     in.conclude,
	}
	if in.against != nil {
		task.Settings = append(task.Settings, map[string]bool{catalog.AgainstSetting: true})
		task.AlsoReads = in.against.Sources()
	}
	if in.pours {
		task.Tables = append(task.Tables, run.KeyedTable(catalog.Pourings, func(run.Saved) []string { return []string{pouringsKey} }))
	}
	return task, nil
}

func (in inspection) forecast(embedder identity.Model, saved run.Saved) run.Forecast {
	f := run.Forecast{CoreSeconds: sizing.Reference(embedder, saved, in.embedded)}
	if in.pours {
		f.Calls = method.MostCalls
	}
	if in.evaluation != nil {
		f.Calls += in.evaluation.mostCalls
	}
	return f
}

func inspectGraph(s beam.Scope, stages run.Stages, p inspect.Params, model models.Spec) error {
	shelf := stages.Saved().Dir.Shelf()
	p.Folder, p.Prefix, p.Spill = shelf.Location, shelf.Prefix, !stages.IsRemote
	p.Rows, p.Bytes, p.OtherBytes = stages.Selected.Rows, stages.Selected.TextBytes, stages.AgainstBytes
	var finished []beam.PCollection
	if !stages.Has(inspect.MatchesFile) {
		others, err := stages.Against(s)
		if err != nil {
			return err
		}
		matched, err := inspect.Match(s, p, stages.Rows(s), others)
		if err != nil {
			return err
		}
		finished = append(finished, matched)
	}
	if !stages.Has(inspect.GuideFile, inspect.OutlineFile) {
		learned, err := inspect.Learn(s, p, stages.Rows(s)...)
		if err != nil {
			return err
		}
		finished = append(finished, learned)
	}
	_, err := stages.After(finished...).OverRows(s, func(s beam.Scope, rows beam.PCollection) (beam.PCollection, error) { return inspect.Judge(s, rows, p) })
	if err != nil || model.URI == "" {
		return err
	}
	start := beam.ParDo(s, startPouring, beam.Impulse(s))
	for _, step := range finished {
		start = beam.ParDo(s, awaitStep, start, beam.SideInput{Input: step})
	}
	return stages.Over(s, start, func(s beam.Scope, start beam.PCollection) (beam.PCollection, error) {
		return inspect.Pour(s, start, p, model)
	})
}

func startPouring(_ []byte) (key, _ string) { return pouringsKey, "" }

func awaitStep(key, value string, _ func(*string) bool) (_, _ string) { return key, value }

func (in inspection) conclude(ctx context.Context, saved run.Saved, counts catalog.Counts) (map[*catalog.Table]any, error) {
	var outline method.Outline
	if err := saved.Load(ctx, inspect.OutlineFile, &outline); err != nil {
		return nil, err
	}
	counts.Metrics.Count("texts_sampled", int64(outline.Texts))
	counts.Metrics.Count("texts_embedded", int64(outline.Embedded))
	counts.Metrics.Count("texts_judged", int64(outline.Judged))
	counts.Metrics.Count("texts_disputed", int64(outline.Disputed))
	tellWhatIsUnjudged(ctx, outline)
	groups := []schemas.Group{}
	for _, g := range outline.Groups {
		row := schemas.Group{
			Group: int64(g.Number), Label: g.Label, Term: optional.OrNull(g.Term), Rows: catalog.GroupRows(counts.Evidence, int64(g.Number)),
			Flagged: g.IsFlagged, LabelShare: g.Purity, UsualShare: g.Usual, ContentShare: g.Borne,
			Description: "They hold " + say.Quote(g.Term) + ".",
		}
		if g.Term == "" {
			row.Description = "They have " + say.Series(g.Marks, len(g.Marks)) + "."
		}
		if g.IsFlagged {
			counts.Metrics.Count("flagged_groups", 1)
		}
		groups = append(groups, row)
	}
	return map[*catalog.Table]any{catalog.Groups: groups}, in.countLeaks(ctx, saved, counts)
}

func tellWhatIsUnjudged(ctx context.Context, o method.Outline) {
	switch {
	case o.Texts < method.LeastRows:
		progress.Warnf(ctx, "The rows have only %s, so no label or outlier is judged. That takes %d.", say.Count(o.Texts, "different text"), method.LeastRows)
	case o.TooMany:
		progress.Warnf(ctx, "The rows have over %d labels, so none is judged.", method.MostLabels)
	case o.Labels == nil && o.HasLabels:
		progress.Warnf(ctx, "No label is judged, since that takes two labels with %d different texts each.", method.LeastEach)
	case o.Rare != nil:
		progress.Warnf(ctx, "The rows of %s have no label_score, since a label takes %d different texts to judge.", say.Series(say.Quotes(o.Rare), 5), method.LeastEach)
	}
}

func init() {
	beam.RegisterFunction(startPouring)
	beam.RegisterFunction(awaitStep)
	auditParts[catalog.Inspect] = auditPart{
		claim: func(context.Context, audit) (sizing.Claim, error) { return sizing.Claim{}, nil },
		task:  inspectInAudit,
	}
}

// inspectInAudit takes the training set against the input or, lacking one, a smaller part of the input. It leaves a budget to the jobs that cannot do without calls.
func inspectInAudit(ctx context.Context, a audit, basis run.Basis, _ int64) (run.Task, error) {
	in := inspection{embedder: a.Shortcuts.Embedder, embedded: 3000, pours: a.Budget == 0}
	basis.Selection = choose.Selection{Sample: cmp.Or(a.job.Sample, int(a.size.Scaled(10_000, 1000))), Seed: a.job.Seed, OnlyLabel: basis.Selection.OnlyLabel, MaxWords: basis.Selection.MaxWords}
	if a.training != nil {
		in.against, in.embedded = basis.Input, 10_000
		basis = a.onTraining(basis, int(a.size.Scaled(100_000, 10_000)))
		basis.Selection.CoverLabels = false
		if !slices.Contains(a.Skip, catalog.Predict.Name) {
			in.evaluation = a.predictions()
		}
	}
	task, err := in.task(ctx, basis)
	// An audit with no other use for the embedder need not have it.
	if fault.FlagOf(err) == "embedder" && hasUsualEmbedder(in.embedder) {
		return task, noRoom("its embedder cannot be fetched; --embedder names another")
	}
	return task, err
}
