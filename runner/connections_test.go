package runner_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

// tightNode has the smallest bound, and two sources on its own server under different host names.
// The bound holds for the whole process, so its tests are not parallel.
type tightNode struct {
	*runner.Runner
	t           *testing.T
	address     string
	shop, other *source.Source
}

func openTightNode(t *testing.T) tightNode {
	n := tightNode{t: t, address: dbtest.MySQL(t)}
	var err error
	n.Runner, err = runner.Open(t.Context(), runner.Options{
		Database: n.address, MaxConnections: db.MinConnections, Logger: slog.New(slog.DiscardHandler),
		ShutdownTimeout: time.Millisecond,
	})
	n.must(err)
	n.shop, err = source.Open("shop", n.address)
	n.must(err)
	n.other, err = source.Open("other", strings.Replace(n.address, "127.0.0.1", "localhost", 1))
	n.must(err)
	t.Cleanup(func() {
		_ = n.Close()
		_ = n.shop.Close()
		_ = n.other.Close()
	})
	_, err = n.shop.ExecEach(t.Context(), []string{"CREATE TABLE visits (n INT)"}, nil)
	n.must(err)
	return n
}

func (n tightNode) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n tightNode) start(t task.Task) *task.Ticket {
	n.t.Helper()
	n.must(n.Tasks.Define(n.t.Context(), t))
	ticket, err := n.Tasks.Start(n.t.Context(), task.Request{Task: t.Name, Trigger: task.Cron})
	n.must(err)
	return ticket
}

func (n tightNode) wantEnd(ticket *task.Ticket, want task.Status) {
	n.t.Helper()
	if run, err := ticket.Wait(n.t.Context()); err != nil || run.Status != want {
		n.t.Errorf("%s ended as %s, %v", run.Task, run.Answer(), err)
	}
}

func (n tightNode) count(query string) (count int) {
	n.t.Helper()
	n.must(node.Of(n.Runner).DB.QueryRowContext(n.t.Context(), query).Scan(&count))
	return count
}

func awaitWaiting(t *testing.T, want int) {
	t.Helper()
	dbtest.Eventually(t, fmt.Sprint(want, " to wait for a connection"), func() bool {
		waiting := 0
		for _, use := range db.SourceUse() {
			waiting += use.Waiting
		}
		return waiting == want
	})
}

func TestWorkBeyondTheBoundWaitsAndItsTimeoutsWithIt(t *testing.T) {
	n := openTightNode(t)
	var blockers []*task.Ticket
	for i, src := range []*source.Source{n.shop, n.other} {
		sleep := action.SQL{Source: src, Statements: []string{"SELECT SLEEP(600)"}}
		blockers = append(blockers, n.start(task.Task{Name: fmt.Sprint("blocker", i), Action: sleep}))
	}
	const sleeping = "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND info = 'SELECT SLEEP(600)'"
	dbtest.Eventually(t, "the blockers to take the sources' share", func() bool { return n.count(sleeping) == 2 })

	const tasks = 20
	deadlines := make(chan context.Context, tasks)
	var tickets []*task.Ticket
	for i := range tasks {
		src := []*source.Source{n.shop, n.other}[i%2]
		visit := action.Func(func(ctx context.Context, _ action.Input) error {
			deadlines <- ctx
			_, err := src.Exec(ctx, []string{"INSERT INTO visits VALUES (1)"}, nil)
			return err
		})
		tickets = append(tickets, n.start(task.Task{Name: fmt.Sprint("visit", i), Action: visit, Timeout: time.Hour}))
	}
	awaitWaiting(t, tasks)

	waiter := <-deadlines
	first, _ := waiter.Deadline()
	dbtest.Eventually(t, "a waiting run's deadline to move", func() bool {
		later, _ := waiter.Deadline()
		return later.After(first)
	})
	dbtest.Eventually(t, "the connections to be within the bound", func() bool {
		return n.count("SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE()") <= db.MinConnections
	})
	n.must(node.Of(n.Runner).Beat(t.Context()))
	n.must(node.Of(n.Runner).DB.Ping(t.Context()))
	_, err := lock.AppLock{Source: n.shop, Name: "any"}.UsedBy(t.Context())
	n.must(err)

	// A cancel needs one more connection, for its KILL.
	for _, blocker := range blockers {
		run, err := blocker.Started(t.Context())
		n.must(err)
		n.must(n.Tasks.Cancel(t.Context(), run.ID, "a test"))
		n.wantEnd(blocker, task.Cancelled)
	}
	dbtest.Eventually(t, "the blockers' statements to stop", func() bool { return n.count(sleeping) == 0 })
	for _, ticket := range tickets {
		n.wantEnd(ticket, task.OK)
	}
	if got := n.count("SELECT COUNT(*) FROM visits"); got != tasks {
		t.Errorf("%d visits, want %d", got, tasks)
	}
}

func TestItemsAndAppLocksGoOnAtTheSmallestBound(t *testing.T) {
	n := openTightNode(t)
	const tasks = 12
	var tickets []*task.Ticket
	for i := range tasks {
		src := []*source.Source{n.shop, n.other}[i%2]
		visit := action.SQL{Source: src, Statements: []string{"INSERT INTO visits VALUES (:item_id)"}}
		tickets = append(tickets, n.start(task.Task{
			Name:    fmt.Sprint("visit", i),
			Action:  visit,
			AppLock: &lock.AppLock{Source: src, Name: fmt.Sprint(n.address[strings.LastIndex(n.address, "/"):], i)},
			Items: &task.Items{
				Select: task.SelectSQL(src, "SELECT 1 UNION SELECT 2 UNION SELECT 3 LIMIT :limit"), Done: visit, Concurrency: 3,
			},
		}))
	}
	for _, ticket := range tickets {
		n.wantEnd(ticket, task.OK)
	}
	if got := n.count("SELECT COUNT(*) FROM visits"); got != tasks*3*2 {
		t.Errorf("%d visits, want %d", got, tasks*3*2)
	}
}

func TestTheLoopOfASelectMayUseTheSourceAtTheSmallestBound(t *testing.T) {
	n := openTightNode(t)
	const loops = 8
	var inside, looping sync.WaitGroup
	inside.Add(loops)
	for range loops {
		looping.Go(func() {
			allInside := sync.OnceFunc(func() {
				inside.Done()
				inside.Wait()
			})
			for _, outerErr := range n.shop.Select(t.Context(), "SELECT 1 UNION SELECT 2", nil) {
				allInside()
				for _, innerErr := range n.shop.Select(t.Context(), "SELECT 1 UNION SELECT 2", nil) {
					_, err := n.shop.Exec(t.Context(), []string{"INSERT INTO visits VALUES (1)"}, nil)
					if outerErr != nil || innerErr != nil || err != nil {
						t.Error(outerErr, innerErr, err)
					}
				}
			}
		})
	}
	looping.Wait()
	if got := n.count("SELECT COUNT(*) FROM visits"); got != loops*2*2 {
		t.Errorf("%d visits, want %d", got, loops*2*2)
	}
}

func TestABoundBelowTheSmallestIsRefused(t *testing.T) {
	_, err := runner.Open(t.Context(), runner.Options{Database: dbtest.SQLite(t), MaxConnections: db.MinConnections - 1})
	if err == nil || !strings.Contains(err.Error(), "at least 7") {
		t.Errorf("got %v", err)
	}
}
