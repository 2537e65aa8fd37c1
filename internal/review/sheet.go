package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// Evidence is the run's stored table. A run of an earlier release has none, so its trials are counted again.
func (r *Run) Evidence(ctx context.Context) (*evidence.Set, error) {
	if r.evidence != nil {
		return r.evidence, nil
	}
	set := evidence.NewSet()
	for row, err := range Rows[schemas.Evidence](ctx, r, catalog.Evidence) {
		if err != nil {
			return nil, err
		}
		set.AddRow(row)
	}
	if _, isStored := r.Tables[catalog.Evidence.Name]; !isStored {
		if err := r.Retry(ctx, func(of *catalog.Table, t *evidence.Trial) { of.Count(t, set) }); err != nil {
			return nil, err
		}
		r.Kind.Study(set, r.Labels, r.Settings)
	}
	r.evidence = set
	return set, nil
}

// Facts are all that the run is judged by.
func (r *Run) Facts(ctx context.Context) (_ *catalog.Facts, err error) {
	options := r.Models["model"].Options
	f := &catalog.Facts{
		Kind: r.Kind, Settings: r.Settings, Labels: r.RealLabels(), Defaults: r.Defaults, Summary: r.Summary,
		Small: map[*catalog.Table]any{}, Wavering: map[*catalog.Table]findings.Share{},
		DataName: r.DataName(), InputRows: r.InputRows, SelectedRows: r.SelectedRows, IsInAudit: r.Audit != nil, IsWeighted: r.favoursRareLabels(),
		Target: r.Target(), Threshold: options[models.OptionThreshold], Floor: options[models.OptionAbstainBelow],
	}
	f.Main = f
	f.Scan = func(of *catalog.Table, see func(any)) error {
		if _, written := r.Tables[of.Name]; !written {
			return nil
		}
		read, err := of.Scan(ctx, r.Location, see)
		return r.checkRead(ctx, of, read, err)
	}
	for _, of := range r.Kind.Tables {
		if again, wavers := r.Repeats[of.Name]; wavers {
			f.Wavering[of] = findings.ShareOf(evidence.Plain(again.Flipped, again.Asked), 1)
		}
		if _, written := r.Tables[of.Name]; !written || !of.IsSmall {
			continue
		}
		rows, read, err := of.ReadAll(ctx, r.Location)
		if err := r.checkRead(ctx, of, read, err); err != nil {
			return nil, err
		}
		f.Small[of] = rows
	}
	f.Evidence, err = r.Evidence(ctx)
	return f, err
}

// Target is the label that --target-label named, or empty.
func (r *Run) Target() string { return r.GoldScheme.Target }

// Sheet has each of the set's jobs enter what it tested. Its commands have the word AUDIT for the set's folder.
func (s Set) Sheet(ctx context.Context) (*findings.Sheet, error) { return s.SheetBeside(ctx, s) }

// SheetBeside is for a comparison. A sample of an earlier release is weighted like the other set's, if that is of the same rows.
func (s Set) SheetBeside(ctx context.Context, other Set) (*findings.Sheet, error) {
	like := s.Main()
	if !like.HasWeights() && other.Main().HasWeights() && like.SameRows(other.Main()) {
		like = other.Main()
	}
	sheet := &findings.Sheet{Model: s.Main().ModelName(), ModelDigest: s.Main().ModelDigest()}
	sheet.Recorded, _ = s.Recorded(ctx)
	audit := s[0].Audit
	if audit != nil && audit.Train != "" {
		sheet.Train = audit.Train
		sheet.Cover(catalog.WithTraining)
	}
	var main *catalog.Facts
	for _, r := range s.ByAuthority() {
		facts, err := r.Facts(ctx)
		if err != nil {
			return nil, err
		}
		main = cmp.Or(main, facts)
		facts.Main = main
		byGold, err := r.WeightsLike(ctx, like)
		if err != nil {
			return nil, err
		}
		if byGold != nil {
			facts.Evidence = facts.Evidence.Weighted(byGold)
		}
		sheet.Cover(r.Command)
		if r.Kind.Find != nil {
			r.Kind.Find(sheet, facts)
		}
	}
	if m := main.Metric("accuracy", ""); sheet.Accuracy == "" && m.Value != nil {
		sheet.Accuracy = fmt.Sprintf("Accuracy is %.1f%% (%s) on %s.", 100*(*m.Value), findings.ShareIn(m).Interval(), say.Count(m.N, "row"))
		sheet.Figures = slices.Insert(sheet.Figures, 0, sheet.Accuracy)
	}
	s.doubt(sheet)
	s.listSkipped(sheet)
	// What was judged with other default labels does not count.
	if !audit.HasFindings() || len(audit.DefaultLabels) > 0 && !s.hasOwnDefaults() {
		return sheet, nil
	}
	stored, err := audit.ReadFindings(ctx)
	sheet.Recall(stored)
	return sheet, err
}

