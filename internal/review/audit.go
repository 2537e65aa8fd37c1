package review

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/schemas"
)

// An Audit is the record of a folder of runs on one model. It is written first with no run_id, and last with one. Until then no command reads the audit.
type Audit struct {
	// Location is as the user gave it.
	Location string `json:"-"`
	// FormatVersion is 1, and Command is audit.
	FormatVersion int    `json:"format_version"`
	Command       string `json:"command"`
	// RunID digests all that the findings follow from: the runs, the baseline and the default labels.
	RunID string `json:"run_id"`
	// Runs has each job's run_id, and Skipped says why a job has none. If a run has since been replaced, the audit is unfinished again.
	Runs    map[string]string `json:"runs"`
	Skipped map[string]string `json:"skipped"`
	// Train, Baseline and DefaultLabels are as the user gave them.
	Train         string   `json:"train"`
	Baseline      string   `json:"baseline"`
	DefaultLabels []string `json:"default_labels"`
	// Verdict is what its findings come to.
	Verdict findings.Verdict `json:"verdict"`
	// Findings counts them, and Files are the parts of their table.
	Findings int64    `json:"findings"`
	Files    []string `json:"files"`
	// CommandLine is the one that made the findings, in the WorkingFolder.
	CommandLine   []string `json:"command_line,omitempty"`
	WorkingFolder string   `json:"working_folder,omitempty"`
}

// ReadAudit gives fs.ErrNotExist for a folder that has no record.
func ReadAudit(ctx context.Context, location string) (*Audit, error) {
	a := &Audit{Location: location}
	if err := store.ReadJSON(ctx, location, store.AuditFile, a); err != nil {
		return nil, err
	}
	if a.FormatVersion < 1 || a.FormatVersion > rundir.FormatVersion || a.Command != "audit" {
		return nil, fault.Invalid("%s in %s is not drivel's, or is from a later drivel", store.AuditFile, location)
	}
	return a, nil
}

func openAudit(ctx context.Context, location string) (Set, error) {
	a, err := ReadAudit(ctx, location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return openUnrecorded(ctx, location)
	case err != nil:
		return nil, err
	case !a.HasFindings() || len(a.Runs) == 0:
		return nil, fault.Invalid("%s is an unfinished audit; run its command again to finish it", location)
	}
	return a.OpenRuns(ctx)
}

func errUnrecorded(location string) error {
	return fault.Invalid("%s is an unfinished audit, or only holds some runs; run its command again to finish it, or give one of those", location)
}

// openUnrecorded takes only an audit of the first release, which had no record, two jobs, and no versions in their manifests.
func openUnrecorded(ctx context.Context, location string) (Set, error) {
	a := &Audit{Location: location, Runs: map[string]string{}}
	for _, kind := range catalog.AuditParts() {
		folder := store.Join(location, kind.Name)
		if !ownership.HoldsRun(ctx, folder) {
			continue
		}
		m, err := rundir.Open(ctx, folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err != nil || m.Versions != (rundir.Versions{}) {
			return nil, errUnrecorded(location)
		}
		a.Runs[kind.Name] = m.RunID
	}
	return a.OpenRuns(ctx)
}

// OpenRuns opens those that the record lists.
func (a *Audit) OpenRuns(ctx context.Context) (set Set, _ error) {
	for _, kind := range catalog.AuditParts() {
		id, isListed := a.Runs[kind.Name]
		if !isListed {
			continue
		}
		r, err := Open(ctx, store.Join(a.Location, kind.Name), kind.Name)
		if err != nil {
			return nil, err
		}
		if r.RunID != id {
			return nil, fault.Invalid("%s is an unfinished audit, since its run of %s has been replaced; run its command again to finish it, or give each run by itself",
				a.Location, kind.Name)
		}
		r.Audit = a
		set = append(set, r)
	}
	if len(set) != len(a.Runs) {
		return nil, fault.Invalid("%s in %s lists a job that this drivel does not know", store.AuditFile, a.Location)
	}
	// Only one job records which label is the model's way to refuse nonsense.
	refusing := slices.IndexFunc(set, func(r *Run) bool { return r.Setting("rubbish_label") != "" })
	for _, r := range set {
		if refusing >= 0 && r.Settings != nil {
			r.Settings["rubbish_label"] = set[refusing].Settings["rubbish_label"]
		}
		hasOwnInput := r.Kind.HasCases() || r.Kind.DrawsOwnRows && a.Train != ""
		if r.Models["model"].Digest != set[0].Models["model"].Digest || !hasOwnInput && !slices.Equal(r.Inputs, set.Main().Inputs) {
			return nil, fault.Invalid("%s is not one audit: its runs are of different models or data; give each by itself", a.Location)
		}
	}
	return set, nil
}

// HasFindings reports whether they are stored.
func (a *Audit) HasFindings() bool { return a != nil && a.RunID != "" }

// ReadFindings reads the stored table whole.
func (a *Audit) ReadFindings(ctx context.Context) ([]schemas.Finding, error) {
	const remedy = "run its command again to write them anew"
	found := []schemas.Finding{}
	for _, file := range a.Files {
		for f, err := range columnar.Read[schemas.Finding](ctx, a.Location, file) {
			if err != nil {
				return nil, fault.Invalid("the findings of %s cannot be read (%w); %s", a.Location, err, remedy)
			}
			found = append(found, f)
		}
	}
	if int64(len(found)) != a.Findings {
		return nil, fault.Invalid("%s is damaged: it has %d findings, not %d; %s", a.Location, len(found), a.Findings, remedy)
	}
	return found, nil
}
