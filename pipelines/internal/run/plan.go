package run

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/bucket"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
	"github.com/drivel-go/drivel/pipelines/internal/gauge"
	"github.com/drivel-go/drivel/pipelines/internal/reach"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/source"
)

// planKey is what the plan job commits.
const planKey = "plan"

// A plan is all that the plan job learns for one branch.
type plan struct {
	InputRows int64
	Digests   intake.Digests
	// Labels gives the model's name for each value of the label column, or nothing for one that means unlabelled.
	Labels   map[string]string
	Warnings []string
	Selected Totals
	Chunks   int
	Sections []section
	// Watched are the chunks by which the launcher tells progress.
	Watched []gauge.Chunk
	// Picks stands for the sample, if another run decided that.
	Picks uint64 `json:",omitempty"`
}

// A planned is a branch whose rows are staged and counted.
type planned struct {
	branch
	plan
	estimate gauge.Estimate
	// hint is the flag that would shorten the run.
	hint gauge.Hint
}

// staging says what the plan does with the selected rows.
type staging bool

const (
	keepRows staging = true
	// countRows keeps them only where an index needs them.
	countRows staging = false
)

// plan has workers read, check and count the input, and stage each branch's rows.
func (c Config) plan(ctx context.Context, l launcher, branches []branch, keep staging) ([]planned, error) {
	planning, err := c.planning(ctx, branches, keep)
	if err == nil {
		err = l.once(ctx, "plan", meter{name: "Reading"}, planning)
	}
	if err != nil {
		return nil, err
	}
	return readPlans(ctx, branches)
}

// planning commits what its workers need.
func (c Config) planning(ctx context.Context, branches []branch, keep staging) (step, error) {
	planning := step{key: planKey}
	for _, b := range branches {
		planning.dirs = append(planning.dirs, b.dir)
		if err := errors.Join(b.Selection.Commit(ctx, b.dir), reach.Ship(ctx, c.reach(b.Task).Models, b.dir)); err != nil {
			return planning, err
		}
	}
	groups := byInput(branches)
	for _, group := range groups {
		splits, err := commitSplits(ctx, group)
		if err != nil {
			return planning, err
		}
		planning.work.Pieces += splits
		planning.work.CoreSeconds += secondsPerByte * float64(group[0].Input.Bytes())
	}
	planning.build = func(s beam.Scope) error {
		for _, group := range groups {
			if err := c.planGraph(s, group, keep); err != nil {
				return err
			}
		}
		return nil
	}
	return planning, nil
}

