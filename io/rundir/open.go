package rundir

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
)

// Open reads the manifest of the finished run at location, which must be of one
// of the commands if any are given. Its error says what is there instead.
func Open(ctx context.Context, location string, commands ...string) (*Manifest, error) {
	d := Dir{Location: location}
	folder, err := store.At(location)
	if err != nil {
		return nil, err
	}
	owner, err := d.Owner(ctx)
	if err != nil {
		return nil, err
	}
	m, err := d.Manifest(ctx)
	switch {
	case absent(err) && owner != "":
		return nil, fault.Invalid("%s is an unfinished run; run its command again to finish it", d)
	case absent(err):
		return nil, fault.Invalid("%s is not a run's folder: it has no %s%s", d, manifestFile, runsWithin(ctx, folder))
	case err != nil:
		return nil, err
	case len(commands) > 0 && !slices.Contains(commands, m.Command):
		return nil, fault.Invalid("%s is a run of drivel %s; give one of drivel %s", d, m.Command, strings.Join(commands, " or "))
	}
	for name, table := range m.Tables {
		parts, err := folder.Glob(ctx, name+"/part-*")
		if err != nil {
			return nil, err
		}
		if !slices.EqualFunc(parts, table.Parts, func(e store.Entry, part string) bool { return e.Name == part }) {
			return nil, fault.Invalid("%s is damaged: the files in %s/ are not the %d that its manifest lists", d, name, len(table.Parts))
		}
	}
	return m, nil
}

func runsWithin(ctx context.Context, folder store.Store) string {
	if found, _ := folder.Glob(ctx, "{*,runs/*}/"+claimFile); len(found) > 0 {
		return fmt.Sprintf(", but holds runs such as %s", strings.TrimSuffix(found[0].Name, "/"+claimFile))
	}
	return ""
}

// Setting is one of the run's settings as text, or empty.
func (c Claim) Setting(name string) string {
	if c.Settings[name] == nil {
		return ""
	}
	return fmt.Sprint(c.Settings[name])
}

// SameData reports whether two runs read the same texts, whichever of them they selected.
func (m *Manifest) SameData(other *Manifest) bool {
	// The digest covers gold labels, by each model's names for them.
	return m.InputDigest == other.InputDigest || slices.Equal(m.Inputs, other.Inputs) &&
		m.Setting("text_column") == other.Setting("text_column") && m.Setting("context_column") == other.Setting("context_column")
}

// RealLabels are the model's labels, less one that it gives to nonsense.
func (m *Manifest) RealLabels() []string {
	return slices.DeleteFunc(slices.Clone(m.Labels), func(label string) bool { return label == m.Setting("rubbish_label") })
}
