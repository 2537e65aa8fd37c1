package models

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/checkpoint"
	"github.com/drivel-go/drivel/internal/inference/engine"
	"github.com/drivel-go/drivel/internal/inference/hub"
	"github.com/drivel-go/drivel/internal/progress"
)

// A layout says where the parts of a Hugging Face model lie. For most models they are all one folder.
type layout struct {
	config, tokenizer, weights *files
	// adapter, if set, is merged into weights. Its own tensors are in own.
	adapter *checkpoint.Adapter
	own     *files
}

// layoutOf finds the base of an adapter. The adapter's folder may have its own configuration and tokenizer.
func layoutOf(ctx context.Context, f *files) (layout, error) {
	l := layout{config: f, tokenizer: f, weights: f, own: f}
	if !f.has(checkpoint.AdapterFile) {
		return l, nil
	}
	data, err := f.read(checkpoint.AdapterFile)
	if err != nil {
		return l, err
	}
	if l.adapter, err = checkpoint.ParseAdapter(data); err != nil {
		return l, err
	}
	base, err := openBase(ctx, f, l.adapter)
	hasOwnBase := f.has("config.json") && f.has("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
	switch {
	case errors.Is(err, fault.ErrInvalid) && hasOwnBase:
		return l, fault.Invalid("it is an adapter whose base, %q, cannot be found, and the weights beside it may be that base or the merged model; "+
			"if they are the base, set base_model_name_or_path in %s to this folder, and if they are merged, move that file away", l.adapter.Base, checkpoint.AdapterFile)
	case err != nil:
		return l, fmt.Errorf("it is an adapter, whose base is %q in %s: %w", l.adapter.Base, checkpoint.AdapterFile, err)
	}
	f.base = base
	l.weights = base
	if !f.has("config.json") {
		l.config = base
	}
	if !f.has("tokenizer_config.json", "tokenizer.json") {
		l.tokenizer = base
	}
	return l, nil
}

// openBase looks for a relative path from the working folder, as PEFT does, and then from each folder above the adapter.
func openBase(ctx context.Context, adapter *files, a *checkpoint.Adapter) (*files, error) {
	if a.Base == "" {
		return nil, fault.Invalid("set base_model_name_or_path to its Hub name or folder")
	}
	places := []string{a.Base}
	for above := adapter.uri; filepath.IsAbs(above) && above != filepath.Dir(above); above = filepath.Dir(above) {
		places = append(places, filepath.Join(above, a.Base))
	}
	for _, place := range places {
		if _, err := os.Stat(filepath.Join(place, "config.json")); err == nil {
			return openFiles(ctx, place)
		}
	}
	if a.Revision != "" && hub.IsName(a.Base) {
		return openFiles(ctx, a.Base+"@"+a.Revision)
	}
	return openFiles(ctx, a.Base)
}

// load packs the weights, with any adapter merged into them.
func (l layout) load(ctx context.Context, config *engine.Config, task engine.Task, quantized bool) (*engine.Model, error) {
	base, err := checkpoint.Open(l.weights.locate)
	if err != nil {
		return nil, err
	}
	defer base.Close()
	if l.adapter == nil {
		return engine.Load(ctx, config, base.Tensors, task, quantized)
	}
	own, err := checkpoint.OpenAdapter(l.own.locate)
	if err != nil {
		return nil, err
	}
	defer own.Close()
	tensors, err := l.adapter.Merge(base.Tensors, own.Tensors)
	if err != nil {
		return nil, err
	}
	model, err := engine.Load(ctx, config, tensors, task, quantized)
	if missing, is := errors.AsType[engine.MissingHead](err); is {
		return nil, fault.Invalid("neither the adapter nor its base has the head's tensor %s, which training started at random and did not save; "+
			"train with that module in modules_to_save, or save the merged model", missing.Tensor)
	}
	if err != nil {
		return nil, err
	}
	return model, nil
}

// describesOnlyBase reports whether config.json is that of an adapter's base. PEFT saves neither labels nor the kind of head.
func (l layout) describesOnlyBase() bool { return l.config != l.own }

// adapterHead is that of an adapter which has only its base's description. The base's labels
// are a guess, so they give way to the user's, and are of no use for a head of another size.
func adapterHead(ctx context.Context, base engine.Description, outputs int, spec Spec) (head, error) {
	if len(base.Labels) != outputs {
		base.ProblemType = ""
		base.Finetuned = ""
	}
	if len(base.Labels) != outputs || spec.labelNames() != nil {
		base.Labels = nil
	}
	h, err := describeHead(base, outputs)
	switch {
	case err != nil, spec.Options[OptionHead] != "", base.ProblemType != "":
	case outputs == 1:
		err = fault.Invalid("an adapter does not record what its one output is; give --head regression or --head sigmoid")
	default:
		err = spec.requireHead("an adapter does not record its kind of head")
		progress.Notef(ctx, "An adapter records neither its labels nor its kind of head, so it gives its likeliest label. --label-names and --head say otherwise.")
	}
	return h, err
}
