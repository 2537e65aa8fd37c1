package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/sent"
)

// output is how a command speaks: its result to standard output, and notes to standard error.
type output struct{ json, quiet bool }

func (o *output) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&o.json, "json", false, "print the result as JSON")
	flags.BoolVar(&o.quiet, "quiet", false, "print no notes or progress")
}

// running makes a command's RunE, whose errors are not ones of usage.
func (o *output) running(run func(context.Context, []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		ctx := sent.NewMeter(c.Context())
		dry, _ := c.Flags().GetBool("dry-run")
		notesAreTheResult := dry && !o.json
		if !o.quiet || notesAreTheResult {
			ctx = progress.Watch(ctx, newWatcher(os.Stderr))
		}
		notes, err := checkRepeats(c.Flags(), os.Args[1:])
		if err != nil {
			return err
		}
		for _, note := range notes {
			progress.Notef(ctx, "%s", note)
		}
		if err := run(ctx, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// print writes a result as JSON if that was asked for, or else has it told in words.
func (o *output) print(result any, tell func(terminal.Printer) error) error {
	if o.json {
		return printJSON(result)
	}
	out := bufio.NewWriter(os.Stdout)
	p := terminal.Printer{Out: out, Width: 100}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		p.Width = min(width, 120)
		p.Colour = os.Getenv("NO_COLOR") == ""
	}
	if err := tell(p); err != nil {
		return err
	}
	return out.Flush()
}

func printJSON(v any) error {
	e := json.NewEncoder(os.Stdout)
	e.SetIndent("", "  ")
	return e.Encode(v)
}

// one requires a single argument.
func one(name, what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one %s, not %d: %s", name, len(args), what)
		}
		return nil
	}
}

func requiring(c *cobra.Command, flags ...string) *cobra.Command {
	for _, name := range flags {
		cobra.CheckErr(c.MarkFlagRequired(name))
	}
	return c
}

// tellCalls gives the number of texts that this command has sent to the model.
func tellCalls(ctx context.Context) int64 {
	calls := sent.To(ctx).Total()
	if calls > 0 {
		progress.Notef(ctx, "Calls to the model: %s.", humanize.Comma(calls))
	}
	return calls
}
