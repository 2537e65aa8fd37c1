package reach

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/secret"
	"github.com/drivel-go/drivel/models"
)

func isONNX(spec models.Spec) bool { return strings.EqualFold(path.Ext(spec.URI), ".onnx") }

// needs are what some tasks' models ask of a worker, beyond drivel's own binary.
type needs struct {
	// Models are classifiers that it must be able to open.
	Models []models.Spec
	// Tokens are the names of those that it must be able to read.
	Tokens []string
}

// needs is nothing where there are no workers elsewhere, as in a dry run.
func (j Job) needs() (n needs) {
	if !j.Runner.Remote() || j.DryRun {
		return n
	}
	for _, spec := range j.Models {
		isListed := slices.ContainsFunc(n.Models, func(old models.Spec) bool { return old.URI == spec.URI })
		if !isListed && (spec.PythonFile() != "" || isONNX(spec)) {
			n.Models = append(n.Models, spec)
		}
		n.Tokens = append(n.Tokens, spec.HTTP.TokenFrom)
		if isOnHub(spec) {
			n.Tokens = append(n.Tokens, spec.HubTokenFrom)
		}
	}
	slices.Sort(n.Tokens)
	n.Tokens = slices.DeleteFunc(slices.Compact(n.Tokens), func(name string) bool { return name == "" })
	return n
}

// isOnHub is for a pinned model, whose other names are absolute.
func isOnHub(spec models.Spec) bool {
	return !strings.Contains(spec.URI, ":") && !filepath.IsAbs(spec.URI)
}

func (n needs) checkStockImage() error {
	const remedy = "; build an image from deploy/%s, and give --environment docker:IMAGE"
	if slices.ContainsFunc(n.Models, isONNX) {
		return fault.Invalid("the workers' stock image has no ONNX Runtime"+remedy, "onnx.Dockerfile")
	}
	if len(n.Models) > 0 {
		return fault.Invalid("the workers' stock image has no Python"+remedy, "python.Dockerfile")
	}
	if at := slices.IndexFunc(n.Tokens, secret.IsFile); at >= 0 {
		return fault.Invalid("the workers' stock image has no file %s; name the token as projects/PROJECT/secrets/SECRET", n.Tokens[at])
	}
	return nil
}

// check is for a worker.
func (n needs) check(ctx context.Context) error {
	for _, name := range n.Tokens {
		if _, err := secret.Read(ctx, name); err != nil {
			return fmt.Errorf("the token %s: %w", name, err)
		}
	}
	for _, spec := range n.Models {
		if _, err := models.OpenClassifier(ctx, spec); err != nil {
			return err
		}
	}
	return nil
}
