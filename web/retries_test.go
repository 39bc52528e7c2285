package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func TestAWaitingRetryShowsAndCanBeCancelled(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		shop := parkOrders(s)
		held, err := s.runner.Locks.Acquire(t.Context(), lock.Request{Name: "cron.expire", Holder: "a test"})
		must(t, err)
		defer func() { must(t, held.Release(t.Context())) }()
		_, _, err = s.runner.Tasks.Retry(t.Context(), failure.Filter{Cause: shop.item("1").Cause}, markup)
		must(t, err)
		ops := s.signedIn(auth.Operator)
		const waiting = "A retry of 3 items of expire is waiting"

		ops.get("/parked").want(200, waiting, "in a retry", "Cancel retry").without(markup)
		ops.get("/tasks/expire").want(200, waiting, " <time", "</time> · for the date")
		ops.get("/parked/"+shop.id("1")).want(200, "part of a retry")
		s.signedIn(auth.Viewer).get("/parked").want(200, waiting).without("Cancel retry")

		ops.post("/retries/1/cancel").says("Cancelled the retry").without(waiting, "in a retry")
		s.wantAudit("operator", "retry.cancel", "expire")
		ops.post("/retries/1/cancel").says("already ended")
	})
}

func TestARunThatRetriedItemsCannotBeRunAgain(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		parkOrders(s)
		_, tickets, err := s.runner.Tasks.Retry(t.Context(), failure.Filter{}, "operator")
		must(t, err)
		run, err := tickets[0].Wait(t.Context())
		must(t, err)
		ops := s.signedIn(auth.Operator)

		ops.get(views.RunPath(run.ID)).want(200, "See what is parked").without("Run again")
		ops.get("/runs/1").want(200, "Run again")
	})
}

func TestPagesStaySmallUnderManyCauses(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		parkOrders(s)
		var results []failure.Result
		for i := range 600 {
			name := string([]rune{'a' + rune(i/26), 'a' + rune(i%26)})
			outcome := action.Outcome{Status: action.Failed, Message: name + " was refused"}
			results = append(results, failure.Result{ItemID: fmt.Sprint("c", i), Outcome: outcome})
		}
		pass, err := s.runner.Failures.Begin(t.Context(), "expire", failure.Policy{}, failure.Origin{})
		must(t, err)
		must(t, pass.EndWith(t.Context(), results))
		ops := s.signedIn(auth.Operator)

		for path, texts := range map[string][]string{
			"/":             {"598 more parked groups"},
			"/parked":       {"605 items", "596 more causes", "Only the 50 largest causes"},
			"/tasks":        {"552 other causes"},
			"/tasks/expire": {"552 other causes"},
		} {
			page := ops.get(path).want(200, texts...)
			if rows := strings.Count(page.body, `id="cause-`); rows > views.MaxGroupsShown+1 {
				t.Errorf("%s shows %d groups", path, rows)
			}
		}
	})
}

func TestResultsThatFailHalfWayRecordNothing(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		api := s.withToken(apiSecret)
		send := func(body string) reply { return api.do(http.MethodPost, "/api/v1/queues/orders/results", body) }
		send(`{"failed": [{"item_id": 1, "error": "down"}, {"item_id": 2, "error": "down"}]}`).want(200)
		stored := func() string {
			items, err := s.runner.Failures.List(t.Context(), failure.Filter{}, 0, 10)
			must(t, err)
			text, err := json.Marshal(items)
			must(t, err)
			return string(text)
		}
		exec := func(statement string) {
			_, err := dbtest.Pool(t, address).Exec(statement)
			must(t, err)
		}
		before := stored()
		const results = `{"succeeded": [1], "failed": [{"item_id": 2, "error": "down"},
			{"item_id": 3, "error": "gone", "permanent": true}]}`

		// The notification is the last thing to be written.
		exec("ALTER TABLE belfry_notifications RENAME TO away")
		send(results).want(500)
		exec("ALTER TABLE away RENAME TO belfry_notifications")

		if after := stored(); after != before {
			t.Errorf("the records have changed from %s to %s", before, after)
		}
		send(results).want(200, `"parked":2`)
		api.get("/api/v1/queues/orders/parked").want(200, `"attempts":2`).without(`"attempts":3`)
	})
}

func TestARunsPageLeadsToEveryFailedItem(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	const total = triedItemsPerPage + 1
	s.define(task.Task{
		Name:   "export",
		Action: action.Func(func(context.Context, action.Input) error { return errors.New("refused") }),
		Items: &task.Items{Batch: total, Select: func(context.Context, task.Selection) iter.Seq2[task.Item, error] {
			return func(yield func(task.Item, error) bool) {
				for i := 1; i <= total; i++ {
					if !yield(task.Item{ID: fmt.Sprint("row-", i)}, nil) {
						return
					}
				}
			}
		}},
	})
	_, err := s.runner.Tasks.Run(t.Context(), task.Request{Task: "export"})
	must(t, err)
	viewer := s.signedIn(auth.Viewer)
	last := fmt.Sprint(">row-", total, "<")

	first := viewer.get("/runs/1").want(200, ">row-1<", "More failed items").without(last)
	viewer.get(first.capture(`rel="next" href="([^"]*)"`)).want(200, last).without(">row-1<", "More failed items")
}
