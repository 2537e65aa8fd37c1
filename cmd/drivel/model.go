package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/models"
)

const mostPromptBytes = 1 << 20

// declareModel adds the flags that say how to run the classifier and read its scores.
func declareModel(flags *pflag.FlagSet, spec *models.Spec) {
	option := func(flag, key, usage string) {
		flags.Func(flag, usage, func(value string) error {
			setOption(spec, key, value)
			return nil
		})
	}
	option("label-names", models.OptionLabelNames, "`names` for the model's outputs, in order, with commas between")
	option("target-label", models.OptionTargetLabel, "audit this `label` against its absence; a multi-label model needs it, but for predict")
	option("threshold", models.OptionThreshold, "predict the target label only above this `probability` or score (default: as the model's own predict does, or else 0.5)")
	option("abstain-below", models.OptionAbstainBelow, "give no label where the model's confidence is under this `probability`, as a fallback would")
	option("head", models.OptionHead, "`how` to read the model's scores: softmax, sigmoid (multi-label), margins or regression (default: as the model says)")
	option("device", models.OptionDevice, "ONNX: the `device`, cpu or cuda (default cpu)")
	option("http-api", models.OptionAPI, "URL: its `format`, hf, tei or openai (default: tei if it ends in /predict)")
	option("http-model", models.OptionServedModel, "openai: the server's `name` for the model")
	option("http-fields", models.OptionFields, "openai: a `JSON` object of fields for each request; a null leaves one out")
	flags.Func("prompt", "openai: the prompt's `file`, with {text} where each text goes", func(path string) error {
		prompt, err := readSmall(path, mostPromptBytes)
		// An editor's line endings are no part of the prompt.
		setOption(spec, models.OptionPrompt, strings.TrimSpace(strings.ReplaceAll(string(prompt), "\r\n", "\n")))
		return err
	})
	option("http-max-words", models.OptionMaxWords, "URL: send only the first `N` words of a text (default: all)")
	flags.IntVar(&spec.HTTP.Batch, "http-batch", 0, "URL: `N` texts in a request (default 32)")
	flags.IntVar(&spec.HTTP.Concurrency, "http-concurrency", 0, "URL: `N` requests at once (default 4)")
	flags.Float64Var(&spec.HTTP.Rate, "http-rate", 0, "URL: at most `N` requests a second from each process (default: no limit)")
	flags.Float64Var(&spec.HTTP.TotalRate, "http-total-rate", 0, "URL: at most `N` requests a second from all workers together (default: no limit)")
	flags.StringVar(&spec.HTTP.TokenFrom, "http-token-from", "", "URL: the `file`, or projects/P/secrets/S in Secret Manager, with its token (default: $DRIVEL_MODEL_TOKEN)")
	flags.StringVar(&spec.HTTP.TokenHost, "http-token-host", "", "URL: the one `host` that gets that token, where several are given")
	flags.StringVar(&spec.HubTokenFrom, "hub-token-from", "", "the `file`, or projects/P/secrets/S in Secret Manager, with the Hub's token (default: $HF_TOKEN)")
	flags.DurationVar(&spec.HTTP.Timeout, "http-timeout", 0, "URL: the `time` to wait for an answer (default 1m)")
	flags.IntVar(&spec.HTTP.Attempts, "http-attempts", 0, "URL: send a request up to `N` times (default 7, and more during --http-wait)")
	flags.DurationVar(&spec.HTTP.Wait, "http-wait", 0, "URL: the `time` for which an outage is waited out (default 10m, or none with --http-attempts)")
	flags.StringVar(&spec.Python.Interpreter, "python", "", "py: the `interpreter` to run (default: the one on the path)")
	flags.IntVar(&spec.Python.Workers, "python-workers", 0, "py: run `N` interpreters, each with its own copy of the model (default 1)")
	flags.DurationVar(&spec.Python.Timeout, "python-timeout", 0, "py: the `time` for a batch, after which its interpreter is restarted (default 1m)")
	flags.StringArrayVar(&spec.Python.Files, "model-file", nil, "py: a `file` or folder that the model is loaded from, so that a new one makes a new run; may be repeated")
	annotate(flags, onlyOnce, "target-label")
}

func setOption(spec *models.Spec, key, value string) {
	if spec.Options == nil {
		spec.Options = map[string]string{}
	}
	spec.Options[key] = value
	// An unset shell variable gives an empty value, which must not make another run.
	if value == "" {
		delete(spec.Options, key)
	}
}
