package main

import (
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/models"
)

// declareModel adds the flags that say how to run the classifier and read its scores.
func declareModel(flags *pflag.FlagSet, spec *models.Spec) {
	option := func(flag, key, usage string) {
		flags.Func(flag, usage, func(value string) error {
			if spec.Options == nil {
				spec.Options = map[string]string{}
			}
			spec.Options[key] = value
			return nil
		})
	}
	option("label-names", models.OptionLabelNames, "`names` for the model's outputs, in order, with commas between")
	option("target-label", models.OptionTargetLabel, "audit this `label` against its absence; a multi-label model needs it")
	option("threshold", models.OptionThreshold, "the `probability` above which the target label is predicted (default 0.5)")
	option("device", models.OptionDevice, "ONNX: the `device`, cpu or cuda (default cpu)")
	option("http-api", models.OptionAPI, "URL: its `format`, hf or tei (default: tei if it ends in /predict)")
	option("http-max-words", models.OptionMaxWords, "URL: send only the first `N` words of a text (default: all)")
	flags.IntVar(&spec.HTTP.Batch, "http-batch", 0, "URL: `N` texts in a request (default 32)")
	flags.IntVar(&spec.HTTP.Concurrency, "http-concurrency", 0, "URL: `N` requests at once (default 4)")
	flags.Float64Var(&spec.HTTP.Rate, "http-rate", 0, "URL: at most `N` requests a second (default: no limit)")
	flags.DurationVar(&spec.HTTP.Timeout, "http-timeout", 0, "URL: the `time` to wait for an answer (default 1m)")
	flags.IntVar(&spec.HTTP.Attempts, "http-attempts", 0, "URL: send a request up to `N` times (default 7, and more during --http-wait)")
	flags.DurationVar(&spec.HTTP.Wait, "http-wait", 0, "URL: the `time` for which an outage is waited out (default 10m, or none with --http-attempts)")
	annotate(flags, onlyOnce, "target-label")
}
