package review

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/schemas"
)

// An Audit is a folder of runs on one model, with its record. One of the first release has no record, and is met as one whose findings are not stored.
type Audit struct {
	// Location is as the user gave it.
	Location      string `json:"-"`
	FormatVersion int    `json:"format_version"`
	Command       string `json:"command"`
	// RunID digests all that the findings follow from. It is empty unless they are stored, and are of these very runs.
	RunID string `json:"run_id"`
	// Runs has each run's id, and Skipped why a job has none. Both are by job.
	Runs    map[string]string `json:"runs"`
	Skipped map[string]string `json:"skipped"`
	// Train and Baseline are as the user gave them, or empty.
	Train         string   `json:"train"`
	Baseline      string   `json:"baseline"`
	DefaultLabels []string `json:"default_labels"`
	Verdict       Verdict  `json:"verdict"`
	Findings      int64    `json:"findings"`
	// Files are the parts of the findings table.
	Files []string `json:"files"`
}

// A Verdict is what the findings come to, and what they rest on.
type Verdict struct {
	// Status is suspect, faults, too little data or clean.
	Status   string `json:"status"`
	Headline string `json:"headline"`
	// Accuracy is a sentence, or empty without gold labels.
	Accuracy string   `json:"accuracy"`
	Tested   []string `json:"tested"`
	Untested []string `json:"not_tested"`
}

// ReadAudit gives fs.ErrNotExist for a folder that has no record.
func ReadAudit(ctx context.Context, location string) (*Audit, error) {
	a := &Audit{Location: location}
	if err := store.ReadJSON(ctx, location, store.AuditFile, a); err != nil {
		return nil, err
	}
	if a.FormatVersion < 1 || a.FormatVersion > rundir.FormatVersion || len(a.Runs) == 0 {
		return nil, fault.Invalid("%s in %s is not drivel's, or is from a later drivel", store.AuditFile, location)
	}
	return a, nil
}

func openAudit(ctx context.Context, location string) (Set, error) {
	a, err := ReadAudit(ctx, location)
	if errors.Is(err, fs.ErrNotExist) {
		a = &Audit{Location: location, Runs: map[string]string{catalog.Rubbish.Name: "", catalog.Sensitivity.Name: ""}}
	} else if err != nil {
		return nil, err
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
			a.RunID = ""
		}
		r.Audit = a
		set = append(set, r)
	}
	if len(set) != len(a.Runs) {
		return nil, fault.Invalid("%s in %s lists a job that this drivel does not know", store.AuditFile, a.Location)
	}
	for _, r := range set {
		// Only rubbish records which label is the model's way to refuse nonsense.
		if searched := set.Of(catalog.Rubbish); searched != nil && searched.Setting("rubbish_label") != "" && r.Settings != nil {
			r.Settings["rubbish_label"] = searched.Settings["rubbish_label"]
		}
		isOfTraining := r.Kind == catalog.Shortcuts && a.Train != ""
		if r.Models["model"].Digest != set[0].Models["model"].Digest || !isOfTraining && !slices.Equal(r.Inputs, set.Main().Inputs) {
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

// AuditOutput is what an audit writes beside its runs.
func AuditOutput(location string) *ownership.Output {
	return &ownership.Output{Location: location, Kind: ownership.Audit, Tables: []string{catalog.Findings.Name}, Files: []string{store.AuditFile}}
}

// Write replaces the findings and the record. It first lists the new file in a record that has no RunID, so a crash leaves nothing unlisted or stale.
func (a *Audit) Write(ctx context.Context, found []schemas.Finding, format string, tags map[string]string) error {
	a.FormatVersion = rundir.FormatVersion
	a.Command = "audit"
	a.Findings = int64(len(found))
	a.Files = []string{columnar.PartName(catalog.Findings.Name, 0, format)}
	folder, err := ownership.Open(ctx, a.Location)
	if err != nil {
		return err
	}
	earlier, err := folder.Parts(ctx)
	if err != nil {
		return err
	}
	unfinished := *a
	unfinished.RunID = ""
	unfinished.Files = slices.Concat(a.Files, earlier)
	if err := folder.Replace(ctx, store.AuditFile, store.JSON(unfinished)); err != nil {
		return err
	}
	if folder, err = ownership.Open(ctx, a.Location); err != nil {
		return err
	}
	err = folder.Replace(ctx, a.Files[0], func(w io.Writer) error {
		_, err := catalog.Findings.Write(w, format, schemas.Run{RunID: a.RunID, Tags: tags}, metrics.Tally{}, catalog.OneBatch(found))
		return err
	})
	if err != nil {
		return err
	}
	if err := folder.Remove(ctx, slices.DeleteFunc(earlier, func(name string) bool { return name == a.Files[0] })...); err != nil {
		return err
	}
	if err := folder.Replace(ctx, store.AuditFile, store.JSON(a)); err != nil {
		return err
	}
	return folder.RemoveWork(ctx)
}
