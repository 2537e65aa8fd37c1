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
	"syscall"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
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
		Example:       "  drivel audit reviews.csv --model " + exampleModel + " --output out/audit",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(auditCommand(), reportCommand(), checkCommand())
	for _, name := range jobNames() {
		root.AddCommand(jobCommands[catalog.Named(name)]().Command)
	}
	root.AddCommand(sweepCommand(), transferCommand(), driftCommand(), augmentCommand(), versionCommand())
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(drivel completion bash)"
	offerChoices(root)
	return root
}

func execute(ctx context.Context) int {
	command, err := rootCommand().ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errMissed):
		return exitMissed
	}
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(os.Stderr, "drivel:", indentOf(line)+strings.TrimSpace(terminal.Clean(line)))
	}
	if _, understood := errors.AsType[failure](err); !understood {
		fmt.Fprintf(os.Stderr, "See %s --help.\n", command.CommandPath())
		return exitUsage
	}
	if errors.Is(err, pipelines.ErrInvalid) {
		return exitUsage
	}
	return exitFailed
}

// indentOf keeps a traceback readable.
func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }
