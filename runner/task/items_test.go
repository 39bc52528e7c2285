package task_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

// shop is a queue of orders, each of which leaves it when it succeeds.
type shop struct {
	*runnertest.Node
	t *testing.T

	mu     sync.Mutex
	orders []string
	broken map[string]error
	tried  []action.Input
}

var errGateway = errors.New("gateway timed out")

func newShop(t *testing.T, n *runnertest.Node, def task.Task, items task.Items, orders ...string) *shop {
	s := &shop{Node: n, t: t, orders: orders, broken: map[string]error{}}
	items.Select = s.selectOrders
	def.Name = "expire"
	def.Items = &items
	def.Action = action.Func(s.expire)
	n.Define(def)
	return s
}

func numbers(from, to int) (ids []string) {
	for i := from; i <= to; i++ {
		ids = append(ids, strconv.Itoa(i))
	}
	return ids
}

func (s *shop) selectOrders(_ context.Context, sel task.Selection) iter.Seq2[task.Item, error] {
	return func(yield func(task.Item, error) bool) {
		for _, id := range s.orders[:min(len(s.orders), sel.Limit)] {
			if !yield(task.Item{ID: id}, nil) {
				return
			}
		}
	}
}

func (s *shop) expire(_ context.Context, in action.Input) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tried = append(s.tried, in)
	if err := s.broken[in.ItemID]; err != nil {
		return fmt.Errorf("order %s: %w", in.ItemID, err)
	}
	s.orders = slices.DeleteFunc(s.orders, func(id string) bool { return id == in.ItemID })
	return nil
}

func (s *shop) fail(err error, ids ...string) {
	for _, id := range ids {
		s.broken[id] = err
	}
}

// run returns the items that one run tried.
func (s *shop) run() []string {
	s.tried = nil
	equal(s.t, "warning", "", s.Run("expire").Warning)
	var ids []string
	for _, in := range s.tried {
		ids = append(ids, in.ItemID)
	}
	return ids
}

func (s *shop) parked() []failure.Item {
	items, err := s.Failures.List(s.t.Context(), failure.Filter{}, 0, 1000)
	s.Must(err)
	return items
}

func (s *shop) notifications() []bell.Notification {
	list, err := s.Bell.List(s.t.Context(), 0, 0, 100)
	s.Must(err)
	return list
}

func TestBrokenItemsDoNotStarveHealthyOnes(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{Batch: 2}, numbers(1, 5)...)
		s.fail(errGateway, "1", "2")

		equal(t, "first answer", `{"status":"ok","failed":2,"parked":2,"processed":0,"run_id":1}`,
			string(s.Run("expire").Answer()))
		equal(t, "second run", []string{"3", "4"}, s.run())
		equal(t, "amber", 2, s.Stored(1).FailedItems)
		tried, err := s.Runs.Items(t.Context(), 1)
		s.Must(err)
		equal(t, "first item tried", task.TriedItem{
			ItemID: "1", Status: action.Failed, Code: "error", Message: "order 1: gateway timed out", ParkedID: 1,
		}, tried[0])
	})
}

func TestDefaultDelaysFifthFailureAndDailyRetry(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{}, "7")
		s.fail(errGateway, "7")
		s.run()
		key := s.tried[0].IdempotencyKey

		delays := []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 24 * time.Hour, 24 * time.Hour}
		for i, delay := range delays {
			failures := i + 1
			state := failure.Waiting
			notifications := 0
			if failures >= 5 {
				state = failure.Exhausted
				notifications = 1
			}
			equal(t, fmt.Sprint("state after failure ", failures), state, s.parked()[0].State)
			equal(t, fmt.Sprint("notifications after failure ", failures), notifications, len(s.notifications()))
			s.After(delay - time.Second)
			equal(t, "a second early", nil, s.run())
			s.After(time.Second)
			equal(t, "when due", []string{"7"}, s.run())
			equal(t, "attempt", failures+1, s.tried[0].Attempt)
			equal(t, "idempotency key", key, s.tried[0].IdempotencyKey)
		}

		s.fail(nil, "7")
		s.After(24 * time.Hour)
		s.run()
		equal(t, "records after success", 0, len(s.parked()))
		equal(t, "link after success", "", s.notifications()[0].URL)
		s.orders = []string{"7"}
		if s.run(); s.tried[0].IdempotencyKey == key {
			t.Error("an item that came back after its success has the old idempotency key")
		}
	})
}

func TestRecordsOfRowsThatLeftAreRemovedAfterSevenDays(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{Backoff: []time.Duration{30 * 24 * time.Hour}}, "left", "stays", "rejected")
		s.fail(errGateway, "left", "stays")
		s.fail(action.Permanent(errGateway), "rejected")
		s.run()
		s.orders = []string{"stays"}

		s.After(7*24*time.Hour - time.Second)
		s.run()
		equal(t, "records a second early", 3, len(s.parked()))
		s.After(time.Second)
		s.run()

		parked := s.parked()
		equal(t, "records", []string{"rejected", "stays"}, []string{parked[0].ItemID, parked[len(parked)-1].ItemID})
		equal(t, "their number", 2, len(parked))
	})
}

