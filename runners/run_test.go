package runners

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
)

func TestMain(m *testing.M) {
	beam.RegisterFunction(act)
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

const message = "a \"quoted\"\nreason"

type (
	cancelKey    struct{}
	meanwhileKey struct{}
)

func act(ctx context.Context, what string) error {
	switch what {
	case "refuse":
		return fault.Mark(fault.Invalid(message))
	case "fail":
		return fault.Mark(errors.New(message))
	case "count":
		progress.Add(ctx, progress.Rows, 2)
		progress.Notef(ctx, "Half way.")
		progress.Add(ctx, progress.Rows, 3)
	case "call":
		ctx.Value(meanwhileKey{}).(func())()
	case "cancel":
		ctx.Value(cancelKey{}).(context.CancelFunc)()
		<-ctx.Done()
	}
	return nil
}

func runAct(ctx context.Context, what string) error {
	p, s := beam.NewPipelineWithRoot()
	beam.ParDo0(s, act, beam.Create(s, what))
	return Run(ctx, what, p, Options{})
}

func TestAWorkersErrorArrivesAsItWas(t *testing.T) {
	for what, invalid := range map[string]bool{"refuse": true, "fail": false} {
		if err := runAct(t.Context(), what); err == nil || err.Error() != message || errors.Is(err, fault.ErrInvalid) != invalid {
			t.Errorf("%s: got %v", what, err)
		}
	}
}

func TestACancelledJobIsNeverDone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for range 10 { // during a job, then before one
		if err := runAct(context.WithValue(ctx, cancelKey{}, cancel), "cancel"); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
	if err := runAct(t.Context(), "nothing"); err != nil {
		t.Errorf("the next job gave %v", err)
	}
}

func TestACallbackHearsOfProgress(t *testing.T) {
	var heard []string
	ctx := WithProgress(t.Context(), func(p Progress) { heard = append(heard, strings.TrimPrefix(p.String(), p.Stage)) })
	if err := runAct(ctx, "count"); err != nil {
		t.Fatal(err)
	}
	if want := []string{": 2 rows", "Half way.", ": 5 rows"}; !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}
