package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/hub"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/secret"
	"github.com/drivel-go/drivel/internal/store"
)

var classifiers = &kind[Classifier]{builtIn: openClassifier, guard: decide}

// RegisterClassifier makes open the back end of URIs that start with scheme://.
// Call it from init, so that workers, which run the same binary, have it too.
// It panics if the scheme is taken.
func RegisterClassifier(scheme string, open func(context.Context, Spec) (Classifier, error)) {
	classifiers.register(scheme, open)
}

// ResolveClassifier checks that spec is a usable classifier and pins it: a Hub
// name to its commit, a folder to its absolute path, and either to its digest.
// Call it on the launcher, and give the result to transforms.
func ResolveClassifier(ctx context.Context, spec Spec) (Spec, error) {
	m, err := classifiers.open(ctx, spec, true)
	return m.spec, err
}

// OpenClassifier returns the classifier, which is loaded once for each process.
// Every output of it has either Err or a finite logit for each label.
func OpenClassifier(ctx context.Context, spec Spec) (Classifier, error) {
	m, err := classifiers.open(ctx, spec, false)
	return m.model, err
}

// A kind holds the back ends and the open models of one interface.
type kind[M any] struct {
	builtIn func(context.Context, Spec) (M, Spec, error)
	guard   func(M, Spec) (M, error)

	mu      sync.Mutex
	schemes map[string]func(context.Context, Spec) (M, error)
	// Both are by a Spec's key. They hold a pinned[M] and a *sync.Mutex.
	opened, loading sync.Map
}

type pinned[M any] struct {
	model M
	spec  Spec
}

func (k *kind[M]) register(scheme string, open func(context.Context, Spec) (M, error)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.schemes[scheme] != nil {
		panic("models: the scheme " + scheme + " is registered twice")
	}
	if k.schemes == nil {
		k.schemes = map[string]func(context.Context, Spec) (M, error){}
	}
	k.schemes[scheme] = open
}

// open looks afresh, if asked, at what an unpinned spec names now.
func (k *kind[M]) open(ctx context.Context, spec Spec, afresh bool) (pinned[M], error) {
	spec.Precision = cmp.Or(spec.Precision, "fp32")
	spec.HubTokenFrom = secret.Pin(spec.HubTokenFrom)
	spec.HTTP.TokenFrom = secret.Pin(spec.HTTP.TokenFrom)
	// Each spec has a lock of its own, since a back end may open another model.
	lock, _ := k.loading.LoadOrStore(spec.key(), new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	if m, ok := k.opened.Load(spec.key()); ok && (!afresh || spec.Digest != "") {
		return m.(pinned[M]), nil
	}
	m, err := k.load(ctx, spec)
	if err == nil {
		m.model, err = k.guardOrClose(m.model, m.spec)
	}
	if err != nil {
		return pinned[M]{}, fmt.Errorf("model %s: %w", withoutSecrets(spec.URI), err)
	}
	// One copy serves all the names of the same files. A model without files may have changed, so the newest serves.
	mayHaveChanged := m.spec.Digest == m.spec.nameDigest() || isURL(spec.URI) || spec.PythonFile() != ""
	if same, ok := k.opened.Load(m.spec.key()); ok && !mayHaveChanged {
		m = same.(pinned[M])
	}
	k.opened.Store(m.spec.key(), m)
	k.opened.Store(spec.key(), m)
	return m, nil
}

// guardOrClose ends the processes of a back end that is refused.
func (k *kind[M]) guardOrClose(backEnd M, spec Spec) (M, error) {
	model, err := k.guard(backEnd, spec)
	if running, hasProcesses := any(backEnd).(interface{ close() }); hasProcesses && err != nil {
		running.close()
	}
	return model, err
}

func (k *kind[M]) load(ctx context.Context, spec Spec) (m pinned[M], err error) {
	scheme, _, has := strings.Cut(spec.URI, "://")
	k.mu.Lock()
	schemes := maps.Clone(k.schemes)
	k.mu.Unlock()
	open := schemes[scheme]
	if !has || (isURL(spec.URI) || store.InBucket(spec.URI)) && open == nil {
		m.model, m.spec, err = k.builtIn(hub.WithTokenFrom(ctx, spec.HubTokenFrom), spec)
		return m, err
	}
	if open == nil {
		delete(schemes, python.LiveScheme) // no user gives that
		known := append([]string{"a Hub name", "a folder"}, slices.Sorted(maps.Keys(schemes))...)
		return m, fault.Invalid("no back end reads %s://; give %s", scheme, strings.Join(known, " or "))
	}
	if m.model, err = open(ctx, spec); err != nil {
		return m, err
	}
	m.spec = spec
	m.spec.Digest = cmp.Or(spec.Digest, spec.nameDigest())
	m.spec.Revision = ProfileOf(m.model).Revision
	if spec.Revision != "" && spec.Revision != m.spec.Revision {
		return m, fault.Invalid("its revision is %q here, but the run was started with %q", m.spec.Revision, spec.Revision)
	}
	return m, nil
}

// nameDigest stands for a model whose files cannot be seen.
func (s Spec) nameDigest(labels ...string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%s %q", Spec{URI: s.URI, Options: s.Options}.key(), labels)))
}

func (s Spec) key() string {
	s.Python.Copy = ""         // each of an audit's runs has its own
	data, _ := json.Marshal(s) // strings cannot fail
	return string(data)
}

// Release forgets every open model, so that the memory of those no longer in use
// can be freed. A program that runs jobs on many models calls it between them.
func Release() {
	classifiers.opened.Clear()
	fillers.opened.Clear()
	embedders.opened.Clear()
}