func TestBellRingsOnceARunForEachKind(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{MaxBatches: 9}, task.Items{Batch: 2, ExhaustedAfter: 1}, numbers(1, 4)...)
		s.fail(errGateway, "1", "2", "3")
		s.fail(action.Permanent(errors.New("no such customer")), "4")

		s.run()
		s.After(48 * time.Hour)

		equal(t, "tried again", []string{"1", "2", "3"}, s.run())
		var got []string
		for _, note := range s.notifications() {
			got = append(got, fmt.Sprint(note.Kind, " ", note.URL, " ", note.Text))
		}
		equal(t, "notifications", []string{
			"CRON_ITEM_REJECTED /parked/4 1 item of expire was rejected. Item 4: order 4: no such customer",
			"CRON_ITEM_FAILED /parked?notification=1 3 items of expire keep failing. The last was 3: order 3: gateway timed out",
		}, got)
	})
}

func TestCrashDelaysTheNotificationAndKeepsTheKey(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{})
		policy := failure.Policy{ExhaustedAfter: 1}
		crashed, err := s.Failures.Begin(t.Context(), "expire", policy, failure.Origin{})
		s.Must(err)
		s.Must(crashed.Record(t.Context(), "1", action.Outcome{Status: action.Failed, Message: "down"}))
		s.After(time.Second)
		equal(t, "notifications while it may be alive", 0, len(s.notifications()))

		s.After(time.Minute)
		s.After(time.Second)

		equal(t, "notifications after", 1, len(s.notifications()))
		s.orders = []string{"2"}
		s.run()
		equal(t, "key of the item that was cut short", crashed.Key("2"), s.tried[0].IdempotencyKey)
	})
}

func TestDueRetriesTakeHalfABatchAndTakeTurns(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{Batch: 4, Backoff: []time.Duration{time.Minute}}, numbers(1, 9)...)
		s.fail(errGateway, numbers(1, 4)...)
		s.run()

		for _, want := range [][]string{{"1", "2", "5", "6"}, {"3", "4", "7", "8"}, {"1", "2", "3", "9"}} {
			s.After(time.Minute)
			equal(t, "batch", want, s.run())
		}
	})
}

func TestThereIsNoCapOnParkedItems(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		const parked = 20000
		s := newShop(t, n, task.Task{}, task.Items{}, numbers(1, parked+1)...)
		digits := "(SELECT 0 AS d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4" +
			" UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
		id := "1 + a.d + 10*b.d + 100*c.d + 1000*d.d + 10000*e.d"
		if strings.HasPrefix(n.Address, "sqlite") {
			id = "CAST(CAST(" + id + " AS TEXT) AS BLOB)"
		}
		s.Exec(`INSERT INTO belfry_failures (queue, item_id, state, attempts, code, last_error, cause, epoch, run_id, run_date,
			run_params, must_ring, has_rung, first_failed_at, updated_at)
			SELECT 'expire', ` + id + `, 'permanent', 1, '', '', '', '', 0, '', '{}', '', '',
			'2026-03-01 00:00:00', '2026-03-01 00:00:00'
			FROM ` + digits + " a, " + digits + " b, " + digits + " c, " + digits + " d, (SELECT 0 AS d UNION SELECT 1) e")

		equal(t, "tried", []string{strconv.Itoa(parked + 1)}, s.run())
	})
}

func TestNoItemIsTriedTwiceInARun(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t))
	// These rows come twice, and stay in the selection after they succeed.
	s := &shop{orders: slices.Concat(numbers(1, 30), numbers(1, 50))}
	var tried sync.Map
	n.Define(task.Task{
		Name: "a", TimeBudget: time.Hour, Items: &task.Items{Select: s.selectOrders, Batch: 7, Concurrency: 4},
		Action: action.Func(func(_ context.Context, in action.Input) error {
			if _, again := tried.LoadOrStore(in.ItemID, true); again {
				t.Errorf("item %s was tried twice", in.ItemID)
			}
			return nil
		}),
	})
	equal(t, "message", "50 done, 0 failed", n.Run("a").Message)
}

func TestSkippedItemWaitsWithoutLosingAnAttempt(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{ExhaustedAfter: 1}, "1")
		s.fail(action.Skip("not_ready"), "1")
		for range 2 {
			equal(t, "tried", []string{"1"}, s.run())
			equal(t, "tried at once again", nil, s.run())
			s.After(time.Minute)
		}
		item := s.parked()[0]
		equal(t, "record", "waiting 0", fmt.Sprint(item.State, " ", item.Attempts))
	})
}

func TestIDsAreComparedExactly(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		ids := []string{"a", "A", "á", "a ", "\xff\x00", "1; rm x", "'", strings.Repeat("x", 191)}
		s := newShop(t, n, task.Task{}, task.Items{ExhaustedAfter: 1}, ids...)
		s.fail(errGateway, ids...)

		s.run()

		var got []string
		for _, item := range slices.Backward(s.parked()) {
			got = append(got, item.ItemID)
		}
		equal(t, "records", ids, got)
		equal(t, "tried while parked", nil, s.run())
	})
}

