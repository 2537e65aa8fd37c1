package pipelines

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
)

// newRecord has what is known before any job is run.
func (a audit) newRecord() *review.Audit {
	record := review.NewAudit(a.job.Output, string(a.job.format()))
	record.Train = a.Train
	record.Baseline = a.Baseline
	record.CommandLine = a.job.CommandLine
	record.WorkingFolder = commandline.Folder(a.job.CommandLine)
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
func (a audit) conclude(ctx context.Context, results AuditResult, skipped skips) error {
	if len(results) == 0 {
		return errNoJobs
	}
	record := a.newRecord()
	record.Runs = map[string]string{}
	record.Skipped = skipped
	for _, kind := range catalog.AuditParts() {
		if result := results[kind.Name]; result != nil {
			record.Runs[kind.Name] = result.Manifest.RunID
		} else if folder := store.Join(a.job.Output, kind.Name); ownership.HoldsRun(ctx, folder) {
			progress.Notef(ctx, "%s holds an earlier run, which is no part of this audit.", folder)
		}
	}
	set, err := record.OpenRuns(ctx)
	if err != nil {
		return err
	}
	if err := review.SetDefaults(ctx, slices.Concat(set, a.baseline), a.DefaultLabels, nil); err != nil {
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
	record.Verdict.Decision = ""
	return record.Finish(ctx, report.Findings, set[0].OutputFormat, a.job.Tags)
}

// id digests what the findings follow from. Where files lie, tags and the output format do not.
func (a audit) id(record *review.Audit) string {
	decisive := []any{record.Runs, record.DefaultLabels}
	for _, r := range a.baseline {
		decisive = append(decisive, r.RunID)
	}
	if a.training != nil {
		decisive = append(decisive, catalog.WithTraining)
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

func (a audit) makeFindings(ctx context.Context, set review.Set) (findings.Report, error) {
	now, err := set.Sheet(ctx)
	if err != nil {
		return findings.Report{}, err
	}
	if a.baseline == nil {
		return findings.Rank(now), nil
	}
	changes, err := a.since(ctx, set, now)
	return findings.Rank(now, changes...), err
}
