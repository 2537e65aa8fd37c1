package schemas

// A Confusion is a row of the confusions table.
type Confusion struct {
	Run
	Label string `parquet:"label,dict"`
	// Predicted is null where the model abstained.
	Predicted *string `parquet:"predicted,dict"`
	// N counts the rows, and Weight those of the input that they stand for.
	N      int64   `parquet:"n"`
	Weight float64 `parquet:"weight"`
}

// A Threshold is a row of the thresholds table: what giving a label only above a probability, or a score, would come to.
// With no Label, it is what answering only from that confidence up would.
type Threshold struct {
	Run       `json:"-"`
	Label     *string `parquet:"label,dict" json:"label"`
	Threshold float64 `parquet:"threshold"  json:"threshold"`

	Precision         *float64 `parquet:"precision"           json:"precision"`
	Recall            *float64 `parquet:"recall"              json:"recall"`
	FalsePositiveRate *float64 `parquet:"false_positive_rate" json:"false_positive_rate"`
	LabelRate         *float64 `parquet:"label_rate"          json:"label_rate"`
	Accuracy          *float64 `parquet:"accuracy"            json:"accuracy"`
	Coverage          *float64 `parquet:"coverage"            json:"coverage"`
	// OutOfScopeRate is the share answered of the rows whose gold label the model lacks.
	OutOfScopeRate *float64 `parquet:"out_of_scope_rate" json:"out_of_scope_rate"`

	// These bound 95% intervals.
	RecallLow             *float64 `parquet:"recall_low"               json:"recall_low"`
	RecallHigh            *float64 `parquet:"recall_high"              json:"recall_high"`
	FalsePositiveRateLow  *float64 `parquet:"false_positive_rate_low"  json:"false_positive_rate_low"`
	FalsePositiveRateHigh *float64 `parquet:"false_positive_rate_high" json:"false_positive_rate_high"`
}

// A SliceMetric is a row of the slices table: a metric of the summary, for some of the rows.
type SliceMetric struct {
	Run
	Slice  string   `parquet:"slice,dict"`
	Metric string   `parquet:"metric,dict"`
	Label  *string  `parquet:"label,dict"`
	Value  *float64 `parquet:"value"`
	Low    *float64 `parquet:"low"`
	High   *float64 `parquet:"high"`
	N      int64    `parquet:"n"`
}
