package dataset

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/drivel-go/drivel/internal/progress"
)

// lateBytes is how much JSON is searched for labels that the files' first objects lack. A column that a flag names is searched for to the end.
const lateBytes = 32 << 20

// openingBytes is what opening a file counts for, so that few of many small ones are searched.
const openingBytes = 128 << 10

// isSureLabel is true of the names that are taken for labels however late they first appear.
func isSureLabel(name string) bool {
	return strings.HasPrefix(name, choicePrefix) || slices.ContainsFunc(labelNames[0], func(usual string) bool { return strings.EqualFold(name, usual) })
}

// A lateSearch looks further into JSON files, since their writers leave out nulls.
type lateSearch struct {
	// named are the columns that flags name, and that are still missing.
	named []string
	// welcome are those of KeepAny that are missing too.
	welcome    []string
	needsLabel bool
	found      []string
	bytesLeft  int
}

func (s *lateSearch) done() bool {
	isLooking := s.needsLabel || len(s.welcome) > 0
	return len(s.named) == 0 && (!isLooking || s.bytesLeft <= 0)
}

func (s *lateSearch) see(name string, _ gjson.Result) {
	isIt := func(wanted string) bool { return strings.EqualFold(wanted, name) }
	switch {
	case slices.ContainsFunc(s.named, isIt), slices.ContainsFunc(s.welcome, isIt):
		s.named = slices.DeleteFunc(s.named, isIt)
		s.welcome = slices.DeleteFunc(s.welcome, isIt)
	case s.needsLabel && isSureLabel(name):
		s.needsLabel = false
	default:
		return
	}
	s.found = append(s.found, name)
}

// lateColumns finds those that are wanted and not among the known ones, in the files that go on past their first objects.
func (d *Dataset) lateColumns(ctx context.Context, long []Split, known []string) ([]string, error) {
	o := d.Options
	search := lateSearch{bytesLeft: lateBytes, needsLabel: o.LabelColumn == "" && !o.NoLabels && len(labelCandidates(o.free(known))) == 0}
	for _, name := range o.chosen()[contextCell:] {
		if name != "" && len(matching(known, name)) == 0 {
			search.named = append(search.named, name)
		}
	}
	search.welcome = slices.DeleteFunc(slices.Clone(o.KeepAny), func(name string) bool { return len(matching(known, name)) > 0 })
	if len(search.named) > 0 && len(long) > 0 {
		progress.Notef(ctx, "The first rows lack %s, so drivel reads on until one has it.", quoteSome(search.named))
	}
	for _, split := range long {
		if search.done() {
			break
		}
		err := d.withSource(ctx, split, false, func(s *partitioned) error { return search.through(ctx, s) })
		if err != nil && !errors.Is(err, errNoRows) {
			return nil, err
		}
	}
	return search.found, nil
}

func (s *lateSearch) through(ctx context.Context, source *partitioned) error {
	s.bytesLeft -= openingBytes
	file, isJSON := source.source.(*objects)
	if !isJSON {
		return nil
	}
	for r, err := range file.all {
		if err = cmp.Or(err, ctx.Err()); err != nil || s.done() {
			return err
		}
		s.bytesLeft--
		if r.fault == "" {
			s.bytesLeft -= len(r.cells[0])
			file.fields(r.cells[0], s.see)
		}
	}
	return nil
}
