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
	opened  map[string]pinned[M]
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
	k.mu.Lock()
	defer k.mu.Unlock()
	spec.Precision = cmp.Or(spec.Precision, "fp32")
	if m, ok := k.opened[spec.key()]; ok && (!afresh || spec.Digest != "") {
		return m, nil
	}
	m, err := k.load(ctx, spec)
	if err == nil {
		m.model, err = k.guard(m.model, spec)
	}
	if err != nil {
		return pinned[M]{}, fmt.Errorf("model %s: %w", withoutSecrets(spec.URI), err)
	}
	if same, ok := k.opened[m.spec.key()]; ok {
		m = same
	} else if k.opened == nil {
		k.opened = map[string]pinned[M]{}
	}
	k.opened[spec.key()], k.opened[m.spec.key()] = m, m
	return m, nil
}

func (k *kind[M]) load(ctx context.Context, spec Spec) (m pinned[M], err error) {
	scheme, _, has := strings.Cut(spec.URI, "://")
	if !has || isURL(spec.URI) && k.schemes[scheme] == nil {
		m.model, m.spec, err = k.builtIn(ctx, spec)
		return m, err
	}
	open := k.schemes[scheme]
	if open == nil {
		known := append([]string{"a Hub name", "a folder"}, slices.Sorted(maps.Keys(k.schemes))...)
		return m, fault.Invalid("no back end reads %s://; give %s", scheme, strings.Join(known, " or "))
	}
	m.model, err = open(ctx, spec)
	m.spec = spec
	m.spec.Digest = cmp.Or(spec.Digest, spec.nameDigest())
	return m, err
}

// nameDigest stands for a model whose files cannot be seen.
func (s Spec) nameDigest(labels ...string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%s %q", Spec{URI: s.URI, Options: s.Options}.key(), labels)))
}

func (s Spec) key() string {
	data, _ := json.Marshal(s) // strings cannot fail
	return string(data)
}
