package metrics

import "github.com/drivel-go/drivel/schemas"

// Transfers is the metrics that each model of a transfers table gets.
var Transfers = []Definition{{"rows", count}, {"rows_error", count}, {"transfer_rate", rate}}

// of is the name under which one model's metric is tallied.
func of(metric, model string) string { return metric + " of " + model }

// TransferRate is the name under which one model's transfer_rate is observed.
func TransferRate(model string) string { return of("transfer_rate", model) }

func transfer(see func(Observation), r schemas.Transfer) {
	g := groupOf(see, r.Label)
	g.add(of("rows", r.Model), 1)
	if g.addIf(of("rows_error", r.Model), r.Transferred == nil); r.Transferred != nil {
		g.addIf(TransferRate(r.Model), *r.Transferred)
	}
}

// TransferSummary gives each model's metrics in turn.
func (t Tally) TransferSummary(models []string) (rows []schemas.Metric) {
	for _, model := range models {
		for _, d := range Transfers {
			for _, m := range t.Summary([]Definition{{of(d.name, model), d.kind}}) {
				m.Metric, m.Model = d.name, &model
				rows = append(rows, m)
			}
		}
	}
	return rows
}