func TestBatchGoesOnWhenTheBookkeepingFails(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{}, numbers(1, 3)...)
		s.fail(errGateway, "1")
		s.Exec("DROP TABLE belfry_failures")

		run := s.Stored(s.Run("expire").ID)

		equal(t, "message", "2 done, 1 failed", run.Message)
		contains(t, "warning", run.Warning, "belfry_failures")
	})
}

func TestRowsWithUnusableIDsDoNotBlockTheQueue(t *testing.T) {
	s := newShop(t, runnertest.Open(t, dbtest.SQLite(t)), task.Task{}, task.Items{Batch: 2}, "", strings.Repeat("x", 192), "3")

	run := s.Run("expire")

	equal(t, "message", "1 done, 2 failed", run.Message)
	contains(t, "warning", run.Warning, "1 to 191 bytes")
}

func TestRetryWaitsForTheLockPassesTheGuardAndReports(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		def := task.Task{AtMostOncePer: time.Hour, Lock: "shared", MaxBatches: 9, Params: map[string]task.Param{"shop": {}}}
		s := newShop(t, n, def, task.Items{Batch: 2}, numbers(1, 6)...)
		s.fail(action.Permanent(errGateway), numbers(1, 5)...)
		s.fail(errors.New("another cause"), "6")
		s.Request(task.Request{Task: "expire", Params: map[string]string{"shop": "north"}})
		s.fail(nil, "1", "2", "3")
		s.orders = []string{"fresh", "1", "2", "3", "4", "6"}
		s.tried = nil
		gate := make(runnertest.Gate)
		s.Define(task.Task{Name: "holder", Lock: "shared", Action: gate})
		s.Start("holder")

		due, tickets, err := s.Tasks.Retry(t.Context(), failure.Filter{Cause: s.parked()[1].Cause}, "admin")
		s.Must(err)
		close(gate)

		equal(t, "due", 5, due)
		equal(t, "report", "3 done, 1 failed, 1 no longer in the queue", s.Wait(tickets[0]).Message)
		equal(t, "params", "north", s.tried[0].Params["shop"])
		equal(t, "orders left", []string{"fresh", "4", "6"}, s.orders)
		equal(t, "records left", 2, len(s.parked()))
		equal(t, "notifications", 1, len(s.notifications()))
	})
}

func TestClearedItemStartsAfreshAndDismissedStaysOut(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{}, "1", "2")
		s.fail(errGateway, "1", "2")
		s.run()

		_, err := s.Failures.Clear(t.Context(), failure.Filter{IDs: []int64{1}})
		s.Must(err)
		_, err = s.Failures.Dismiss(t.Context(), failure.Filter{IDs: []int64{2}})
		s.Must(err)

		equal(t, "at once", []string{"1"}, s.run())
		equal(t, "attempt", 1, s.tried[0].Attempt)
		s.After(30 * 24 * time.Hour)
		equal(t, "a month on", []string{"1"}, s.run())
	})
}

func TestItemsFromSQLWithDone(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Exec("CREATE TABLE orders (id INT PRIMARY KEY, total INT, sent INT, CHECK (sent = 0 OR total > 0))",
			"INSERT INTO orders VALUES (0, 5, 0), (1, 0, 0), (2, 5, 0)")
		src, err := source.Open("shop", n.Address)
		n.Must(err)
		defer func() { n.Must(src.Close()) }()
		n.Define(task.Task{Name: "send", Action: runnertest.Nothing, Items: &task.Items{
			Select: task.SelectSQL(src, "SELECT NULLIF(id, 0) FROM orders WHERE sent = 0 ORDER BY id LIMIT :limit"),
			Done:   action.SQL{Source: src, Statements: []string{"UPDATE orders SET sent = 1 WHERE id = :item_id"}},
		}})

		equal(t, "first run", "1 done, 2 failed", n.Run("send").Message)
		again := n.Run("send")
		equal(t, "second run", "0 done, 1 failed", again.Message)
		contains(t, "its warning", again.Warning, "is NULL")

		n.Exec("ALTER TABLE orders RENAME TO away")
		n.After(30 * 24 * time.Hour)
		contains(t, "error without the table", n.Run("send").Message, "orders")
		count, err := n.Failures.Count(t.Context(), failure.Filter{})
		n.Must(err)
		equal(t, "records after a select that failed", 1, count)
	})
}

func TestRunThatWasTakenForDeadParksNothing(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, frozen *runnertest.Node) {
		s := newShop(t, frozen, task.Task{}, task.Items{}, "1")
		gate := make(chan struct{})
		def, _ := s.Tasks.Get("expire")
		def.Action = action.Func(func(context.Context, action.Input) error {
			<-gate
			return action.Permanent(errGateway)
		})
		s.Define(def)
		_, ticket := s.Start("expire")
		runnertest.Open(t, s.Address).After(time.Minute)

		close(gate)
		s.Wait(ticket)

		aboutItems := slices.DeleteFunc(s.notifications(), func(n bell.Notification) bool { return n.Kind == bell.TaskFailed })
		equal(t, "records and notifications about items", 0, len(s.parked())+len(aboutItems))
	})
}
