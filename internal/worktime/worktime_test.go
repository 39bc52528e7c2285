package worktime_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/belfry-cron/belfry/internal/worktime"
)

func wantEndAfter(ctx context.Context, t *testing.T, want time.Duration) {
	t.Helper()
	start := time.Now()
	<-ctx.Done()
	if got := time.Since(start); got != want || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		t.Errorf("ended after %s with %v, want a timeout after %s", got, ctx.Err(), want)
	}
}

func TestAPauseMovesTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late := errors.New("late")
		ctx, cancel := worktime.WithTimeoutCause(t.Context(), time.Minute, late)
		defer cancel()
		derived, stop := context.WithCancel(ctx)
		defer stop()

		time.Sleep(20 * time.Second)
		resume := worktime.Pause(derived)
		time.Sleep(time.Hour)
		resume()

		if deadline, _ := derived.Deadline(); time.Until(deadline) != 40*time.Second {
			t.Errorf("the deadline is in %s", time.Until(deadline))
		}
		wantEndAfter(derived, t, 40*time.Second)
		if cause := context.Cause(derived); !errors.Is(cause, late) {
			t.Errorf("the cause is %v", cause)
		}
	})
}

func TestAnOuterTimeoutStopsOnlyWhileAllUnderItWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run, cancel := worktime.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		waiting, endWaiting := worktime.WithTimeout(run, time.Hour)
		defer endWaiting()
		_, endWorking := worktime.WithTimeout(run, time.Hour)

		resume := worktime.Pause(waiting)
		time.Sleep(45 * time.Second)
		endWorking()
		time.Sleep(24 * time.Hour)
		resume()

		wantEndAfter(waiting, t, 15*time.Second)
	})
}

func TestACancelEndsAPausedTimeout(t *testing.T) {
	parent, cancelParent := context.WithCancel(t.Context())
	ctx, cancel := worktime.WithTimeout(parent, time.Hour)
	defer cancel()
	defer worktime.Pause(ctx)()

	cancelParent()

	<-ctx.Done()
	if !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("ended with %v", ctx.Err())
	}
}

func TestARestartGivesTheWholeTimeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := worktime.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		time.Sleep(50 * time.Second)

		worktime.Restart(ctx)

		wantEndAfter(ctx, t, time.Minute)
	})
}

func TestDoneIsClosedAtOnceWhenItIsFirstAskedForLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := worktime.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		time.Sleep(time.Hour)
		select {
		case <-ctx.Done():
		default:
			t.Error("the context is not done")
		}
	})
}
