package hold_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestATimedPauseEndsByItselfUnlessItIsReplaced(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		ctx := t.Context()
		n.Define(task.Task{Name: "feed", Action: runnertest.Nothing}, task.Task{Name: "kept", Action: runnertest.Nothing})
		n.Must(n.Jobs.Define(ctx, job.Type{Name: "feed", Action: runnertest.Nothing}))
		n.Must(n.Services.Define(ctx, service.Service{Name: "erp"}))
		enqueue(t, n, "feed", 1)
		n.Must(errors.Join(
			n.Tasks.PauseFor(ctx, "Feed", time.Hour), n.Jobs.PauseFor(ctx, "feed", 2*time.Hour),
			n.Services.PauseFor(ctx, "erp", time.Hour),
			n.Tasks.PauseFor(ctx, "kept", time.Hour), n.Tasks.SetPaused(ctx, "kept", true),
		))
		state, err := n.Tasks.State(ctx, "feed")
		n.Must(err)
		equal(t, "until", new(n.Clock.Now().Add(time.Hour)), state.PausedUntil)
		standing := func() []string {
			jobs := tick(t, n).Jobs
			erp, err := n.Services.Status(ctx, "erp")
			n.Must(err)
			return []string{n.Run("feed").Reason, n.Run("kept").Reason, string(erp.State), fmt.Sprint(jobs)}
		}

		equal(t, "at once", []string{"paused", "paused", "paused", "0"}, standing())
		n.Clock.Advance(time.Hour)
		equal(t, "after an hour", []string{"", "paused", "up", "0"}, standing())
		n.Clock.Advance(time.Hour)
		equal(t, "after two", []string{"", "paused", "up", "1"}, standing())
	})
}
