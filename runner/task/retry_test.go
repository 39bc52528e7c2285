package task_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

// newRejectedShop has count permanent items, whose cause is fixed. Their records' ids are 1 to count.
func newRejectedShop(t *testing.T, n *runnertest.Node, count int) *shop {
	s := newShop(t, n, task.Task{Lock: "shared"}, task.Items{Batch: 50}, numbers(1, count)...)
	s.fail(action.Permanent(errGateway), s.orders...)
	s.run()
	s.fail(nil, s.orders...)
	s.tried = nil
	return s
}

// holdLock keeps the shop's lock on a node until release is called.
func holdLock(n *runnertest.Node) (release func()) {
	gate := make(runnertest.Gate)
	n.Define(task.Task{Name: "holder", Lock: "shared", Action: gate})
	_, ticket := n.Start("holder")
	return func() {
		close(gate)
		n.Wait(ticket)
	}
}

// pauseAt holds the shop's action at an item, until resume is called or the run is stopped.
func (s *shop) pauseAt(id string) (reached <-chan struct{}, resume func()) {
	arrived := make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	resumed := make(chan struct{})
	def, _ := s.Tasks.Get("expire")
	def.Action = action.Func(func(ctx context.Context, in action.Input) error {
		if in.ItemID == id {
			arrive()
			select {
			case <-resumed:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return s.expire(ctx, in)
	})
	s.Define(def)
	return arrived, func() { close(resumed) }
}

// otherNode opens a second node with the shop's task and its plain action.
func (s *shop) otherNode() *runnertest.Node {
	def, _ := s.Tasks.Get("expire")
	def.Action = action.Func(s.expire)
	return runnertest.Open(s.t, s.Address, def)
}

func (s *shop) retryAll() *task.Ticket {
	_, tickets, err := s.Tasks.Retry(s.t.Context(), failure.Filter{}, "vera")
	s.Must(err)
	equal(s.t, "runs of the retry", 1, len(tickets))
	return tickets[0]
}

func (s *shop) triedIDs() (ids []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.tried {
		ids = append(ids, in.ItemID)
	}
	return ids
}

func waitingRetries(t *testing.T, n *runnertest.Node) []task.WaitingRetry {
	retries, err := n.Tasks.WaitingRetries(t.Context(), "", 10)
	n.Must(err)
	return retries
}

func resumeRetries(t *testing.T, n *runnertest.Node) []*task.Ticket {
	tickets, err := n.Tasks.ResumeRetries(t.Context())
	n.Must(err)
	return tickets
}

func countIn(t *testing.T, n *runnertest.Node, state failure.State) int {
	count, err := n.Failures.Count(t.Context(), failure.Filter{State: state})
	n.Must(err)
	return count
}

func dismiss(t *testing.T, n *runnertest.Node, ids ...int64) {
	count, err := n.Failures.Dismiss(t.Context(), failure.Filter{IDs: ids})
	n.Must(err)
	equal(t, "dismissed", len(ids), count)
}

func TestBatchLeavesOutAnItemThatIsDismissedAfterItWasPicked(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{}, "1", "2", "3")
		s.fail(errGateway, "1", "2", "3")
		s.run()
		s.After(time.Minute)
		s.tried = nil
		reached, resume := s.pauseAt("1")
		other := runnertest.Open(t, s.Address)
		_, ticket := s.Start("expire")
		<-reached

		dismiss(t, other, 1, 2)
		resume()
		s.Wait(ticket)

		equal(t, "tried", []string{"1", "3"}, s.triedIDs())
		equal(t, "dismissed, with the one that was under way", 2, countIn(t, n, failure.Dismissed))
	})
}

func TestRetryLeavesOutItemsThatAreDismissedMeanwhile(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 5)
		s.orders = numbers(1, 4)
		reached, resume := s.pauseAt("1")
		other := s.otherNode()
		release := holdLock(other)
		ticket := s.retryAll()

		dismiss(t, other, 2)
		equal(t, "items of the waiting retry", 4, waitingRetries(t, other)[0].Items)
		release()
		<-reached
		// Order 5 has left the queue, which would remove its record.
		dismiss(t, other, 3, 5)
		resume()

		contains(t, "report", s.Wait(ticket).Message, "2 done, 0 failed, 1 no longer in the queue, 2 dismissed or dealt with meanwhile")
		equal(t, "tried", []string{"1", "4"}, s.triedIDs())
		equal(t, "dismissed", 3, countIn(t, n, failure.Dismissed))
	})
}

func TestCancelledRetryLeavesTheRestPermanent(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 30)
		reached, resume := s.pauseAt("2")
		ticket := s.retryAll()
		run, err := ticket.Started(t.Context())
		s.Must(err)
		<-reached

		s.Must(s.Tasks.Cancel(t.Context(), run.ID, "vera"))

		equal(t, "status", task.Cancelled, s.Wait(ticket).Status)
		resume()
		equal(t, "still permanent", 29, countIn(t, n, failure.Permanent))
		s.After(48 * time.Hour)
		equal(t, "resumed", 0, len(resumeRetries(t, n)))
		equal(t, "tried unasked", nil, s.run())
	})
}

