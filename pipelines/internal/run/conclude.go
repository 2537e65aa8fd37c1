package run

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/version"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/schemas"
)

// conclude has the launcher write a branch's small tables, its summary, and last its manifest.
func (c Config) conclude(ctx context.Context, p planned, found published) error {
	small := map[*catalog.Table]any{}
	if p.Conclude != nil {
		own, err := p.Conclude(p.warnings.In(ctx), p.saved(), found.Counts)
		if err != nil {
			return err
		}
		maps.Copy(small, own)
	}
	// Those may have taken calls too.
	if err := identity.CheckUnchanged(ctx, p.witnesses); err != nil {
		return err
	}
	p.Kind.Study(found.Evidence, p.Basis.Labels, p.claim.Settings)
	small[catalog.Evidence] = found.Evidence.Rows()
	summary, derived := p.Kind.Conclude(found.Counts, p.claim.Settings)
	small[catalog.Summary] = summary
	maps.Copy(small, derived)
	tables := maps.Clone(found.tables)
	for of, rows := range small {
		entry, err := c.writeSmall(ctx, p, of, rows)
		if err != nil {
			return err
		}
		tables[of.Name] = entry
	}
	ctx = p.warnings.In(ctx)
	suggestion := suspectLabels(ctx, p, found.Evidence)
	if one := catalog.OneLabelIn(found.Evidence); one != nil && p.claim.Settings[catalog.MultiLabelSetting] == nil {
		progress.Warnf(ctx, "The model gave all %d rows the same label, %q.", one.Rows, one.Label)
	}
	err := p.dir.Finish(ctx, &rundir.Manifest{
		RunID: p.id(), Claim: p.claim, Labels: p.Basis.Labels, Reproducible: p.reproducible(),
		InputDigest: p.Digests.Input, DataDigest: p.Digests.Data,
		GoldScheme: p.goldScheme(), LabelValues: p.labelValues(), InputRows: p.InputRows, SelectedRows: p.estimate.SelectedRows, Tables: tables,
		Repeats: found.repeats, SuggestedLabelMap: suggestion, Warnings: progress.Warnings(ctx),
		DrivelVersion: version.String(), CommandLine: c.CommandLine, WorkingFolder: commandline.Folder(c.CommandLine),
	})
	if err != nil {
		return err
	}
	c.tidy(ctx, p)
	return p.dir.RemoveWork(ctx)
}

func (c Config) writeSmall(ctx context.Context, p planned, of *catalog.Table, rows any) (rundir.Table, error) {
	entry := rundir.Table{Parts: []string{columnar.PartName(of.Name, 0, string(c.Format))}}
	err := p.dir.Write(ctx, entry.Parts[0], func(w io.Writer) (err error) {
		entry.Rows, err = of.Write(w, string(c.Format), schemas.Run{RunID: p.id(), Tags: c.Tags}, catalog.NewCounts(), catalog.OneBatch(rows))
		return err
	})
	return entry, err
}

// labelValues leaves out those that mean unlabelled.
func (p plan) labelValues() map[string]string {
	values := maps.Clone(p.Labels)
	maps.DeleteFunc(values, func(_, name string) bool { return name == "" })
	return values
}

// id digests what decides the results. Where files lie, tags and the output format do not.
func (p planned) id() string {
	pinned := map[string]models.Spec{}
	for role, spec := range p.claim.Models {
		spec.URI = ""
		spec.HubTokenFrom = ""
		spec.HTTP = models.HTTPLimits{}
		spec.Python = models.PythonOptions{}
		pinned[role] = spec
	}
	decisive := []any{p.claim.Command, p.Digests.Input, pinned, p.claim.Settings, p.claim.Answers, p.claim.Versions}
	if p.Picks != 0 {
		decisive = append(decisive, p.Picks)
	}
	for _, file := range p.claim.Against {
		decisive = append(decisive, file.Size)
	}
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(decisive) // the claim has encoded them before
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}

func (t Task) goldScheme() labels.Scheme {
	if t.Input.Data != nil && t.Input.Data.Labels.AreAsWritten {
		return t.Input.Data.Labels
	}
	return t.Model.Profile.Scheme
}
