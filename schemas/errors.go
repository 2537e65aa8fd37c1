package schemas

// A Confusion counts the rows that have one gold label and one answer.
type Confusion struct {
	Run
	// Label is the gold one. Predicted is null where the model abstained.
	Label     string  `parquet:"label,dict"`
	Predicted *string `parquet:"predicted,dict"`
	// N counts the rows, and Weight those of the input that they stand for.
	N      int64   `parquet:"n"`
	Weight float64 `parquet:"weight"`
}

// A Threshold is what giving a label only above a probability, or a score, would come to. There is one at every hundredth, and wherever
// recall, false alarms or the share of rows pass a round figure. Margins for over two labels have none.
type Threshold struct {
	Run `json:"-"`
	// Label is null where Threshold is a floor on confidence.
	Label     *string `parquet:"label,dict" json:"label"`
	Threshold float64 `parquet:"threshold"  json:"threshold"`
	// Precision, Recall, FalsePositiveRate and LabelRate are the label's metrics of those names.
	Precision         *float64 `parquet:"precision"           json:"precision"`
	Recall            *float64 `parquet:"recall"              json:"recall"`
	FalsePositiveRate *float64 `parquet:"false_positive_rate" json:"false_positive_rate"`
	LabelRate         *float64 `parquet:"label_rate"          json:"label_rate"`
	// Accuracy is of the label against the rest or, for a floor, of the rows answered.
	Accuracy *float64 `parquet:"accuracy"            json:"accuracy"`
	// Coverage is the share of rows that a floor answers. OutOfScopeRate is the same of those whose gold label the model lacks.
	Coverage       *float64 `parquet:"coverage"            json:"coverage"`
	OutOfScopeRate *float64 `parquet:"out_of_scope_rate" json:"out_of_scope_rate"`
	// RecallLow, RecallHigh, FalsePositiveRateLow and FalsePositiveRateHigh bound 95% intervals.
	RecallLow             *float64 `parquet:"recall_low"               json:"recall_low"`
	RecallHigh            *float64 `parquet:"recall_high"              json:"recall_high"`
	FalsePositiveRateLow  *float64 `parquet:"false_positive_rate_low"  json:"false_positive_rate_low"`
	FalsePositiveRateHigh *float64 `parquet:"false_positive_rate_high" json:"false_positive_rate_high"`
}

// A SliceMetric is a metric that needs no scores, for some of the rows. A --keep column with over 1,000 values has none.
type SliceMetric struct {
	Run
	// Slice is written COLUMN=VALUE.
	Slice string `parquet:"slice,dict"`
	// Metric, Label, Value, Low, High and N are as in the summary.
	Metric string   `parquet:"metric,dict"`
	Label  *string  `parquet:"label,dict"`
	Value  *float64 `parquet:"value"`
	Low    *float64 `parquet:"low"`
	High   *float64 `parquet:"high"`
	N      int64    `parquet:"n"`
}
