package web

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

const markup = `<script>alert("1")</script>`

// shop is an application's database. Its orders fail for as long as they have a fault.
type shop struct {
	*site
	exec func(statement string, args ...any)
}

// parkOrders defines the task "expire" and runs it once, which parks five
// orders: three for "gateway timed out" and two for "no address".
func parkOrders(s *site) shop {
	t := s.t
	t.Helper()
	file := t.TempDir() + "/shop.db"
	must(t, os.WriteFile(file, nil, 0o600))
	address := "sqlite:" + file
	parsed, err := db.ParseAddress(address)
	must(t, err)
	pool, err := parsed.Pool()
	must(t, err)
	src, err := source.Open("shop", address)
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(src.Close(), pool.Close())) })
	exec := func(statement string, args ...any) {
		t.Helper()
		_, err := pool.Exec(statement, args...)
		must(t, err)
	}
	exec(`CREATE TABLE orders (id TEXT, fault TEXT)`)
	exec(`INSERT INTO orders VALUES ('1', 'gateway timed out'), ('2', 'gateway timed out'), ('3', 'gateway timed out'),
		('4', 'no address <img>'), (?, 'no address <img>')`, markup)
	s.define(task.Task{
		Name: "expire",
		Items: &task.Items{
			Select:         task.SelectSQL(src, `SELECT id FROM orders ORDER BY id LIMIT :limit`),
			ExhaustedAfter: 1,
			Link:           "https://shop.example.com/orders/{item_id}",
		},
		Action: action.Func(func(ctx context.Context, in action.Input) error {
			var fault string
			err := pool.QueryRowContext(ctx, `SELECT fault FROM orders WHERE id = ?`, in.ItemID).Scan(&fault)
			if err != nil || fault == "" {
				return err
			}
			return errors.New(fault)
		}),
	})
	s.withToken(cronSecret).get("/cron/expire").want(200, `"failed":5`)
	return shop{s, exec}
}

func (s shop) parked(filter failure.Filter) []failure.Item {
	s.t.Helper()
	items, err := s.runner.Failures.List(s.t.Context(), filter, 0, 100)
	must(s.t, err)
	return items
}

func (s shop) item(itemID string) failure.Item {
	s.t.Helper()
	items := s.parked(failure.Filter{})
	i := slices.IndexFunc(items, func(item failure.Item) bool { return item.ItemID == itemID })
	if i < 0 {
		s.t.Fatalf("order %s is not parked", itemID)
	}
	return items[i]
}

func (s shop) id(itemID string) string { return fmt.Sprint(s.item(itemID).ID) }

func (s shop) wantParked(filter failure.Filter, want int) {
	s.t.Helper()
	if got := s.parked(filter); len(got) != want {
		s.t.Fatalf("%d items match %+v, want %d", len(got), filter, want)
	}
}

func TestMarkupInItemsStaysText(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		item := parkOrders(s).item(markup)
		browser := s.signedIn(auth.Operator)

		for _, path := range []string{
			"/parked", "/parked?q=" + url.QueryEscape(markup), views.ParkedItemPath(item.ID), views.RunPath(item.RunID),
		} {
			browser.get(path).want(200, markup, "no address <img>").without("<script>alert", "<img>")
		}
		browser.get("/notifications").want(200, "no address <img>").without("<img>")
		browser.get(views.ParkedItemPath(item.ID)).want(200, "https://shop.example.com/orders/%3Cscript%3E")
		s.signedIn(auth.Viewer).get("/parked").want(200, markup).without(views.PathRetryParked, views.PathClearParked)
	})
}

func TestRetryingACauseReportsAndLeavesTheRest(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		shop := parkOrders(s)
		browser := s.signedIn(auth.Operator)
		cause := shop.item("1").Cause
		shop.exec(`UPDATE orders SET fault = '' WHERE id = '1'`)
		shop.exec(`DELETE FROM orders WHERE id = '2'`)

		browser.post("/parked/retry", "all", "1", "queue", "expire", "cause", cause).
			says("1 done, 1 failed, 1 no longer in the queue")

		s.wantAudit("operator", "parked.retry", "expire", "3 items")
		if retried, other := shop.item("3"), shop.item("4"); retried.Attempts != 2 || other.Attempts != 1 {
			t.Errorf("attempts: %d in the group and %d outside it, want 2 and 1", retried.Attempts, other.Attempts)
		}

		shop.exec(`UPDATE orders SET fault = ''`)
		id := shop.id("4")
		browser.post("/parked/retry", "id", id, "back", "/parked/"+id).redirectsTo("/parked").says("1 done")
		browser.get("/parked/" + id).want(404)
		browser.post("/parked/retry", "id", id).says("no such item is parked any more")
	})
}

