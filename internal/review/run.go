// Package review opens finished runs, to judge, compare and report them.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/internal/sweep"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

// A Run is a finished one.
type Run struct {
	*rundir.Manifest
	// Location is as the user gave it.
	Location string
	Summary  []schemas.Metric
}

// Open reads a run of one of the commands, or of any if none is given.
func Open(ctx context.Context, location string, commands ...string) (*Run, error) {
	m, err := rundir.Open(ctx, location, commands...)
	if err != nil {
		return nil, err
	}
	r := &Run{Manifest: m, Location: location}
	r.Summary, err = All[schemas.Metric](ctx, r, "summary")
	return r, err
}

// AuditParts are the folders of an audit's runs.
var AuditParts = []string{"rubbish", "sensitivity"}

// Find opens a run, both runs of an audit, or a sweep's finished cells. failed lists the sweep's others.
func Find(ctx context.Context, location string) (runs []*Run, failed []sweep.Outcome, _ error) {
	folder, err := store.At(location)
	if err != nil {
		return nil, nil, err
	}
	places := []string{location}
	switch index, err := sweep.ReadIndex(ctx, folder); {
	case err == nil && !index.Finished:
		return nil, nil, fault.Invalid("%s is an unfinished sweep; run its command again to finish it", location)
	case err == nil:
		places = nil
		for _, cell := range index.Cells {
			if cell.Error != "" {
				failed = append(failed, cell)
			} else {
				places = append(places, store.Join(location, cell.Folder))
			}
		}
	case !errors.Is(err, fs.ErrNotExist):
		return nil, nil, err
	case isAudit(ctx, location):
		places = []string{store.Join(location, AuditParts[0]), store.Join(location, AuditParts[1])}
	}
	for _, place := range places {
		r, err := Open(ctx, place)
		if err != nil {
			return nil, nil, err
		}
		runs = append(runs, r)
	}
	return runs, failed, nil
}

func isAudit(ctx context.Context, location string) bool {
	return !slices.ContainsFunc(AuditParts, func(part string) bool {
		owner, _ := rundir.Dir{Location: store.Join(location, part)}.Owner(ctx)
		return owner == ""
	})
}

// Part is the run of a command at location, which may be an audit.
func Part(ctx context.Context, location, command string) string {
	if isAudit(ctx, location) {
		return store.Join(location, command)
	}
	return location
}

// Rows yields a table. It fails at the end if that has not the rows that the manifest counts.
func Rows[T any](ctx context.Context, r *Run, name string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if _, ok := r.Tables[name]; !ok {
			return
		}
		var n int64
		for row, err := range table.Read[T](ctx, r.Location, name) {
			if err != nil {
				err = fault.Invalid("%w", err)
			}
			if n++; !yield(row, cmp.Or(ctx.Err(), err)) || err != nil {
				return
			}
		}
		if want := r.Tables[name].Rows; n != want {
			yield(*new(T), fault.Invalid("%s is damaged: its table %s has %d rows, not %d", r.Location, name, n, want))
		}
	}
}

// All reads a small table.
func All[T any](ctx context.Context, r *Run, name string) (rows []T, _ error) {
	for row, err := range Rows[T](ctx, r, name) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// ModelName is a sweep's name for the classifier, or the end of its own.
func (r *Run) ModelName() string {
	return cmp.Or(r.Tags["model"], ShortName(cmp.Or(r.Setting("source_model"), r.Models["model"].URI)))
}

// ShortName is the telling end of a model's URI.
func ShortName(uri string) string {
	if strings.HasPrefix(uri, "http") {
		return uri
	}
	uri, _, _ = strings.Cut(strings.TrimSuffix(strings.ReplaceAll(uri, `\`, "/"), "/model.onnx"), "@")
	return path.Base(uri)
}

// DataName is a sweep's name for the dataset, or that of its file or folder.
func (r *Run) DataName() string {
	if len(r.Inputs) == 1 && r.Command != "transfer" {
		return cmp.Or(r.Tags["dataset"], r.Inputs[0].Name)
	}
	return cmp.Or(r.Tags["dataset"], path.Base(r.InputFolder))
}

// MatchLabels gives the baseline's labels by the run's names for them. They must be the same set.
func (r *Run) MatchLabels(baseline *Run, same map[string]string) (map[string]string, error) {
	ours, theirs := r.RealLabels(), baseline.RealLabels()
	if len(ours) != len(theirs) {
		return nil, fault.Invalid("%s has the labels %q and %s has %q, so they cannot be compared", r.Location, ours, baseline.Location, theirs)
	}
	matched, err := labels.Match(theirs, ours, same)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be compared with %s: %w", r.Location, baseline.Location, err)
	}
	return matched, nil
}

// SameRows reports whether two runs drew their rows from the same ones.
func (r *Run) SameRows(other *Run) bool {
	return r.SameData(other.Manifest) && strings.EqualFold(r.Setting("only_label"), other.Setting("only_label")) &&
		r.Setting("max_text_words") == other.Setting("max_text_words")
}
