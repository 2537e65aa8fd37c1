package run

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// currentVersions has the form in which this release applies each rule.
var currentVersions = rundir.Versions{DataDigest: 2, Sample: 3, Defaults: 2, Splits: 2}

// workVersion changes with the form of what is committed, and with the engine's bits, so that no run mixes two.
const workVersion = 3

// A branch is a task with its claim and its folder.
type branch struct {
	Task
	claim rundir.Claim
	dir   workdir.Dir
	// witnesses are of its opaque classifiers.
	witnesses []identity.Witness
	// isResumed says that an earlier launch started it.
	isResumed bool
	// warnings collects the task's own, beside those of the whole command.
	warnings progress.Branch
}

// newBranch checks a task's output, and asks its opaque classifiers what they are.
func (c Config) newBranch(ctx context.Context, t Task, e *identity.Examiner) (branch, error) {
	warnings := progress.NewBranch(ctx)
	ctx = warnings.In(ctx)
	folder, err := store.At(t.Output)
	if err != nil {
		return branch{}, err
	}
	settings, err := t.settings()
	if err != nil {
		return branch{}, err
	}
	witnesses, err := e.Witnesses(ctx, t.models())
	if err != nil {
		return branch{}, err
	}
	claim := rundir.Claim{
		FormatVersion: rundir.FormatVersion, Versions: currentVersions, WorkVersion: workVersion, Command: t.Kind.Name, Writes: t.Kind.TableNames(),
		Settings: settings, Models: t.specs(), Answers: identity.AnswersOf(witnesses),
		InputFolder: t.Input.Folder, Inputs: t.Input.files(), Tags: c.Tags, OutputFormat: string(c.Format),
	}
	if t.Against != nil {
		claim.Against = t.Against.files()
	}
	dir := workdir.Dir{Location: folder.Location(), Run: workdir.Digest(claim)}
	return branch{Task: t, claim: claim, dir: dir, witnesses: witnesses, warnings: warnings}, nil
}

func (in Input) files() (files []rundir.Input) {
	for _, s := range in.Splits {
		if s.From == 0 && s.Start == 0 {
			files = append(files, rundir.Input{Name: s.File, Size: s.Size, Version: s.Version})
		}
	}
	return files
}

// Bytes is the size of its files.
func (in Input) Bytes() (size int64) {
	for _, file := range in.files() {
		size += file.Size
	}
	return size
}

// models are all that the task uses, by role.
func (t Task) models() map[string]identity.Model {
	all := map[string]identity.Model{"model": t.Model}
	maps.Copy(all, t.MoreModels)
	maps.DeleteFunc(all, func(_ string, m identity.Model) bool { return m.Spec.URI == "" })
	return all
}

// specs are as the manifest has them.
func (t Task) specs() map[string]models.Spec {
	specs := map[string]models.Spec{}
	for role, m := range t.models() {
		m.Spec.Python.Copy = ""
		specs[role] = m.Spec
	}
	return specs
}

func (t Task) reproducible() bool {
	for _, m := range t.models() {
		if !m.Profile.Reproducible {
			return false
		}
	}
	return true
}

// settings merges the JSON of all that affects the results.
func (t Task) settings() (map[string]any, error) {
	sources := append(slices.Clone(t.Settings), t.Selection)
	if t.Data != nil {
		sources = append(sources, t.Data)
	}
	all := map[string]any{}
	if t.Model.Profile.Regression || t.Model.Profile.Margins {
		all[catalog.RegressionSetting] = true
	}
	if t.Model.Profile.Sigmoid {
		all[catalog.MultiLabelSetting] = true
	}
	for _, source := range sources {
		data, err := json.Marshal(source)
		if err != nil {
			return nil, err
		}
		d := json.NewDecoder(bytes.NewReader(data))
		d.UseNumber()
		var some map[string]any
		if err := d.Decode(&some); err != nil {
			return nil, err
		}
		maps.Copy(all, some)
	}
	return all, nil
}

// isFinished reports whether the folder holds this run, finished, as it does once another launch has overtaken this one.
func (b branch) isFinished(ctx context.Context) bool {
	m, err := b.dir.Manifest(ctx)
	return err == nil && workdir.Digest(m.Claim) == b.dir.Run
}
