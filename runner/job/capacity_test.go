package job_test

import (
	"context"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

// slots is a limited action whose room the test sets. Its calls wait for the gate.
type slots struct {
	gate runnertest.Gate

	mu       sync.Mutex
	room     int
	coming   bool
	wanted   int
	listener chan<- struct{}
}

func (s *slots) Capacity() action.Capacity { return s }

func (s *slots) Available(wanted int) (int, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wanted = max(s.wanted, wanted)
	return s.room, s.coming
}

func (s *slots) Notify(c chan<- struct{}) func() {
	s.change(func() { s.listener = c })
	return func() { s.change(func() { s.listener = nil }) }
}

func (s *slots) change(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
	select {
	case s.listener <- struct{}{}:
	default:
	}
}

func (s *slots) mostWanted() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.wanted
}

func (s *slots) Do(ctx context.Context, in action.Input) action.Outcome {
	s.change(func() { s.room-- })
	defer s.change(func() { s.room++ })
	return s.gate.Do(ctx, in)
}

func TestAnActionWithNoRoomStartsNoJobAndHoldsUpNoOtherType(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "down", Priority: new(0), Action: &slots{}}, job.Type{Name: "other", Action: runnertest.Nothing})
		for range 12 {
			q.add(job.Request{Type: "down"})
		}
		other := q.add(job.Request{Type: "other"})

		equal(t, "started", 1, q.work())

		equal(t, "the other job", job.Completed, q.get(other).Status)
		equal(t, "a job that waits", `pending 0/10 "" 0s`, q.state(1))
	})
}

func TestTypesShareACapacityByPriorityAndWorkWaitsForItsRoom(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		pool := &slots{gate: make(runnertest.Gate), coming: true}
		q.define(job.Type{Name: "a", Action: pool}, job.Type{Name: "b", Action: pool})
		late := q.add(job.Request{Type: "a"})
		q.add(job.Request{Type: "a", Priority: new(1)})
		q.add(job.Request{Type: "b", Priority: new(2)})
		started := make(chan int)
		go func() {
			n, _ := q.Jobs.Work(t.Context(), 100)
			started <- n
		}()
		dbtest.Eventually(t, "room is asked for", func() bool { return pool.mostWanted() > 0 })

		pool.change(func() {
			pool.room = 2
			pool.coming = false
		})

		dbtest.Eventually(t, "two jobs start", func() bool { return q.count(job.Processing) == 2 })
		equal(t, "the least urgent job", job.Pending, q.get(late).Status)
		equal(t, "the room that was asked for", 3, pool.mostWanted())
		close(pool.gate)
		equal(t, "started", 3, <-started)
	})
}

func TestACallThatDidNotStartCostsNoAttempt(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		down := action.Outcome{Status: action.Failed, Code: "pool_down", NotStarted: true}
		q.define(job.Type{Name: "a", MaxAttempts: 1, Action: answering(down, action.Outcome{Status: action.OK})})
		id := q.add(job.Request{Type: "a"})

		q.work()

		equal(t, "job", `completed 1/1 "" 0s`, q.state(id))
		equal(t, "history", nil, q.history(id))
	})
}
