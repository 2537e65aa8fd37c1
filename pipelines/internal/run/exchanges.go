package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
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

func readExchanges(ctx context.Context, folder string) ([]exchange, error) {
	m, err := rundir.Open(ctx, folder)
	if err != nil {
		return nil, err
	}
	switch m.Command {
	case "predict":
		return exchangesIn(ctx, folder, "predictions", func(r schemas.Prediction) exchange {
			return exchangeOf("model", r.Context, r.Text, r.Predicted, r.Confidence)
		})
	case "rubbish":
		return exchangesIn(ctx, folder, "rubbish", func(r schemas.Rubbish) exchange {
			if r.OriginalPredicted != nil && *r.OriginalPredicted == m.Setting("rubbish_label") {
				return exchange{} // its confidence is another label's
			}
			return exchangeOf("model", r.Context, r.Text, r.OriginalPredicted, r.OriginalConfidence)
		})
	case "sensitivity":
		return exchangesIn(ctx, folder, "perturbations", func(r schemas.Perturbation) exchange {
			return exchangeOf("model", r.Context, &r.Text, &r.OriginalPredicted, &r.OriginalConfidence)
		})
	}
	targets, _ := m.Settings["targets"].([]any)
	return exchangesIn(ctx, folder, "transfers", func(r schemas.Transfer) exchange {
		return exchangeOf(targetRole(slices.Index(targets, any(r.Model))), r.Context, r.Text, r.Predicted, r.Confidence)
	})
}

// targetRole is that of a transfer's model, by its index.
func targetRole(i int) string { return fmt.Sprint("model ", i+1) }

// exchangeOf is zero for a row that got no answer.
func exchangeOf(role string, first, text, label *string, confidence *float64) exchange {
	if label == nil {
		return exchange{}
	}
	e := exchange{role, models.Input{Text: *text}, rundir.Answer{Label: *label, Confidence: *confidence}}
	if first != nil {
		e.input.Context = *first
	}
	return e
}

func exchangesIn[T any](ctx context.Context, folder, name string, of func(T) exchange) (all []exchange, _ error) {
	const mostBytes = 32 << 20
	size := 0
	for row, err := range table.Read[T](ctx, folder, name) {
		if err != nil {
			return nil, err
		}
		if e := of(row); e.role != "" {
			all = append(all, e)
			size += len(e.input.Text) + len(e.input.Context)
		}
		if len(all) == exchangesRead || size > mostBytes {
			break
		}
	}
	return all, nil
}
