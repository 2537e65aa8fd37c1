package augment

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/labels"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

// A rubbishRun is the finished run that the rubbish is modelled on.
type rubbishRun struct {
	manifest *rundir.Manifest
	// searched has the key of each of its rows, and whether that became rubbish.
	searched map[uint64]bool
	// A run by reduction has no mixer, and lends its own texts.
	byReduction bool
	mixer       mixer
}

func (p Params) openRun(ctx context.Context) (rubbishRun, error) {
	manifest, err := rundir.Open(ctx, p.Run, catalog.Rubbish.Name)
	if err != nil {
		return rubbishRun{}, err
	}
	if labels.Index(manifest.RealLabels(), p.RubbishLabel) >= 0 {
		return rubbishRun{}, fault.Flag("rubbish-label", "is %q, which is one of the model's own labels; give a new one", p.RubbishLabel)
	}
	run := rubbishRun{manifest: manifest, searched: map[uint64]bool{}, byReduction: manifest.Setting("method") == "reduction"}
	for r, err := range p.runRows(ctx) {
		if err != nil {
			return run, err
		}
		if r.OriginalPredicted != nil {
			run.searched[keyOf(r.Example)] = len(r.Edits) > 0
		}
	}
	if !run.byReduction {
		run.mixer, err = p.newMixer(ctx, manifest)
		return run, err
	}
	if p.Substitutes != nil {
		return run, fault.Invalid("%s was made by reduction, which has no use for --substitutes", p.Run)
	}
	return run, nil
}

func (p Params) runRows(ctx context.Context) iter.Seq2[schemas.Rubbish, error] {
	return table.Read[schemas.Rubbish](ctx, p.Run, catalog.RubbishRows.Name)
}

func keyOf(e schemas.Example) uint64 {
	return key(optional.Value(e.Context), optional.Value(e.Text))
}

func (p Params) newMixer(ctx context.Context, manifest *rundir.Manifest) (mixer, error) {
	m := mixer{Substitutes: slices.Clone(p.Substitutes), All: manifest.Setting("modify") == "all"}
	for c, err := range table.Read[schemas.Cue](ctx, p.Run, catalog.Cues.Name) {
		if err != nil {
			return m, err
		}
		m.Cues = append(m.Cues, c)
		// Each label has a cue for every one of the run's substitutes.
		if p.Substitutes == nil && c.Label == manifest.Labels[0] {
			m.Substitutes = append(m.Substitutes, c.Substitute)
		}
	}
	slices.SortFunc(m.Substitutes, func(x, y string) int { return strings.Compare(strings.ToLower(x), strings.ToLower(y)) })
	m.Substitutes = slices.CompactFunc(m.Substitutes, strings.EqualFold)
	if len(m.Substitutes) < 3 {
		return m, fault.Invalid("a mix needs at least three substitutes; list some with --substitutes")
	}
	return m, nil
}

func (run rubbishRun) labels() (dataset.Labels, error) {
	return dataset.Labels{Names: run.manifest.RealLabels()}, nil
}

// canMix reports whether rubbish can be made of a text that the run did not search.
func (run rubbishRun) canMix(text string) bool {
	return !run.byReduction && len(run.mixer.slots(text)) > 0
}

// rubbishOf makes one rubbish text of a row. found is what the run made of that row, if anything.
func (run rubbishRun) rubbishOf(row schemas.Row, found schemas.Rubbish, random *rand.Rand) string {
	if run.byReduction {
		return *found.RubbishText
	}
	return run.mixer.mix(random, row.Text, row.Label, run.mixer.slots(row.Text), found.Edits)
}