func (s Set) hasOwnDefaults() bool {
	given := s.DefaultLabels()
	return len(given) == 0 || slices.Equal(given, s[0].Audit.DefaultLabels)
}

func (s Set) listSkipped(sheet *findings.Sheet) {
	audit := s[0].Audit
	if audit == nil {
		sheet.Untested("Anything but what drivel %s tests. An audit runs the other jobs too.", s[0].Command)
		return
	}
	for _, kind := range catalog.AuditParts() {
		if wasOffered := !kind.HasCases() || audit.Skipped[kind.Name] != ""; wasOffered && s.Of(kind) == nil {
			sheet.Untested("%s: %s.", kind.Title, cmp.Or(audit.Skipped[kind.Name], "this audit has no such run"))
		}
	}
}

// Findings reads an audit's stored ones. It ranks them for a set that has none, or that has been given other default labels.
func (s Set) Findings(ctx context.Context) (findings.Report, error) {
	if audit := s[0].Audit; audit.HasFindings() && s.hasOwnDefaults() {
		stored, err := audit.ReadFindings(ctx)
		report := findings.Report{Findings: stored, Verdict: audit.Verdict}.At(s.locationForCommands())
		if err != nil {
			return report, err
		}
		sheet, err := s.Sheet(ctx)
		if err == nil {
			report.Verdict.Decision = sheet.Decide(stored)
		}
		return report, err
	}
	sheet, err := s.Sheet(ctx)
	if err != nil {
		return findings.Report{}, err
	}
	return findings.Rank(sheet).At(s.locationForCommands()), nil
}

// Since says what has become of each fault since a baseline. same pairs the names that the two have for one label.
func (s Set) Since(ctx context.Context, baseline Set, same map[string]string, t findings.Tolerance) ([]findings.Change, error) {
	names, err := s.Main().MatchLabels(baseline.Main(), same)
	if err != nil {
		return nil, err
	}
	was, err := baseline.SheetBeside(ctx, s)
	if err != nil {
		return nil, err
	}
	now, err := s.SheetBeside(ctx, baseline)
	if err != nil {
		return nil, err
	}
	return findings.Diff(was.Renamed(names), now, t), nil
}

// WorkingFolder is where a set's command was given, or empty if this was not recorded.
func (s Set) WorkingFolder() string {
	if audit := s[0].Audit; audit != nil && audit.WorkingFolder != "" {
		return audit.WorkingFolder
	}
	return s.Main().WorkingFolder
}

// IsFromElsewhere reports whether its command was given in another folder of this machine.
func (s Set) IsFromElsewhere() bool {
	there, err := os.Stat(s.WorkingFolder())
	here, _ := os.Stat(".")
	return err == nil && !os.SameFile(here, there)
}

// Baseline is nil unless it is an audit that had one, and that can still be opened.
func (s Set) Baseline(ctx context.Context) Set {
	if s[0].Audit == nil || s[0].Audit.Baseline == "" {
		return nil
	}
	location := s[0].Audit.Baseline
	if s.IsFromElsewhere() && !store.InBucket(location) && !filepath.IsAbs(location) {
		location = filepath.Join(s.WorkingFolder(), location)
	}
	baseline, _ := OpenSet(ctx, location) // the findings' statuses then stand alone
	return baseline
}

// locationForCommands starts in the working folder, as the recorded paths beside it do.
func (s Set) locationForCommands() string {
	if !s.IsFromElsewhere() {
		return s.Location()
	}
	relative, err := filepath.Rel(store.Canonical(s.WorkingFolder()), store.Canonical(s.Location()))
	if err != nil {
		return s.Location() // it is in a bucket
	}
	return findings.Path(relative)
}

// Recorded is the command that made a set. Where none did, as for a Go program's run, it has INPUT and MODEL to fill in.
func (s Set) Recorded(ctx context.Context) (_ commandline.Line, isKnown bool) {
	r := s.Main()
	name, args := r.Command, r.CommandLine
	if r.Audit != nil {
		name = "audit"
		if r.Audit.CommandLine != nil {
			args = r.Audit.CommandLine
		}
	}
	line, isKnown := commandline.Parse(ctx, args)
	if !isKnown || line.Command != r.Command && line.Command != "audit" {
		return commandline.Line{Command: name, Input: "INPUT"}.With("--model", "MODEL").With("--output", "DIR"), false
	}
	if python.IsLive(line.Value("model")) {
		line = line.With("--model", "MODEL") // only its own session could call it
	}
	return line.Without("overwrite", "json", "quiet"), true
}
