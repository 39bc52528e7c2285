package action_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/runner/action"
)

var ok = action.Outcome{Status: action.OK}

func failed(code, message string) action.Outcome {
	return action.Outcome{Status: action.Failed, Code: code, Message: message}
}

func permanent(code, message string) action.Outcome {
	return action.Outcome{Status: action.Failed, Permanent: true, Code: code, Message: message}
}

func withResult(o action.Outcome, result string) action.Outcome {
	o.Result = []byte(result)
	return o
}

func run(t *testing.T, a action.Action, in action.Input) (action.Outcome, string) {
	var output action.Output
	in.Output = &output
	return action.Run(t.Context(), a, in, time.Minute), string(output.Bytes())
}

func wantOutcome(t *testing.T, what string, got, want action.Outcome) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestFuncOutcomes(t *testing.T) {
	gone := errors.New("gone")
	for err, want := range map[error]action.Outcome{
		action.Permanent(nil): ok,
		gone:                  failed("error", "gone"),
		fmt.Errorf("order 7: %w", action.Permanent(gone)): permanent("error", "order 7: gone"),
		fmt.Errorf("x: %w", action.Skip("no_orders")):     {Status: action.Skipped, Reason: "no_orders"},
	} {
		got, _ := run(t, action.Func(func(context.Context, action.Input) error { return err }), action.Input{})
		wantOutcome(t, fmt.Sprint(err), got, want)
	}
}

func TestReturningKeepsTheResult(t *testing.T) {
	got, _ := run(t, action.Returning(func(context.Context, action.Input) (map[string]bool, error) {
		return map[string]bool{"more": true}, nil
	}), action.Input{})
	wantOutcome(t, "an object", got, withResult(action.Outcome{Status: action.OK, More: true}, `{"more":true}`))

	got, _ = run(t, action.Returning(func(context.Context, action.Input) (int, error) { return 7, nil }), action.Input{})
	wantOutcome(t, "a number", got, withResult(ok, "7"))
}

func TestAPanicKeepsItsStack(t *testing.T) {
	got, output := run(t, action.Func(func(context.Context, action.Input) error { panic("boom") }), action.Input{})
	wantOutcome(t, "a panic", got, failed("panic", "panic: boom"))
	if !strings.Contains(output, "action_test.go") {
		t.Errorf("no stack in %q", output)
	}
}

func TestRunTellsATimeoutFromACancel(t *testing.T) {
	waitThen := func(first func(), err error) action.Func {
		return func(ctx context.Context, _ action.Input) error {
			first()
			<-ctx.Done()
			return err
		}
	}
	stopped := errors.New("stopped")
	got := action.Run(t.Context(), waitThen(func() {}, stopped), action.Input{}, time.Millisecond)
	wantOutcome(t, "timeout", got, failed("timeout", "timed out after 1ms"))

	got = action.Run(t.Context(), waitThen(func() {}, nil), action.Input{}, time.Millisecond)
	wantOutcome(t, "late success", got, ok)

	for _, timeout := range []time.Duration{time.Hour, action.NoTimeout} {
		ctx, cancel := context.WithCancelCause(t.Context())
		got = action.Run(ctx, waitThen(func() { cancel(errors.New("cancelled by admin")) }, stopped), action.Input{}, timeout)
		wantOutcome(t, "cancel", got, failed("cancelled", "cancelled by admin"))
	}
}

func TestOutputKeepsHeadAndTail(t *testing.T) {
	const head, tail = 256 << 10, 768 << 10
	seed := rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 1, head, head + tail, head + tail + 1, 5 << 20} {
		for _, chunk := range []int{5000, 2 << 20} {
			all := make([]byte, size)
			_, _ = seed.Read(all)
			var output action.Output
			for rest := all; len(rest) > 0; {
				n, _ := output.Write(rest[:min(len(rest), 1+rand.New(seed).IntN(chunk))])
				rest = rest[n:]
			}
			want := all
			if size > head+tail {
				want = fmt.Appendf(nil, "%s\n[belfry: %d bytes cut here]\n%s", all[:head], size-head-tail, all[size-tail:])
			}
			if !bytes.Equal(output.Bytes(), want) || output.Written() != int64(size) {
				t.Errorf("%d bytes in writes of up to %d are kept wrongly", size, chunk)
			}
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for name, a := range map[string]action.Action{
		"func":    action.Func(func(context.Context, action.Input) error { return nil }),
		"command": action.Command{Script: "true"},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if out := action.Run(b.Context(), a, action.Input{}, time.Minute); out.Status != action.OK {
					b.Fatal(out)
				}
			}
		})
	}
}
