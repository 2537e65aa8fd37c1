package runners

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// Init is beam.Init for the start of main. In a worker that a runner has started, it never returns.
// It also keeps Beam's log out of slog's default logger, unless DRIVEL_DEBUG is set.
func Init() {
	// A runner starts this same binary as its worker, with Beam's flags and none of the program's own.
	if len(os.Args) > 1 && slices.Contains([]string{"--worker", "--worker=true"}, os.Args[1]) {
		flag.Parse()
	}
	beam.Init()
	if os.Getenv("DRIVEL_DEBUG") != "" {
		return
	}
	// SetDefault sends package log to the new handler, and slog's own handler writes to package log.
	out, flags := log.Writer(), log.Flags()
	slog.SetDefault(slog.New(withoutBeam{slog.Default().Handler()}))
	log.SetOutput(out)
	log.SetFlags(flags)
}

type withoutBeam struct{ slog.Handler }

func (h withoutBeam) Handle(ctx context.Context, r slog.Record) error {
	caller, _ := runtime.CallersFrames([]uintptr{r.PC}).Next()
	if strings.HasPrefix(caller.Function, "github.com/apache/beam/") {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

func (h withoutBeam) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutBeam{h.Handler.WithAttrs(attrs)}
}

func (h withoutBeam) WithGroup(name string) slog.Handler {
	return withoutBeam{h.Handler.WithGroup(name)}
}
