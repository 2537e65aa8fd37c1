package evade

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// FewLabels are as many as each get their own rows, words and figures.
const FewLabels = 4

// A pool has so many different texts for each of its groups, and only their starts.
const (
	pooled      = 4000
	pooledBytes = 4 << 10
)

// A Pool is a fair sample of rows, however they were divided among workers. A rare gold label has a share of its own.
type Pool struct {
	Settings
	groups map[string][]ticket
}

type ticket struct {
	number uint64
	schemas.Row
}

// Offer takes any row.
func (p *Pool) Offer(row schemas.Row) {
	if row.Fault != "" || strings.TrimSpace(row.Text) == "" {
		return
	}
	if p.groups == nil {
		p.groups = map[string][]ticket{}
	}
	kept := schemas.Row{Source: schemas.Source{RowIndex: row.RowIndex}, Label: strings.Clone(row.Label)}
	kept.Context = strings.Clone(words.Cut(row.Context, pooledBytes))
	kept.Text = strings.Clone(words.Cut(row.Text, pooledBytes))
	group := p.groupOf(row.Label)
	p.groups[group] = append(p.groups[group], ticket{seed.Hash(p.Seed, "evade", kept.Context, kept.Text), kept})
	if len(p.groups[group]) == 2*p.size() {
		p.groups[group] = lowest(p.groups[group], p.size())
	}
}

func (s Settings) size() int { return max(pooled, 2*s.Rows) }

// groupOf puts the unlabelled rows with those whose label is not guarded.
func (p *Pool) groupOf(gold string) string {
	switch {
	case !slices.Contains(p.guarded(), gold):
		return ""
	case len(p.guarded()) > FewLabels:
		return "guarded"
	}
	return "label " + gold
}

func lowest(all []ticket, n int) []ticket {
	slices.SortFunc(all, func(a, b ticket) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.RowIndex, b.RowIndex))
	})
	all = slices.CompactFunc(all, func(a, b ticket) bool { return a.number == b.number })
	return all[:min(len(all), n)]
}

// Drawn has its rows in the order of the draw.
func (p *Pool) Drawn() (rows []schemas.Row) {
	var all []ticket
	for _, group := range slices.Sorted(maps.Keys(p.groups)) {
		all = append(all, lowest(p.groups[group], p.size())...)
	}
	for _, t := range lowest(all, len(all)) {
		rows = append(rows, t.Row)
	}
	return rows
}
