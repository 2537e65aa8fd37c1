package run

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/reach"
)

// checkOutputs refuses, before any work, an output that would overlap an input, a model or another run.
func (c Config) checkOutputs(ctx context.Context, tasks []Task) error {
	// A dry run needs no account, so it does not look into a bucket.
	outOfReach := c.DryRun && store.InBucket(c.Output)
	if c.Output == "" || outOfReach {
		return nil
	}
	sources := slices.Clone(c.AlsoReads)
	var outputs []ownership.Output
	if c.Whole != nil {
		outputs = append(outputs, *c.Whole)
	}
	for _, t := range tasks {
		outputs = append(outputs, ownership.Output{Location: t.Output, Kind: ownership.Run, Tables: t.Kind.TableNames(), Files: []string{store.ManifestFile}})
		sources = slices.Concat(sources, t.Input.Sources(), t.AlsoReads)
		if t.Against != nil {
			sources = append(sources, t.Against.Sources()...)
		}
		for _, spec := range t.specs() {
			if err := c.outsideModelFiles(spec); err != nil {
				return err
			}
			for _, location := range identity.LocationsOf(spec) {
				sources = append(sources, ownership.Source{What: "a model", Location: location})
			}
		}
	}
	for _, output := range outputs {
		if err := output.Check(ctx, sources); err != nil {
			return err
		}
	}
	return nil
}

// Sources are the input as it was given, and each of its files.
func (in Input) Sources() []ownership.Source {
	sources := []ownership.Source{{What: "the input", Location: in.Location}}
	for _, file := range in.files() {
		sources = append(sources, ownership.Source{What: "the input", Location: store.Join(in.Folder, file.Name)})
	}
	return sources
}

// outsideModelFiles refuses an output that would be digested as part of its own model.
func (c Config) outsideModelFiles(spec models.Spec) error {
	for _, folder := range spec.Python.Files {
		if strings.HasPrefix(store.Canonical(c.Output), store.Canonical(folder)+"/") {
			return fault.Flag("model-file", "is %s, which would hold the --output too; name only the model's own files", folder)
		}
	}
	return nil
}

// reach is all that the workers of some tasks read and write.
func (c Config) reach(tasks ...Task) reach.Job {
	job := reach.Job{Runner: c.Runner, DryRun: c.DryRun, Locations: map[string]string{}}
	if output, err := store.At(c.Output); err == nil && c.Output != "" {
		job.Locations["output"] = output.Location()
	}
	for _, t := range tasks {
		if t.Input == tasks[0].Input {
			job.Locations["input"] = t.Input.Folder
		} else {
			job.Locations["input of "+t.Kind.Name] = t.Input.Folder
		}
		if t.Against != nil {
			job.Locations["file to compare with"] = t.Against.Folder
		}
		all := t.models()
		delete(all, identity.ScoutRole)
		for _, role := range slices.Sorted(maps.Keys(all)) {
			job.Locations[role] = all[role].Spec.URI
			job.Models = append(job.Models, all[role].Spec)
		}
	}
	return job
}
