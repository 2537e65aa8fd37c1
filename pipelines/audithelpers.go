package pipelines

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
)

// helpers are the embedder and the masked LM that an audit's jobs share. They load beside the classifier.
type helpers struct {
	embedder, mlm models.Spec
	loading       sync.WaitGroup
}

func newHelpers(job Job, p AuditParams) *helpers {
	h := &helpers{embedder: identity.InInt8(p.Shortcuts.Embedder), mlm: p.Sensitivity.MLM}
	h.embedder.URI = cmp.Or(h.embedder.URI, ShortcutsDefaults().Embedder.URI)
	if job.Model.Precision != "fp32" {
		h.mlm = identity.InInt8(h.mlm)
	}
	h.embedder.HubTokenFrom = cmp.Or(h.embedder.HubTokenFrom, job.Model.HubTokenFrom)
	h.mlm.HubTokenFrom = cmp.Or(h.mlm.HubTokenFrom, job.Model.HubTokenFrom)
	return h
}

// load starts to pin those that some jobs need. One that fails stays as it was, and its job tells why.
func (h *helpers) load(ctx context.Context, jobs []*catalog.Kind) {
	pin := func(spec *models.Spec, resolve func(context.Context, models.Spec) (models.Spec, error)) {
		if pinned, err := resolve(ctx, *spec); err == nil {
			*spec = pinned
		}
	}
	if slices.Contains(jobs, catalog.Shortcuts) || slices.Contains(jobs, catalog.Inspect) {
		h.loading.Go(func() { pin(&h.embedder, models.ResolveEmbedder) })
	}
	if slices.Contains(jobs, catalog.Sensitivity) {
		h.loading.Go(func() { pin(&h.mlm, models.ResolveMaskFiller) })
	}
}
