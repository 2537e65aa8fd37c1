package run

import (
	"context"

	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
)

// checkOutputs refuses, before any work, an output that would overlap an input, a model or another run.
func (c Config) checkOutputs(ctx context.Context, tasks []Task) error {
	// A dry run needs no account, so it does not look into a bucket.
	outOfReach := c.DryRun && store.InBucket(c.Output)
	if c.Output == "" || outOfReach {
		return nil
	}
	sources := []ownership.Source{{What: "the input", Location: c.Input.Location}}
	for _, file := range c.Input.files() {
		sources = append(sources, ownership.Source{What: "the input", Location: store.Join(c.Input.Folder, file.Name)})
	}
	var outputs []ownership.Output
	if c.Holds != ownership.Run {
		outputs = append(outputs, ownership.Output{Location: c.Output, Kind: c.Holds})
	}
	for _, t := range tasks {
		outputs = append(outputs, ownership.Output{Location: t.Output, Kind: ownership.Run, Tables: t.Kind.TableNames(), Files: []string{store.ManifestFile}})
		sources = append(sources, t.AlsoReads...)
		for _, spec := range t.specs() {
			for _, location := range locationsOf(spec) {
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
