package runner_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

// fenceLog is an action that keeps its fences, and fails while err is set.
type fenceLog struct {
	fences []int64
	err    error
}

func (f *fenceLog) Do(ctx context.Context, in action.Input) action.Outcome {
	f.fences = append(f.fences, in.Fence)
	return action.Func(func(context.Context, action.Input) error { return f.err }).Do(ctx, in)
}

func (f *fenceLog) wantGrowing(t *testing.T, count int) {
	t.Helper()
	var last int64
	for _, fence := range f.fences {
		if fence <= last {
			t.Errorf("the fences %v do not grow", f.fences)
		}
		last = fence
	}
	if len(f.fences) != count {
		t.Errorf("there are %d fences, want %d", len(f.fences), count)
	}
}

func TestTheFenceGrowsWithEachHolderOfALock(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		log := &fenceLog{}
		n.Define(task.Task{Name: "generate", Lock: "Feeds", Action: log})
		other := runnertest.Open(t, n.Address, task.Task{Name: "publish", Lock: "feeds", Action: log})

		n.Run("generate")
		other.Run("publish")
		n.Run("generate")
		n.Must(other.Close())
		n.Exec("DELETE FROM belfry_runs")
		runnertest.Open(t, n.Address, task.Task{Name: "renamed", Lock: "feeds", Action: log}).Run("renamed")

		log.wantGrowing(t, 4)
	})
}

func TestARunWhoseLockWasTakenGetsNoFence(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		log := &fenceLog{}
		n.Define(task.Task{Name: "report", Action: log})

		_, err := n.Tasks.Run(t.Context(), task.Request{
			Task: "report", Date: "2026-01-01", Through: "2026-01-02",
			Progress: func(task.Progress) { n.Exec("UPDATE belfry_locks SET token = 'of the next holder'") },
		})

		if !errors.Is(err, task.ErrUnavailable) {
			t.Errorf("the second day: %v, want unavailable", err)
		}
		log.wantGrowing(t, 1)
	})
}

// The clock stands still, and then goes back, so only the count can make these grow.
func TestTheFenceGrowsWithEachStartOfAJob(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		log := &fenceLog{}
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "create", Action: log, MaxAttempts: 1}, job.Type{Name: "pay", Action: log}))
		enqueue := func(jobType string) int64 {
			ids, err := n.Jobs.Enqueue(t.Context(), job.Request{Type: jobType, OrderKey: "order-7"})
			n.Must(err)
			return ids[0]
		}
		work := func(err error) {
			log.err = err
			_, err = n.Jobs.Work(t.Context(), 1)
			n.Must(err)
		}

		id := enqueue("create")
		work(action.PutOff(0))
		work(errors.New("down"))
		_, err := n.Jobs.Retry(t.Context(), job.Filter{IDs: []int64{id}})
		n.Must(err)
		work(nil)
		n.Clock.Advance(-time.Hour)
		enqueue("pay")
		work(nil)

		log.wantGrowing(t, 4)
	})
}
