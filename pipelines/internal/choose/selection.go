// Package choose picks the rows that a run is about: by their labels, lengths and texts, and then by a sample.
package choose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

// A Selection says which rows a run is about.
type Selection struct {
	OnlyLabel   string `json:"only_label,omitempty"`
	MaxWords    int    `json:"max_text_words,omitempty"`
	Sample      int    `json:"sample,omitempty"`
	CoverLabels bool   `json:"cover_labels,omitempty"`
	Seed        uint64 `json:"seed"`
	// FewOfEach is for a job whose rows have no weights, and which so covers a label with few.
	FewOfEach bool `json:"-"`
	// Picks, if set, are the sample. They follow from other runs.
	Picks map[int64]sample.Pick `json:"-"`
	// Excluded are texts to leave out. They follow from another setting.
	Excluded Exclusion `json:"-"`
}

// An Exclusion is some texts, by the sorted values of TextKey.
type Exclusion struct {
	Keys []uint64
	// Demand is what a row that is not among them has, for the error if there is none.
	Demand string
}

// TextKey stands for a text in an Exclusion.
func TextKey(text string) uint64 { return seed.Hash(0, "text", text) }

const (
	excludedKey = "excluded"
	picksKey    = "picks"
)

// Commit puts in the run's folder what workers need of it.
func (s Selection) Commit(ctx context.Context, dir workdir.Dir) (err error) {
	if s.Picks != nil {
		err = dir.Commit(ctx, picksKey, s.Picks)
	}
	if len(s.Excluded.Keys) > 0 {
		err = cmp.Or(err, dir.Commit(ctx, excludedKey, s.Excluded.Keys))
	}
	return err
}

// IsFiltered reports whether it leaves out rows, a sample aside.
func (s Selection) IsFiltered() bool {
	return s.OnlyLabel != "" || s.MaxWords > 0 || len(s.Excluded.Keys) > 0
}

// Demands says what a row must have.
func (s Selection) Demands() string {
	var all []string
	if s.OnlyLabel != "" {
		all = append(all, fmt.Sprintf("the label %q that --only-label asks for", s.OnlyLabel))
	}
	if s.MaxWords > 0 {
		all = append(all, fmt.Sprintf("at most the %d words that --max-text-words allows", s.MaxWords))
	}
	if len(s.Excluded.Keys) > 0 {
		all = append(all, s.Excluded.Demand)
	}
	return strings.Join(all, " and ")
}

// A Filter is a Selection as it travels to workers. What grows with the data lies in Dir.
type Filter struct {
	Selection Selection
	Dir       workdir.Dir
	// These are what the Selection's JSON lacks.
	Excludes, FewOfEach bool
	excluded            []uint64
	sampling            *sample.Design
}

// In is for the run in a folder.
func (s Selection) In(dir workdir.Dir) Filter {
	return Filter{Selection: s, Dir: dir, Excludes: len(s.Excluded.Keys) > 0, FewOfEach: s.FewOfEach}
}

// design has any picks that were committed, by this launch or an earlier one.
func (f *Filter) design(ctx context.Context) (sample.Design, error) {
	if f.sampling != nil {
		return *f.sampling, nil
	}
	d := sample.Design{Size: f.Selection.Sample, Seed: f.Selection.Seed, CoverLabels: f.Selection.CoverLabels, FewOfEach: f.FewOfEach}
	hasPicks, err := f.Dir.Has(ctx, picksKey)
	if hasPicks {
		err = f.Dir.Load(ctx, picksKey, &d.Picks)
	}
	if err == nil {
		f.sampling = &d
	}
	return d, err
}

// PicksDigest stands for those, and is 0 if there are none.
func (f *Filter) PicksDigest(ctx context.Context) (uint64, error) {
	if f.Selection.Sample == 0 {
		return 0, nil
	}
	d, err := f.design(ctx)
	if d.Picks == nil {
		return 0, err
	}
	return seed.Hash(0, fmt.Sprint(d.Picks)), err
}

// eligible gives the rows that a sample, if there is one, is drawn from.
func (f *Filter) eligible(ctx context.Context, rows []schemas.Row) ([]schemas.Row, error) {
	if f.Excludes && f.excluded == nil {
		if err := f.Dir.Load(ctx, excludedKey, &f.excluded); err != nil {
			return nil, err
		}
	}
	if !f.Excludes && !f.Selection.IsFiltered() {
		return rows, nil
	}
	return slices.DeleteFunc(slices.Clone(rows), f.refuses), nil
}

func (f *Filter) refuses(row schemas.Row) bool {
	s := f.Selection
	_, excluded := slices.BinarySearch(f.excluded, TextKey(row.Text))
	otherLabel := s.OnlyLabel != "" && row.Label != s.OnlyLabel
	tooLong := s.MaxWords > 0 && len(words.Split(row.Text)) > s.MaxWords
	return excluded || otherLabel || tooLong
}

// Tickets gives none if there is no sample.
func (f *Filter) Tickets(ctx context.Context) (tickets []sample.Ticket, err error) {
	if f.Selection.Sample > 0 {
		err = f.Dir.Load(ctx, ticketsKey, &tickets)
	}
	return tickets, err
}

// Keep gives the selected rows. Any sample must have been drawn.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.Row>
func (f Filter) Keep(s beam.Scope, rows beam.PCollection) beam.PCollection {
	return beam.ParDo(s, &selectFn{Filter: f}, rows)
}

func init() { beam.RegisterDoFn(&selectFn{}) }

// A selectFn keeps a branch's rows. It has no side input, which would make a runner hold all the rows before it.
type selectFn struct {
	Filter Filter
	drawn  *sample.Drawn
}

func (f *selectFn) StartBundle() {
	if f.drawn != nil {
		f.drawn.Rewind()
	}
}

func (f *selectFn) ProcessElement(ctx context.Context, split string, rows []schemas.Row) (string, []schemas.Row, error) {
	rows, err := f.Filter.eligible(ctx, rows)
	if err != nil || f.Filter.Selection.Sample == 0 {
		return split, rows, fault.Mark(err)
	}
	if f.drawn == nil {
		tickets, err := f.Filter.Tickets(ctx)
		if err != nil {
			return split, nil, fault.Mark(err)
		}
		f.drawn = sample.NewDrawn(tickets)
	}
	var kept []schemas.Row
	design, err := f.Filter.design(ctx)
	for _, row := range rows {
		if row.Weight = f.drawn.Next(design.GroupOf(split, row)); row.Weight > 0 {
			kept = append(kept, row)
		}
	}
	return split, kept, fault.Mark(err)
}
