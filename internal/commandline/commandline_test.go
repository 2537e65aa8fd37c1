package commandline

import (
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
)

func grammar(command string) *pflag.FlagSet {
	flags := pflag.NewFlagSet(command, pflag.ContinueOnError)
	flags.StringP("model", "m", "", "")
	flags.String("budget", "", "")
	flags.Bool("no-labels", false, "")
	switch command {
	case "audit":
		flags.StringArray("keep", nil, "")
	case "rubbish":
	default:
		return nil
	}
	return flags
}

func TestOneThingChanges(t *testing.T) {
	ctx := WithGrammar(t.Context(), grammar)
	line, understood := Parse(ctx, []string{"./bin/drivel", "audit", "--no-labels", "a b.csv", "-m", "old", "--keep=x", "--keep", "y", "--budget", "9"})
	if !understood || line.Value("keep") != "y" {
		t.Fatalf("got %+v", line)
	}
	for want, got := range map[string]Line{
		"drivel audit 'a b.csv' --no-labels --model old --keep=x --keep y --budget 9": line,
		"drivel audit 'a b.csv' --no-labels --keep=x --keep y --budget 9 --model new": line.With("--model", "new"),
		"drivel audit ./-.csv --no-labels --model old --budget 9":                     line.On("-.csv").Without("keep"),
		"drivel rubbish 'a b.csv' --no-labels --model old":                            line.As("rubbish"),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, args := range [][]string{nil, {"own", "-input", "a.csv"}, {"drivel", "audit", "a.csv", "--unknown"}, {"drivel", "audit"}} {
		if _, understood := Parse(ctx, args); understood {
			t.Errorf("%q is understood", args)
		}
	}
}

func TestAShellReadsBackWhatWasRecorded(t *testing.T) {
	ctx := WithGrammar(t.Context(), grammar)
	fixture.Property(t, func(t *rapid.T) {
		args := []string{"drivel", "audit", "x" + rapid.String().Draw(t, "input"), "--model", rapid.String().Draw(t, "model"), "--keep=" + rapid.String().Draw(t, "kept")}
		line, _ := Parse(ctx, args)
		if got, err := shellquote.Split(line.String()); err != nil || !slices.Equal(got, args) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
