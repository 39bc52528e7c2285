package task_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

func (s *shop) attempts(itemID string) []failure.Attempt {
	attempts, _, err := s.Failures.Attempts(s.t.Context(), failure.AttemptFilter{ItemID: itemID}, "", 0)
	s.Must(err)
	return attempts
}

func TestEachAttemptOfATaskIsFoundOnce(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{}, "7", "70")
		first := n.Node().DB.Now()
		s.fail(errGateway, "7")
		s.run()
		s.After(time.Hour)
		delete(s.broken, "7")
		s.run()

		equal(t, "attempts", []failure.Attempt{
			{ItemID: "7", Queue: "expire", RunID: 2, Status: action.OK, EndedAt: first.Add(time.Hour)},
			{
				ItemID: "7", Queue: "expire", RunID: 1, Status: action.Failed, EndedAt: first,
				Code: "error", Message: "order 7: gateway timed out",
			},
		}, s.attempts("7"))
	})
}

func TestAttemptsThatALargeRunDoesNotListAreFoundUntilItIsRemoved(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{Batch: 4500}, "small")
		s.run()
		s.orders = numbers(1, 4500)
		large := s.Run("expire")
		s.After(time.Hour)
		s.orders = []string{"4500"}
		recent := s.Run("expire")
		for id, want := range map[string]int{"small": 1, "1": 1, "1000": 1, "1001": 1, "4500": 2} {
			equal(t, "attempts at "+id, want, len(s.attempts(id)))
		}
		countRows := func() int64 {
			rows, err := n.Node().DB.CountRows(t.Context(), "belfry_run_items")
			s.Must(err)
			return rows
		}

		// A round with no time removes one batch.
		var left []int64
		for range 5 {
			s.Must(n.Node().Clean(t.Context(), recent.StartedAt, 0))
			left = append(left, countRows())
		}

		equal(t, "rows after each round", []int64{4501, 2501, 501, 1, 1}, left)
		_, err := s.Runs.Get(t.Context(), large.ID)
		equal(t, "the large run", task.ErrRunNotFound.Error(), fmt.Sprint(err))
		equal(t, "run of the attempt that is left", recent.ID, s.attempts("4500")[0].RunID)
	})
}

func TestAnAttemptIsRecordedWhileItsBatchGoesOn(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t))
	s := &shop{Node: n, t: t, orders: []string{"quick", "slow"}}
	gate := make(chan struct{})
	n.Define(task.Task{Name: "expire", Items: &task.Items{Select: s.selectOrders}, Action: action.Func(
		func(_ context.Context, in action.Input) error {
			if in.ItemID == "slow" {
				<-gate
			}
			return nil
		})})
	_, ticket := n.Start("expire")
	defer n.Wait(ticket)
	defer close(gate)

	dbtest.Eventually(t, "the quick item's attempt is stored", func() bool { return len(s.attempts("quick")) == 1 })
}
