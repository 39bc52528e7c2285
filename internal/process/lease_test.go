package process

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func startUnder(t *testing.T, lease *Lease, script string) *Process {
	t.Helper()
	p, err := Start(Spec{Script: script, Lease: lease, Stdout: io.Discard, Stderr: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newTestLease(t *testing.T, left, grace time.Duration) *Lease {
	lease := NewLease(time.Now().Add(left), grace)
	t.Cleanup(func() { lease.End(nil) })
	return lease
}

// No context ends these processes, so whatever stops one is the watchdog.
func TestTheWatchdogStopsOnlyTheProcessesOfALapsedLease(t *testing.T) {
	t.Parallel()
	const term = 2 * time.Second
	renewed := newTestLease(t, term, time.Millisecond)
	lapsing := newTestLease(t, term, 100*time.Millisecond)
	spared := startUnder(t, renewed, "sleep 3")
	renewed.Renew(time.Now().Add(time.Hour))
	moved := startUnder(t, lapsing, "sleep 3")
	if err := moved.MoveUnder(renewed); err != nil {
		t.Fatal(err)
	}
	stubborn := startUnder(t, lapsing, "trap '' TERM; sleep 100")

	if state, err := stubborn.Wait(t.Context()); !errors.Is(err, ErrLapsed) || ExitCode(state) != 137 {
		t.Errorf("under the lapsed lease: %v, %v; want KILL and ErrLapsed", state, err)
	}
	for _, p := range []*Process{spared, moved} {
		if state, err := p.Wait(t.Context()); err != nil || !state.Success() {
			t.Errorf("under the renewed lease: %v, %v", state, err)
		}
	}
}

func TestNothingStartsUnderALapsedLease(t *testing.T) {
	t.Parallel()
	lease := newTestLease(t, 0, time.Second)
	lease.Renew(time.Now().Add(time.Hour))
	dir := t.TempDir()

	_, err := Start(Spec{Script: "echo >ran", Dir: dir, Lease: lease, Stdout: io.Discard, Stderr: io.Discard})
	if _, statErr := os.Stat(filepath.Join(dir, "ran")); !errors.Is(err, ErrLapsed) || statErr == nil {
		t.Errorf("Start: %v; the script's file: %v", err, statErr)
	}
	ctx, cancel := WithLease(t.Context(), lease)
	defer cancel(nil)
	if Confirm(ctx); ctx.Err() == nil {
		t.Error("Confirm left the context going")
	}
}

func TestAnOverdueLeaseWithNoGraceHoldsWorkBackUntilItIsRenewed(t *testing.T) {
	t.Parallel()
	lease := newTestLease(t, 0, 0)
	time.AfterFunc(50*time.Millisecond, func() { lease.Renew(time.Now().Add(time.Hour)) })

	Confirm(lease.Context())

	if lease.Left() <= 0 || lease.Err() != nil {
		t.Errorf("Confirm returned with %s left; %v", lease.Left(), lease.Err())
	}
}
