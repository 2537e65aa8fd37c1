package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/internal/secret"
)

var (
	tokenFlag = regexp.MustCompile(`^--[a-z]+-token-from$`)
	urlUser   = regexp.MustCompile(`(://).*@`)
	urlQuery  = regexp.MustCompile(`(?i)(https?://[^?#]*)[?#].*`)
	bucket    = regexp.MustCompile(`^(--[a-z-]+=)?(gs|s3)://[^@:/]+(/|$)`)
)

// withoutSecrets is a command line for a manifest. No flag takes a token, but one may be in a URL, or be given in place of its name.
func withoutSecrets(args []string) []string {
	line := []string{"drivel"}
	for i, arg := range args {
		flag, value, isJoined := strings.Cut(arg, "=")
		switch {
		case isJoined && tokenFlag.MatchString(flag) && !secret.IsName(value):
			arg = flag + "=…"
		case i > 0 && tokenFlag.MatchString(args[i-1]) && !secret.IsName(arg):
			arg = "…"
		}
		if !bucket.MatchString(arg) {
			arg = urlUser.ReplaceAllString(arg, "${1}…@")
			if _, query, _ := strings.Cut(arg, "?"); !secret.IsAPIVersion(query) {
				arg = urlQuery.ReplaceAllString(arg, "${1}?…")
			}
		}
		line = append(line, arg)
	}
	return line
}

// Annotations of flags, for what a second use of one means. Without either, the last value counts.
const (
	addsUp = "adds up"
	// onlyOnce is for a flag that reads as if it added up, so that dropping a value would be a false answer.
	onlyOnce = "only once"
)

func annotate(flags *pflag.FlagSet, annotation string, names ...string) {
	for _, name := range names {
		cobra.CheckErr(flags.SetAnnotation(name, annotation, []string{}))
	}
}

// oneUse annotates a flag with the one use of its command that it is for, such as a search method.
const oneUse = "one use"

// onlyFor marks flags as being for one use, and starts their help with it.
func onlyFor(flags *pflag.FlagSet, use string, names ...string) {
	for _, name := range names {
		cobra.CheckErr(flags.SetAnnotation(name, oneUse, []string{use}))
		f := flags.Lookup(name)
		f.Usage = use + ": " + f.Usage
	}
}

// useOf is what onlyFor said of a flag, or empty.
func useOf(f *pflag.Flag) string {
	return strings.Join(f.Annotations[oneUse], "")
}

// checkRepeats looks for flags that take one value and were given several. args have been parsed before.
func checkRepeats(flags *pflag.FlagSet, args []string) (notes []string, _ error) {
	earlier := map[string]string{}
	err := flags.ParseAll(args, func(f *pflag.Flag, value string) error {
		was, repeated := earlier[f.Name]
		earlier[f.Name] = value
		isList := f.Annotations[addsUp] != nil || slices.Contains([]string{"stringArray", "stringToString", "tag"}, f.Value.Type())
		if !repeated || was == value || isList {
			return nil
		}
		if f.Annotations[onlyOnce] != nil {
			return fmt.Errorf("--%s is given as %q and as %q, but takes one label; make a run for each", f.Name, was, value)
		}
		notes = append(notes, fmt.Sprintf("--%s is given more than once, and only the last counts.", f.Name))
		return nil
	})
	return notes, err
}
