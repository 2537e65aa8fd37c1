package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/sent"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// audited gives the URIs of the classifiers that a task is about.
func (t Task) audited() (uris []string) {
	for role, m := range t.models() {
		if strings.HasPrefix(role, "model") {
			uris = append(uris, m.Spec.URI)
		}
	}
	return uris
}

// A callLog has the URIs whose calls a worker in another process reports, as empty files whose names hold the counts.
type callLog []string

const callsPrefix = "calls/"

// callLogOf is empty where the workers count in the launcher's own meter.
func (c Config) callLogOf(t Task) callLog {
	if !c.Runner.Remote() && c.Runner.Environment == "" {
		return nil
	}
	return t.audited()
}

func (l callLog) write(ctx context.Context, dir workdir.Dir) error {
	calls := sent.To(ctx).Take(l)
	if calls == 0 {
		return nil
	}
	return dir.Commit(ctx, fmt.Sprint(callsPrefix, calls, "-", rand.Text()), "")
}

// loggedCalls adds up what workers elsewhere have reported, to this launch or an earlier one.
func (c Config) loggedCalls(ctx context.Context, all []planned) (calls int64, _ error) {
	for _, p := range all {
		if c.callLogOf(p.Task) == nil {
			continue
		}
		keys, err := p.dir.Committed(ctx, callsPrefix+"*")
		if err != nil {
			return 0, err
		}
		for _, key := range keys {
			count, _, _ := strings.Cut(strings.TrimPrefix(key, callsPrefix), "-")
			n, _ := strconv.ParseInt(count, 10, 64) // it is all digits
			calls += n
		}
	}
	return calls, nil
}
