package runner_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

// closable is an action whose calls wait for finish, and which fails the test if it is closed under one.
type closable struct {
	t      *testing.T
	finish chan struct{}
	calls  atomic.Int32 // in progress
	closes atomic.Int32
}

func newClosable(t *testing.T) *closable { return &closable{t: t, finish: make(chan struct{})} }

func (c *closable) Do(ctx context.Context, _ action.Input) action.Outcome {
	c.calls.Add(1)
	defer c.calls.Add(-1)
	select {
	case <-c.finish:
	case <-ctx.Done():
	}
	if c.closes.Load() > 0 {
		c.t.Error("the action was closed before its call ended")
	}
	return action.Outcome{Status: action.OK}
}

func (c *closable) Close() error {
	c.closes.Add(1)
	return nil
}

func (c *closable) awaitCall() {
	dbtest.Eventually(c.t, "a call", func() bool { return c.calls.Load() > 0 })
}

func (c *closable) awaitClose() {
	dbtest.Eventually(c.t, "the action to close", func() bool { return c.closes.Load() > 0 })
}

// wrapped is a definition's own view of a shared action.
type wrapped struct{ action.Action }

func (w wrapped) Unwrap() action.Action { return w.Action }

// replaceAll drops every definition. It waits for an idle action to close, by
// which time one in use would have been closed too, were it not retained.
func replaceAll(t *testing.T, n *runnertest.Node) {
	last := newClosable(t)
	n.Must(n.Tasks.Replace(t.Context(), []task.Task{{Name: "last", Action: last}}))
	n.Must(n.Jobs.Replace(t.Context(), nil))
	n.Must(n.Tasks.Replace(t.Context(), nil))
	last.awaitClose()
}

func TestAReplacedActionIsClosedAfterItsRun(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		a := newClosable(t)
		n.Define(task.Task{Name: "feed", Action: a})
		_, ticket := n.Start("feed")
		a.awaitCall()

		replaceAll(t, n)
		close(a.finish)
		n.Wait(ticket)

		a.awaitClose()
	})
}

func TestAReplacedActionIsClosedAfterItsJob(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		a := newClosable(t)
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "mail", Action: a}))
		_, err := n.Jobs.Enqueue(t.Context(), job.Request{Type: "mail"})
		n.Must(err)
		worked := make(chan error)
		go func() {
			_, err := n.Jobs.Work(t.Context(), 1)
			worked <- err
		}()
		a.awaitCall()

		replaceAll(t, n)
		close(a.finish)
		n.Must(<-worked)

		a.awaitClose()
	})
}

func TestASharedActionIsClosedOnceByItsLastUser(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		a := newClosable(t)
		close(a.finish)
		n.Define(task.Task{Name: "one", Action: a}, task.Task{Name: "two", Action: a})
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "mail", Action: a}))

		n.Must(n.Tasks.Replace(t.Context(), nil))
		n.Define(task.Task{Name: "three", Action: wrapped{a}})
		n.Must(n.Jobs.Replace(t.Context(), nil))
		n.Run("three")
		n.Must(n.Close())

		if got := a.closes.Load(); got != 1 {
			t.Errorf("closed %d times, want once", got)
		}
	})
}
