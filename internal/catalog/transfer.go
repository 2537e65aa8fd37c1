package catalog

import (
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Transfer puts one model's rubbish to others.
var Transfer = declare(Kind{
	Name:   "transfer",
	Title:  "Transfer",
	Place:  8,
	Tables: []*Table{Transfers},
	Metrics: []Metric{
		allRows, errorRows,
		{Name: "transfer_rate", Estimator: metrics.Rate, Title: "Keep their label", Better: Lower, Meaning: "The share of the rubbish that keeps its label on another model"},
	},
	Work:          Work{Title: "rows classified", Metric: "transfer_rate"},
	ModelsSetting: "targets",
	HasDefaults:   true,
})

// Transfers has a row for each rubbish text and model.
var Transfers = declareTable(rows[schemas.Transfer]{
	Name: "transfers",
	Subject: func(r *schemas.Transfer) Subject {
		return Subject{Example: r.Example, Predicted: r.Predicted, Confidence: r.Confidence, Model: r.Model}
	},
	Observe: func(r *schemas.Transfer, o Observer) {
		if o.Defaults[*r.Label] {
			return
		}
		g := o.Under(r.Label)
		g.Model = r.Model
		g.Weight = optional.Value(r.Weight)
		g.Add(allRows.Name, 1)
		g.AddIf(errorRows.Name, r.Transferred == nil)
		if r.Transferred != nil {
			g.AddIf("transfer_rate", *r.Transferred)
		}
	},
})