func readPlans(ctx context.Context, branches []branch) (all []planned, _ error) {
	for _, b := range branches {
		p, err := b.readPlan(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

// divide cuts any huge file into several splits.
func (in Input) divide(ctx context.Context) ([]dataset.Split, error) {
	if in.Data == nil {
		return in.Splits, nil
	}
	return in.Data.Divide(ctx, in.Splits, intake.SplitBytes)
}

// commitSplits lists an input's splits for the workers of each branch that reads it, and gives their number.
func commitSplits(ctx context.Context, branches []branch) (int, error) {
	splits, err := branches[0].Input.divide(ctx)
	for i, b := range branches {
		if err == nil && (i == 0 || b.canReread() || b.Against != nil) {
			err = b.dir.Commit(ctx, workdir.Splits, splits)
		}
	}
	return len(splits), err
}

func byInput(branches []branch) (groups [][]branch) {
	for _, b := range branches {
		at := slices.IndexFunc(groups, func(group []branch) bool { return group[0].Input == b.Input })
		if at < 0 {
			groups = append(groups, []branch{b})
		} else {
			groups[at] = append(groups[at], b)
		}
	}
	return groups
}

// planGraph reads an input once for all its branches, and once before that if any of them has a sample.
//
//	splits → source → for each branch: select → batch → stage → gather
func (c Config) planGraph(s beam.Scope, branches []branch, keep staging) error {
	lanes := c.lanes()
	// A sample is drawn from all the splits together.
	if slices.ContainsFunc(branches, func(b branch) bool { return b.Selection.Sample > 0 }) {
		lanes = []lane{onlyLane}
	}
	var reports []beam.PCollection
	chunks := make([][]beam.PCollection, len(branches))
	for _, l := range lanes {
		splits, err := c.afterSampling(s, c.listSplits(s, branches, workdir.Splits, l), branches)
		if err != nil {
			return err
		}
		rows, reported, err := branches[0].Input.Read(s, splits, true)
		if err != nil {
			return err
		}
		reports = append(reports, reported)
		rows = beam.ParDo(s, countProgress, rows)
		for i, b := range branches {
			staged, err := b.stage(s.Scope(b.Kind.Name), rows, keep)
			if err != nil {
				return err
			}
			chunks[i] = append(chunks[i], staged)
		}
	}
	allReports := beam.SideInput{Input: beam.Flatten(s, reports...)}
	for i, b := range branches {
		gather := &gatherFn{Filter: b.filter(), Renumber: b.Input.Data != nil, Each: b.mostRowsEach()}
		beam.Reshuffle(s, beam.ParDo(s.Scope(b.Kind.Name), gather, beam.Impulse(s), allReports, beam.SideInput{Input: beam.Flatten(s, chunks[i]...)}))
	}
	return nil
}

// afterSampling commits the tickets of each branch that has a sample, in one pass over the input. It passes the splits on after that.
//
//	KV<string, source.Split> → KV<string, source.Split>
func (c Config) afterSampling(s beam.Scope, splits beam.PCollection, branches []branch) (beam.PCollection, error) {
	sampling := slices.DeleteFunc(slices.Clone(branches), func(b branch) bool { return b.Selection.Sample == 0 })
	if len(sampling) == 0 {
		return splits, nil
	}
	s = s.Scope("sample")
	rows, _, err := branches[0].Input.Read(s, splits, false)
	if err != nil {
		return splits, err
	}
	var drawn []beam.PCollection
	for _, b := range sampling {
		drawn = append(drawn, b.filter().Draw(s.Scope(b.Kind.Name), rows, bucket.For(b.Input.Bytes()/usualRowBytes, c.Runner.Remote(), b.dir.Shelf())))
	}
	return beam.Reshuffle(s, beam.ParDo(s, await, splits, beam.SideInput{Input: beam.Flatten(s, drawn...)})), nil
}

// await passes an element on once its side input is complete.
func await(key string, value beam.V, _ func(*string) bool) (string, beam.V) { return key, value }

func (b branch) filter() choose.Filter { return b.Selection.In(b.dir) }

// stage cuts the branch's own rows into chunks.
//
//	KV<string, []schemas.Row> → Chunk
func (b branch) stage(s beam.Scope, rows beam.PCollection, keep staging) (beam.PCollection, error) {
	batches, err := batch.ByCost(s, b.filter().Keep(s, rows), b.chunkSize())
	if err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s, &stageFn{Dir: b.dir, Cost: b.Cost, Keep: bool(keep) || b.Index != nil, Rereads: b.canReread()}, batches), nil
}

// listSplits has a worker read the list from the run's folder, so that the graph does not grow with it.
//
//	→ KV<string, source.Split>
func (c Config) listSplits(s beam.Scope, branches []branch, key string, l lane) beam.PCollection {
	var tasks []Task
	for _, b := range branches {
		tasks = append(tasks, b.Task)
	}
	check := c.reach(tasks...).OnWorkers(branches[0].dir)
	splits := beam.ParDo(s, &listSplitsFn{check, key, l}, beam.Impulse(s))
	return check.Before(s, beam.Reshuffle(s, splits))
}

// readPlan judges what the workers found.
func (b branch) readPlan(ctx context.Context) (planned, error) {
	var p plan
	if err := b.dir.Load(ctx, planKey, &p); err != nil {
		return planned{}, err
	}
	for _, warning := range p.Warnings {
		progress.Warnf(ctx, "%s", warning)
	}
	if data := b.Input.Data; data != nil {
		if err := data.CheckLabels(slices.Collect(maps.Keys(p.Labels))); err != nil {
			return planned{}, err
		}
	}
	e := p.estimate()
	switch {
	case e.InputRows == 0:
		return planned{}, fault.Invalid("%s %s", b.Input.Location, b.Input.IfEmpty)
	case e.SelectedRows == 0:
		return planned{}, fault.Invalid("none of the %d rows has %s", e.InputRows, b.Selection.Demands())
	}
	if b.CheckLabels != nil {
		if err := b.CheckLabels(slices.Collect(maps.Values(p.labelValues()))); err != nil {
			return planned{}, err
		}
	}
	p.warn(b.warnings.In(ctx))
	if b.AsksNoRows {
		e.Queries = 0
	}
	// With no model, the labels are the data's own.
	if b.Labels == nil {
		b.Labels = slices.Compact(slices.Sorted(maps.Values(p.labelValues())))
	}
	priced := planned{b, p, e, gauge.Hint{Flag: "--sample %.0f", Now: e.SelectedRows}}
	if b.Besides != nil {
		more := b.Besides(priced.saved())
		priced.estimate.Queries += more.Calls
		priced.estimate.CoreSeconds += more.CoreSeconds
	}
	priced.priceRequests()
	return priced, nil
}

func (p plan) estimate() gauge.Estimate {
	return gauge.Estimate{InputRows: p.InputRows, SelectedRows: p.Selected.Rows, Chunks: p.Chunks, Queries: int64(p.Selected.Queries), CoreSeconds: p.Selected.Seconds}
}

func (p plan) warn(ctx context.Context) {
	if p.Selected.Faults > 0 {
		progress.Warnf(ctx, "Rows that cannot be read are left out of the figures. The first: %s.", p.Selected.FirstFault)
	}
}

func init() {
	beam.RegisterDoFn(&listSplitsFn{})
	beam.RegisterFunction(countProgress)
	beam.RegisterFunction(await)
}

type listSplitsFn struct {
	Check reach.Check
	Key   string
	Lane  lane
}

func (f *listSplitsFn) ProcessElement(ctx context.Context, _ []byte, emit func(string, source.Split)) error {
	if err := f.Check.Here(ctx); err != nil {
		return fault.Mark(err)
	}
	var splits []dataset.Split
	err := f.Check.Dir.Load(ctx, f.Key, &splits)
	for i, split := range splits {
		if f.Lane.takes(i) {
			emit(intake.SplitKey(i), source.Split{Split: split})
		}
	}
	return fault.Mark(err)
}

func countProgress(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.Row) {
	progress.Add(ctx, progress.Rows, len(rows))
	return key, rows
}
