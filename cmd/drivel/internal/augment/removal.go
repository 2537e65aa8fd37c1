package augment

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// removals are the training rows that findings name, by rowID.
type removals map[uint64]removal

// A removal leaves a row out or, if it has a label, gives it that. It holds only while the row has the label that it was inspected with.
type removal struct{ key, label, was string }

// rowID is the same only for the very row, so that a file which has since changed loses no other.
func rowID(index int64, context, text string) uint64 { return seed.Hash(uint64(index), context, text) }

// A naming is a finding that names rows of an inspection.
type naming struct {
	schemas.Finding
	names func(*schemas.Inspected) bool
}

// removalsOf reads the inspection's rows. It is an error if they are not the training set's.
func (p Params) removalsOf(ctx context.Context, inspection *review.Run, all []naming, train trainingSet) (removals, error) {
	if len(all) == 0 {
		return nil, nil
	}
	named := removals{}
	for row, err := range review.Rows[schemas.Inspected](ctx, inspection, catalog.InspectedRows) {
		if err != nil {
			return nil, err
		}
		for _, n := range all {
			if !n.names(&row) {
				continue
			}
			r := removal{key: n.Key, was: optional.Value(row.Label)}
			if p.Relabel && catalog.IsOfWrongLabels(n.Finding) {
				r.label = *row.SuggestedLabel
			}
			id := rowID(row.RowIndex, optional.Value(row.Context), *row.Text)
			if old, isNamed := named[id]; !isNamed || old.label != "" {
				named[id] = r
			}
		}
	}
	unmet := len(named)
	for row, err := range train.rows {
		if err != nil {
			return nil, err
		}
		if _, isNamed := named[rowID(row.RowIndex, row.Context, row.Text)]; isNamed {
			unmet--
		}
	}
	if unmet > 0 {
		return nil, fault.Invalid("%s names rows that %s does not have in those places; inspect that file as it is now, or leave the finding out with --accept", all[0].Key, p.Train)
	}
	return named, nil
}

// namings are of the wanted findings that name rows of the training set. It also gives the keys of all that do.
func (p Params) namings(ctx context.Context, set review.Set, found []schemas.Finding) (wanted []naming, keys []string, _ error) {
	inspection := set.Of(catalog.Inspect)
	if inspection == nil || inspection.Audit != nil && inspection.Audit.Train == "" {
		return nil, nil, nil
	}
	facts, err := inspection.Facts(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range found {
		names := catalog.NamedBy(facts, f)
		if names == nil || slices.Contains(keys, f.Key) {
			continue
		}
		keys = append(keys, f.Key)
		if p.wants(f) || p.Relabel && catalog.IsOfWrongLabels(f) {
			wanted = append(wanted, naming{f, names})
		}
	}
	return wanted, keys, nil
}
