package review

import (
	"context"
	"io"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/schemas"
)

// AuditOutput is what an audit writes beside its runs.
func AuditOutput(location string) *ownership.Output {
	return &ownership.Output{Location: location, Kind: ownership.Audit, Tables: []string{catalog.Findings.Name}, Files: []string{store.AuditFile}}
}

// NewAudit has no runs yet. Its findings are to be in a format.
func NewAudit(location, format string) *Audit {
	return &Audit{
		Location: location, FormatVersion: rundir.FormatVersion, Command: "audit",
		Files: []string{columnar.PartName(catalog.Findings.Name, 0, format)},
	}
}

// storedParts are those of any findings that the folder already has.
func (a *Audit) storedParts(ctx context.Context) (ownership.Folder, []string, error) {
	folder, err := ownership.Open(ctx, a.Location)
	if err != nil {
		return folder, nil, err
	}
	parts, err := folder.Parts(ctx)
	return folder, parts, err
}

// Begin marks the folder as an unfinished audit's, until Finish. Any earlier findings stay listed, so a crash leaves no file unlisted.
func (a *Audit) Begin(ctx context.Context) error {
	folder, earlier, err := a.storedParts(ctx)
	if err != nil {
		return err
	}
	unfinished := *a
	unfinished.RunID = ""
	unfinished.Files = slices.Concat(a.Files, earlier)
	return folder.Replace(ctx, store.AuditFile, store.JSON(unfinished))
}

// Finish replaces the findings, and last of all the record.
func (a *Audit) Finish(ctx context.Context, found []schemas.Finding, format string, tags map[string]string) error {
	if err := a.Begin(ctx); err != nil {
		return err
	}
	folder, earlier, err := a.storedParts(ctx)
	if err != nil {
		return err
	}
	if err := folder.Remove(ctx, slices.DeleteFunc(earlier, func(name string) bool { return name == a.Files[0] })...); err != nil {
		return err
	}
	err = folder.Replace(ctx, a.Files[0], func(w io.Writer) error {
		_, err := catalog.Findings.Write(w, format, schemas.Run{RunID: a.RunID, Tags: tags}, catalog.NewCounts(), catalog.OneBatch(found))
		return err
	})
	if err != nil {
		return err
	}
	a.Findings = int64(len(found))
	if err := a.Present(ctx); err != nil {
		return err
	}
	if err := folder.Replace(ctx, store.AuditFile, store.JSON(a)); err != nil {
		return err
	}
	ownership.Tidy(a.Location)
	return nil
}

// A Presenter adds to the folder of an audit whose findings are stored, as the command does with its report.
type Presenter func(context.Context, Set) error

type presenterKey struct{}

// WithPresenter returns a context in which no audit counts as finished before present has done its part.
func WithPresenter(ctx context.Context, present Presenter) context.Context {
	return context.WithValue(ctx, presenterKey{}, present)
}

// Present calls the context's Presenter, if it has one, and clears away any write that was cut short.
func (a *Audit) Present(ctx context.Context) error {
	if present, has := ctx.Value(presenterKey{}).(Presenter); has {
		set, err := a.OpenRuns(ctx)
		if err != nil {
			return err
		}
		if err := present(ctx, set); err != nil {
			return err
		}
	}
	folder, err := ownership.Open(ctx, a.Location)
	if err != nil {
		return err
	}
	return folder.RemoveWork(ctx)
}
