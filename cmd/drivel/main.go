// Drivel audits a text classifier over a whole dataset.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/version"
	"github.com/drivel-go/drivel/pipelines"
)

const (
	exitFailed = 1
	exitUsage  = 2
	exitMissed = 3
)

func main() {
	// A runner starts this same binary as its worker, with Beam's flags and no command.
	if len(os.Args) > 1 && slices.Contains([]string{"--worker", "--worker=true"}, os.Args[1]) {
		flag.Parse()
	}
	beam.Init() // in a worker, this never returns
	if os.Getenv("DRIVEL_DEBUG") == "" {
		slog.SetDefault(slog.New(slog.DiscardHandler))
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
	root.AddCommand(
		auditCommand(), reportCommand(), checkCommand(),
		rubbishCommand().Command, sensitivityCommand().Command, predictCommand().Command,
		sweepCommand(), transferCommand(), driftCommand(), augmentCommand(), versionCommand(),
	)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(drivel completion bash)"
	offerChoices(root)
	return root
}

func execute(ctx context.Context) int {
	command, err := rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return 0
	} else if errors.Is(err, errMissed) {
		return exitMissed
	}
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(os.Stderr, "drivel:", strings.TrimSpace(terminal.Clean(line)))
	}
	if _, understood := errors.AsType[failure](err); !understood {
		fmt.Fprintf(os.Stderr, "See %s --help.\n", command.CommandPath())
	} else if !errors.Is(err, pipelines.ErrInvalid) {
		return exitFailed
	}
	return exitUsage
}
