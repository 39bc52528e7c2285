// Package runnertest opens runners for tests.
package runnertest

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

// Node is a runner with a clock of its own. Moving only another node's clock
// makes this one look silent.
type Node struct {
	*runner.Runner
	Clock   *dbtest.Clock
	Address string
	t       testing.TB
}

// Each runs test on a new node on each engine.
func Each(t *testing.T, test func(t *testing.T, n *Node)) {
	t.Helper()
	dbtest.EachAddress(t, func(t *testing.T, address string) { test(t, Open(t, address)) })
}

// Open opens a node with these tasks until the test ends.
func Open(t testing.TB, address string, tasks ...task.Task) *Node {
	t.Helper()
	n := &Node{Clock: dbtest.NewClock(), Address: address, t: t}
	dbtest.Preload(t, address)
	var err error
	n.Runner, err = runner.Open(t.Context(), runner.Options{
		Database: address, Clock: n.Clock.Now, ShutdownTimeout: time.Millisecond,
		Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	n.Must(err)
	t.Cleanup(func() { _ = n.Close() })
	n.Define(tasks...)
	return n
}

// Node is the runner's inside: its database and its secrets.
func (n *Node) Node() *node.Node { return node.Of(n.Runner) }

// Must ends the test on an error.
func (n *Node) Must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

// Define adds tasks.
func (n *Node) Define(tasks ...task.Task) {
	n.t.Helper()
	n.Must(n.Tasks.Define(n.t.Context(), tasks...))
}

// Run runs a task as cron would.
func (n *Node) Run(name string) task.Run {
	n.t.Helper()
	return n.Request(task.Request{Task: name, Trigger: task.Cron})
}

// Request runs a request to its end.
func (n *Node) Request(req task.Request) task.Run {
	n.t.Helper()
	run, err := n.Tasks.Run(n.t.Context(), req)
	n.Must(err)
	return run
}

// Start starts a task as cron would, and returns once it is running.
func (n *Node) Start(name string) (task.Run, *task.Ticket) {
	n.t.Helper()
	ticket, err := n.Tasks.Start(n.t.Context(), task.Request{Task: name, Trigger: task.Cron})
	n.Must(err)
	run, err := ticket.Started(n.t.Context())
	n.Must(err)
	if run.Status != task.Running {
		n.t.Fatalf("%s did not start: %s", name, run.Answer())
	}
	return run, ticket
}

// Wait waits for the end of a run.
func (n *Node) Wait(ticket *task.Ticket) task.Run {
	n.t.Helper()
	run, err := ticket.Wait(n.t.Context())
	n.Must(err)
	return run
}

// Stored reads a run back.
func (n *Node) Stored(id int64) task.Run {
	n.t.Helper()
	run, err := n.Runs.Get(n.t.Context(), id)
	n.Must(err)
	return run
}

// After moves the clock on and does a round of upkeep.
func (n *Node) After(d time.Duration) {
	n.t.Helper()
	n.Clock.Advance(d)
	n.Must(n.Upkeep(n.t.Context()))
}

// Exec runs SQL on the node's database, behind its back.
func (n *Node) Exec(statements ...string) {
	n.t.Helper()
	pool := dbtest.Pool(n.t, n.Address)
	for _, statement := range statements {
		_, err := pool.Exec(statement)
		n.Must(err)
	}
}

// Nothing is an action that succeeds at once.
var Nothing = action.Func(func(context.Context, action.Input) error { return nil })

// Gate is an action that succeeds once it is closed.
type Gate chan struct{}

// Do waits.
func (g Gate) Do(ctx context.Context, _ action.Input) action.Outcome {
	select {
	case <-g:
		return action.Outcome{Status: action.OK}
	case <-ctx.Done():
		return action.Outcome{Status: action.Failed}
	}
}
