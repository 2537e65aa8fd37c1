// Drivel audits a text classifier over a whole dataset.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/version"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/runners"
)

const (
	exitFailed = 1
	exitUsage  = 2
	exitMissed = 3
)

func main() {
	runners.Init() // in a worker, this never returns
	if os.Getenv("DRIVEL_DEBUG") == "" {
		slog.SetDefault(slog.New(slog.DiscardHandler)) // other libraries log too
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	os.Exit(execute(ctx))
}

// A failure is an error of a command that was understood.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "drivel",
		Short:         "Audit a text classifier over a whole dataset",
		Long:          "drivel finds the faults of a text classifier, and says how many rows each would hurt. Start with drivel audit.",
		Example:       "  drivel audit reviews.csv --model " + exampleModel + " --output out/audit",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	var jobs []*cobra.Command
	for _, name := range jobNames() {
		jobs = append(jobs, jobCommands[catalog.Named(name)]().Command)
	}
	addGroup(root, "Find a model's faults, cure them, and keep them out", auditCommand().Command, augmentCommand(), checkCommand(), reportCommand())
	addGroup(root, "Run one of an audit's jobs by itself, over every row", jobs...)
	addGroup(root, "Compare many models", sweepCommand(), transferCommand(), driftCommand())
	root.AddCommand(versionCommand(), columnsCommand())
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(drivel completion bash)"
	offerChoices(root)
	arrangeHelp(root)
	return root
}

// grammar has commands of its own, since parsing a recorded line would disturb the one that is running.
func grammar() commandline.Grammar {
	root := sync.OnceValue(rootCommand)
	return func(name string) *pflag.FlagSet {
		for _, c := range root().Commands() {
			if c.Name() == name {
				return c.Flags()
			}
		}
		return nil
	}
}

func execute(ctx context.Context) int {
	command, err := rootCommand().ExecuteContextC(commandline.WithGrammar(ctx, grammar()))
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errMissed):
		return exitMissed
	}
	_, understood := errors.AsType[failure](err)
	tellError(err)
	if !understood && !wantsEvents() {
		fmt.Fprintf(os.Stderr, "See %s --help.\n", command.CommandPath())
	}
	if !understood || errors.Is(err, pipelines.ErrInvalid) {
		return exitUsage
	}
	return exitFailed
}

func tellError(err error) {
	var lines []string
	for line := range strings.Lines(err.Error()) {
		lines = append(lines, indentOf(line)+strings.TrimSpace(terminal.Clean(line)))
	}
	if wantsEvents() {
		event{Error: strings.Join(lines, "\n")}.send()
		return
	}
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, "drivel:", line)
	}
}

// indentOf keeps a traceback readable.
func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }
