package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
)

const (
	// exchangesRead is how far into a table storedExchanges looks.
	exchangesRead = 50_000
	exchangesKept = 64
)

// storedExchanges picks some texts of a finished run, with the answers that they got. It takes the labels in turn, so that a rare one has its say.
func storedExchanges(ctx context.Context, folder string) ([]exchange, error) {
	all, err := readExchanges(ctx, folder)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b exchange) int {
		return cmp.Compare(seed.Hash(0, a.role, a.input.Text), seed.Hash(0, b.role, b.input.Text))
	})
	var turns [][]exchange
	taken := map[[2]string]int{}
	for _, e := range slices.Compact(all) {
		kind := [2]string{e.role, e.answer.Label}
		turn := taken[kind]
		taken[kind]++
		if turn == len(turns) {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], e)
	}
	picked := slices.Concat(turns...)
	return picked[:min(len(picked), exchangesKept)], nil
}

func readExchanges(ctx context.Context, folder string) (all []exchange, _ error) {
	m, err := rundir.Open(ctx, folder)
	if err != nil {
		return nil, err
	}
	const mostBytes = 32 << 20
	kind := catalog.Named(m.Command)
	names, realLabels := kind.Models(m.Settings), m.RealLabels()
	size := 0
	for s, err := range kind.Main().Subjects(ctx, folder) {
		if err != nil {
			return nil, err
		}
		// A row that the model took for nonsense has another label's confidence.
		isNonsense := s.Model == "" && !slices.Contains(realLabels, optional.Value(s.Predicted))
		if s.Predicted == nil || s.Confidence == nil || isNonsense {
			continue
		}
		input := models.Input{Context: optional.Value(s.Context), Text: *s.Text}
		all = append(all, exchange{kind.ModelRole(slices.Index(names, s.Model)), input, rundir.Answer{Label: *s.Predicted, Confidence: *s.Confidence}})
		size += len(input.Text) + len(input.Context)
		if len(all) == exchangesRead || size > mostBytes {
			break
		}
	}
	return all, nil
}
