package job_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestLongJobStaysWithItsNodeUntilItIsCancelledFromAnother(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Timeout: action.NoTimeout, Action: make(runnertest.Gate)})
		q.serve()
		id := q.add(job.Request{Type: "a"})
		q.await(id, job.Processing)
		other := runnertest.Open(t, q.Address)
		q.After(24 * time.Hour)
		other.After(24 * time.Hour)
		equal(t, "a day later", job.Processing, q.get(id).Status)

		_, err := other.Jobs.Cancel(t.Context(), job.Filter{IDs: []int64{id}})

		q.Must(err)
		q.await(id, job.Cancelled)
	})
}

func TestShutdownGivesAJobBackWithItsAttempt(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", MaxAttempts: 1, Action: make(runnertest.Gate)})
		q.serve()
		id := q.add(job.Request{Type: "a"})
		q.await(id, job.Processing)

		q.Must(q.Close())

		got := queue{runnertest.Open(t, q.Address), t}.get(id)
		equal(t, "job", "pending 0", fmt.Sprint(got.Status, " ", got.Attempts))
	})
}

func TestOutcomeDoesNotDependOnStoringTheOutput(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: action.Command{Script: "echo hi"}})
		id := q.add(job.Request{Type: "a"})
		q.Exec("DROP TABLE belfry_job_attempts")
		q.work()
		equal(t, "status", job.Completed, q.get(id).Status)
	})
}

func TestProducersAndWorkersOnANearlyEmptyQueue(t *testing.T) {
	eachQueue(t, func(t *testing.T, first queue) {
		const producers, each = 6, 25
		var runs sync.Map
		var atOnce atomic.Int32
		count := action.Func(func(_ context.Context, in action.Input) error {
			if _, again := runs.LoadOrStore(in.JobID, true); again {
				t.Errorf("job %d ran twice", in.JobID)
			}
			if in.Task == "single" {
				if atOnce.Add(1) > 1 {
					t.Error("two jobs ran at once despite concurrency: 1")
				}
				time.Sleep(time.Millisecond)
				atOnce.Add(-1)
			}
			return nil
		})
		nodes := []queue{first, {runnertest.Open(t, first.Address), t}, {runnertest.Open(t, first.Address), t}}
		for _, q := range nodes {
			q.define(job.Type{Name: "many", Action: count}, job.Type{Name: "single", Concurrency: 1, Action: count})
			q.serve()
		}
		var producing sync.WaitGroup
		for p := range producers {
			producing.Go(func() {
				types := []string{"many", "single"}
				for range each {
					reqs := []job.Request{{Type: types[p%2]}, {Type: types[1-p%2]}}
					if _, err := nodes[p%3].Jobs.Enqueue(t.Context(), reqs...); err != nil {
						t.Error(err)
					}
				}
			})
		}
		producing.Wait()
		dbtest.Eventually(t, "every job completes", func() bool { return first.count(job.Completed) == 2*producers*each })
	})
}
