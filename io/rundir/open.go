package rundir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/schemas"
)

// absent is an error that matches fs.ErrNotExist without saying so.
type absent struct{ error }

func (a absent) Unwrap() []error { return []error{a.error, fs.ErrNotExist} }

// Open reads the manifest of the finished run at location, which must be of one of the commands if
// any are given. Its error says what is there instead, and matches fs.ErrNotExist if no run has finished there.
func Open(ctx context.Context, location string, commands ...string) (*Manifest, error) {
	folder, err := store.At(location)
	if err != nil {
		return nil, err
	}
	m := new(Manifest)
	switch err := store.ReadJSON(ctx, location, store.ManifestFile, m); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, absent{fault.Invalid("%s is %s", location, instead(ctx, folder))}
	case err != nil:
		return nil, err
	case m.FormatVersion > FormatVersion:
		return nil, fault.Invalid("%s has format version %d, but this drivel reads 1 to %d", location, m.FormatVersion, FormatVersion)
	case m.FormatVersion < 1 || m.Command == "":
		return nil, fault.Invalid("%s is not a run's folder: its %s is not drivel's", location, store.ManifestFile)
	case len(commands) > 0 && !slices.Contains(commands, m.Command):
		return nil, fault.Invalid("%s is a run of drivel %s; give one of drivel %s", location, m.Command, strings.Join(commands, " or "))
	case !m.complete():
		return nil, fault.Invalid("%s is damaged: its %s lacks some of what a run of drivel %s has", location, store.ManifestFile, m.Command)
	}
	for name, table := range m.Tables {
		if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") != "" || name == "" {
			return nil, fault.Invalid("%s is damaged: its %s lists a table %q", location, store.ManifestFile, name)
		}
		parts, err := folder.Glob(ctx, name+"/part-*")
		if err != nil {
			return nil, err
		}
		if !slices.EqualFunc(parts, table.Parts, func(e store.Entry, part string) bool { return e.Name == part }) {
			return nil, fault.Invalid("%s is damaged: the files in %s/ are not the %d that its manifest lists; move any others away, or make the tables again with --overwrite",
				location, name, len(table.Parts))
		}
	}
	return m, nil
}

// instead says what a folder with no manifest is.
func instead(ctx context.Context, folder store.Store) string {
	const not = "not a run's folder: it has no " + store.ManifestFile
	// A bucket has no folders that could be missing.
	if isLocal := filepath.IsAbs(folder.Location()); isLocal {
		if _, err := os.Stat(folder.Location()); errors.Is(err, fs.ErrNotExist) {
			return "not a run's folder: there is no such folder"
		}
	}
	if _, err := store.ReadAll(ctx, folder, store.ClaimFile); err == nil {
		return "an unfinished run; run its command again to finish it"
	} else if found, _ := folder.Glob(ctx, "{*,runs/*}/"+store.ClaimFile); len(found) > 0 {
		return not + ", but holds runs such as " + path.Dir(found[0].Name)
	}
	return not
}

func (m *Manifest) complete() bool {
	kind := catalog.Named(m.Command)
	lacks := func(t *catalog.Table) bool { return !t.Optional && len(m.Tables[t.Name].Parts) == 0 }
	hasLabels := len(m.RealLabels()) > 0 || kind != nil && kind.NeedsNoModel
	return kind != nil && hasLabels && m.SelectedRows > 0 && !slices.ContainsFunc(kind.Tables, lacks)
}

// Setting is one of the run's settings as text, or empty.
func (c Claim) Setting(name string) string {
	if c.Settings[name] == nil {
		return ""
	}
	return fmt.Sprint(c.Settings[name])
}

// RealLabels are the model's labels, less any that it gives to nonsense, or when it abstains.
func (m *Manifest) RealLabels() []string {
	return slices.DeleteFunc(slices.Clone(m.Labels), func(label string) bool { return label == m.Setting("rubbish_label") || label == schemas.Abstained })
}
