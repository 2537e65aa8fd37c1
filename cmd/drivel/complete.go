package main

import "github.com/spf13/cobra"

// choices are the values that a shell offers for a flag.
var choices = map[string][]string{
	"method": {"fast", "agps", "reduction"}, "modify": {"content", "all"}, "policy": {"thompson", "ucb", "uniform", "margin"},
	"precision": {"fp32", "int8"}, "mlm-precision": {"fp32", "int8"}, "runner": {"prism", "flink", "dataflow"}, "device": {"cpu", "cuda"}, "http-api": {"hf", "tei"},
	"input-format":  {"csv", "tsv", "jsonl", "lines", "parquet", "arrow", "xlsx", "fasttext", "label-first", "label-last", "folders"},
	"output-format": {"parquet", "arrow"},
	"fail-on":       {"high", "medium", "low"},
	"quotes":        {"doubled", "backslash", "none"},
}

func offerChoices(root *cobra.Command) {
	for _, c := range root.Commands() {
		for flag, values := range choices {
			if c.Flags().Lookup(flag) != nil {
				cobra.CheckErr(c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
			}
		}
	}
}