func TestWaitingRetryChangesNothingAndCanBeCancelledFromAnyNode(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 3)
		other := s.otherNode()
		release := holdLock(other)
		ticket := s.retryAll()
		waiting := waitingRetries(t, other)
		equal(t, "waiting", []task.WaitingRetry{
			{ID: 1, Task: "expire", Who: "vera", Date: "2026-03-02", Items: 3, AskedAt: n.Clock.Now()},
		}, waiting)
		equal(t, "taken from a live node", 0, len(resumeRetries(t, other)))

		_, err := other.Tasks.CancelRetry(t.Context(), 1, "otto")
		s.Must(err)

		equal(t, "answer while the lock is still held", task.RetryWithdrawn, s.Wait(ticket).Reason)
		release()
		equal(t, "waiting after", 0, len(waitingRetries(t, n)))
		equal(t, "still permanent", 3, countIn(t, n, failure.Permanent))
		equal(t, "tried", nil, s.run())
		_, err = other.Tasks.CancelRetry(t.Context(), 1, "otto")
		equal(t, "cancelled again", true, errors.Is(err, task.ErrRetryNotFound))
	})
}

func TestTicketCancelsAWaitingRetry(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 1)
		defer holdLock(n)()
		ticket := s.retryAll()

		ticket.Cancel("vera")

		equal(t, "reason", task.RetryWithdrawn, s.Wait(ticket).Reason)
		equal(t, "waiting", 0, len(waitingRetries(t, n)))
	})
}

func TestRetryingTwiceTriesOnce(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 2)
		s.fail(errGateway, "2")
		release := holdLock(n)
		first := s.retryAll()
		second := s.retryAll()
		equal(t, "waiting", 1, len(waitingRetries(t, n)))

		release()

		equal(t, "the first", task.RetryWithdrawn, s.Wait(first).Reason)
		equal(t, "the second", "1 done, 1 failed, 0 no longer in the queue", s.Wait(second).Message)
		equal(t, "tried", []string{"1", "2"}, s.triedIDs())
		equal(t, "a permanent item whose error is now transient", failure.Waiting, s.parked()[0].State)
	})
}

func TestWaitingRetrySurvivesARestart(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 3)
		next := s.otherNode()
		release := holdLock(next)
		s.retryAll()

		s.Must(n.Close())

		equal(t, "waiting", 1, len(waitingRetries(t, next)))
		release()
		report, err := next.Tick(t.Context(), 0)
		next.Must(err)
		equal(t, "runs of the tick", 1, report.Runs)
		equal(t, "tried", numbers(1, 3), s.triedIDs())
		equal(t, "records", 0, countIn(t, next, ""))
	})
}

func TestRetryThatAShutdownCutOffGoesOn(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 3)
		s.fail(action.Permanent(errGateway), "1")
		reached, _ := s.pauseAt("2")
		next := s.otherNode()
		s.retryAll()
		<-reached

		s.Must(n.Close())

		run := next.Wait(resumeRetries(t, next)[0])
		equal(t, "report", "vera: 2 done, 0 failed, 0 no longer in the queue", run.Who+": "+run.Message)
		equal(t, "tried", numbers(1, 3), s.triedIDs())
	})
}

func TestRetryThatKeepsLosingItsNodeIsGivenUp(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 1)
		def, _ := s.Tasks.Get("expire")
		def.Action = make(runnertest.Gate)
		s.Define(def)
		tickets := []*task.Ticket{s.retryAll()}
		starts := 0
		for len(tickets) > 0 && starts < 5 {
			_, err := tickets[0].Started(t.Context())
			n.Must(err)
			starts++
			n.Must(n.Close())
			n = runnertest.Open(t, s.Address, def)
			tickets = resumeRetries(t, n)
		}
		equal(t, "starts", 3, starts)
		equal(t, "still permanent", 1, countIn(t, n, failure.Permanent))
	})
}

func TestRetryThatWasPreparedInPartsIsOneRunEvenIfNobodyStartsIt(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newRejectedShop(t, n, 4)
		for _, ids := range [][]int64{{1, 2}, {4}} {
			_, err := s.Tasks.PrepareRetry(t.Context(), failure.Filter{IDs: ids}, "vera", "key")
			s.Must(err)
		}
		equal(t, "started while it is being prepared", 0, len(resumeRetries(t, n)))

		s.After(61 * time.Second)

		tickets := resumeRetries(t, n)
		equal(t, "runs", 1, len(tickets))
		s.Wait(tickets[0])
		equal(t, "tried", []string{"1", "2", "4"}, s.triedIDs())
	})
}

func TestRunListsEveryFailedItem(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{Batch: 1100}, numbers(1, 1100)...)
		s.fail(errGateway, "5", "1050", "1100")
		run := s.Run("expire")

		items, err := s.Runs.Items(t.Context(), run.ID)
		s.Must(err)
		equal(t, "listed", 1002, len(items))
		var failed []string
		for after := int64(0); len(failed) < 9; {
			items, after, err = s.Runs.ItemsAfter(t.Context(), run.ID, after, 501)
			s.Must(err)
			for _, item := range slices.DeleteFunc(items, func(item task.TriedItem) bool { return item.Status == action.OK }) {
				failed = append(failed, fmt.Sprint(item.ItemID, " ", item.ParkedID))
			}
			if after == 0 {
				break
			}
		}
		equal(t, "failed, with their records", []string{"5 1", "1050 2", "1100 3"}, failed)
	})
}