func TestRetryingSeveralQueuesReportsEach(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		shop := parkOrders(s)
		remind, _ := s.runner.Tasks.Get("expire")
		remind.Name = "remind"
		s.define(remind)
		s.withToken(cronSecret).get("/cron/remind").want(200, `"failed":5`)
		shop.exec(`UPDATE orders SET fault = ''`)

		s.signedIn(auth.Operator).post("/parked/retry", "all", "1").says("expire finished: 5 done", "remind finished: 5 done")

		shop.wantParked(failure.Filter{}, 0)
	})
}

func TestRetryWaitsForTheLock(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		shop := parkOrders(s)
		browser := s.signedIn(auth.Operator)
		shop.exec(`UPDATE orders SET fault = ''`)
		held, err := s.runner.Locks.Acquire(t.Context(), lock.Request{Name: "cron.expire", Holder: "the application"})
		must(t, err)
		s.moment = time.Millisecond

		browser.post("/parked/retry", "id", shop.id("1"), "id", shop.id("4")).says("Retrying 2 items. A retry waits")
		id := shop.id("2")
		fromItsPage := browser.post("/parked/retry", "id", id, "back", "/parked/"+id)

		shop.wantParked(failure.Filter{}, 5)
		must(t, held.Release(t.Context()))
		dbtest.Eventually(t, "the three are done", func() bool { return len(shop.parked(failure.Filter{})) == 2 })
		fromItsPage.redirectsTo("/parked").says("Retrying 1 item. A retry waits")
	})
}

func TestAnEmptySelectionIsNotEverything(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		shop := parkOrders(s)
		browser := s.signedIn(auth.Operator)

		for _, path := range []string{"/parked/retry", "/parked/clear", "/parked/dismiss"} {
			browser.post(path, "confirm", "1", "queue", "expire").says("tick at least one item")
			browser.post(path, "confirm", "1", "all", "0").says("tick at least one item")
			browser.post(path, "confirm", "1", "id", "").says("is not the id")
			browser.post(path, "confirm", "1", "all", "1", "state", "broken").says("State must be one of")
		}

		shop.wantParked(failure.Filter{State: failure.Exhausted}, 5)
		s.wantAudit("operator", "user.sign_in")
	})
}

func TestClearAndDismissConfirmWithTheCount(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		shop := parkOrders(s)
		browser := s.signedIn(auth.Operator)

		browser.post("/parked/dismiss", "all", "1", "q", "Gateway").says("Dismiss 3 items?")
		browser.post("/parked/clear", "id", shop.id("1"), "id", shop.id("4")).says("Clear 2 items?")
		browser.post("/parked/clear", "all", "1", "cause", shop.item("4").Cause).says("Clear 2 items?", "no address <img>")
		shop.wantParked(failure.Filter{State: failure.Exhausted}, 5)

		browser.post("/parked/dismiss", "all", "1", "q", "Gateway", "confirm", "1").says("Dismissed 3 items")
		s.wantAudit("operator", "parked.dismiss", "Gateway", "3 items")
		shop.wantParked(failure.Filter{State: failure.Dismissed}, 3)

		browser.post("/parked/clear", "id", shop.id("4")).says("Cleared 1 item", "starts afresh")
		s.wantAudit("operator", "parked.clear", `"queue":"expire","item_id":"4"`)
		browser.post("/parked/clear", "all", "1", "confirm", "1").says("Cleared 4 items")
		shop.wantParked(failure.Filter{}, 0)
	})
}

func TestEachUserHasTheirOwnBell(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		parkOrders(s)
		first := s.signedIn(auth.Viewer)
		second := s.signedIn(auth.Operator)
		rung, err := s.runner.Bell.List(t.Context(), 0, 0, 10)
		must(t, err)
		for _, path := range []string{"/tasks", "/tasks/expire", "/runs", "/locks", "/parked", "/notifications", "/nothing"} {
			if page := first.get(path); !strings.Contains(page.body, "1 unread") {
				t.Errorf("%s does not show the bell's count", path)
			}
		}

		first.post(views.MarkReadPath(rung[0].ID), "back", rung[0].URL).redirectsTo(rung[0].URL).says().without("1 unread")
		s.wantAudit("viewer", "notification.read")
		second.get("/tasks").want(200, "1 unread")
		second.post("/notifications/read", "through", fmt.Sprint(rung[0].ID)).says("marked as read").without("1 unread")
		s.wantAudit("operator", "notification.read")
	})
}
