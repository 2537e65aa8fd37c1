package pipelines

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
)

// newRecord has what is known before any job is run.
func (a audit) newRecord() *review.Audit {
	record := review.NewAudit(a.job.Output, string(a.job.format()))
	record.Train = a.Train
	record.Baseline = a.Baseline
	record.CommandLine = a.job.CommandLine
	return record
}

// checkNothingIsDropped refuses to replace findings by ones that know less, and that could not be worked out again from the folder.
func (a audit) checkNothingIsDropped() error {
	if !a.stored.HasFindings() || a.job.Overwrite {
		return nil
	}
	const message = "is missing, but the findings in %s were made with %s; give it again, choose another --output, or replace them with --overwrite"
	var c fault.Checks
	c.RequireFlag("baseline", a.Baseline != "" || a.stored.Baseline == "", message, a.job.Output, a.stored.Baseline)
	c.RequireFlag("train", a.Train != "" || a.stored.Train == "", message, a.job.Output, a.stored.Train)
	return c.Err()
}

// conclude has the launcher write the findings of the finished runs, and the audit's record.
func (a audit) conclude(ctx context.Context, results map[*catalog.Kind]*Result, skipped skips) error {
	if len(results) == 0 {
		return errNoJobs
	}
	record := a.newRecord()
	record.Runs = map[string]string{}
	record.Skipped = skipped
	for _, kind := range catalog.AuditParts() {
		if result := results[kind]; result != nil {
			record.Runs[kind.Name] = result.Manifest.RunID
		} else if folder := store.Join(a.job.Output, kind.Name); ownership.HoldsRun(ctx, folder) {
			progress.Notef(ctx, "%s holds an earlier run, which is no part of this audit.", folder)
		}
	}
	set, err := record.OpenRuns(ctx)
	if err != nil {
		return err
	}
	if err := review.SetDefaults(ctx, set, a.DefaultLabels, nil); err != nil {
		return err
	}
	record.DefaultLabels = set.DefaultLabels()
	id := a.id(record)
	if stored := a.storedAs(ctx, id); stored != nil {
		return stored.Present(ctx)
	}

	report, err := a.makeFindings(ctx, set)
	if err != nil {
		return err
	}
	record.RunID = id
	record.Verdict = report.Verdict
	return record.Finish(ctx, report.Findings, set[0].OutputFormat, a.job.Tags)
}

// id digests what the findings follow from. Where files lie, tags and the output format do not.
func (a audit) id(record *review.Audit) string {
	decisive := []any{record.Runs, record.DefaultLabels}
	for _, r := range a.baseline {
		decisive = append(decisive, r.RunID)
	}
	if a.training != nil {
		for _, split := range a.training.Splits {
			decisive = append(decisive, split.Size)
			// A search for shortcuts has digested its rows.
			if record.Runs[catalog.Shortcuts.Name] == "" {
				decisive = append(decisive, split.Version)
			}
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", decisive))
	return fmt.Sprintf("%x", sum[:8])
}

// storedAs is nil unless the folder has the findings with that id, whole.
func (a audit) storedAs(ctx context.Context, id string) *review.Audit {
	stored, err := review.ReadAudit(ctx, a.job.Output)
	if err != nil || stored.RunID != id {
		return nil
	}
	if _, err := stored.ReadFindings(ctx); err != nil {
		return nil
	}
	return stored
}

func (a audit) makeFindings(ctx context.Context, set review.Set) (_ findings.Report, err error) {
	extras := findings.Extras{Baseline: a.baseline}
	if a.training != nil {
		// The runs have told any warnings.
		extras.Training = a.training.Data.All(progress.Watch(ctx, nil), a.training.Splits)
	}
	if a.baseline != nil {
		exact := a.basis.Model.Spec
		exact.Precision = set.Main().Models["model"].Precision
		if extras.Model, err = score.Open(ctx, exact); err != nil {
			return findings.Report{}, err
		}
		extras.Model = score.Remember(extras.Model)
		var end func()
		ctx, end = progress.Begin(ctx, "Replaying", progress.Calls, 0, 0)
		defer end()
	}
	report, err := findings.Make(ctx, set, extras)
	if err == nil && a.baseline != nil {
		err = identity.CheckUnchanged(ctx, a.witnesses)
	}
	return report, err
}
