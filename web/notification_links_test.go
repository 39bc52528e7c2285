package web

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

func (s *site) notify(events ...event.Event) {
	s.t.Helper()
	for _, e := range events {
		must(s.t, s.node.DB.Tx(s.t.Context(), func(tx *db.Tx) error { return event.Write(s.t.Context(), tx, e) }))
	}
}

// reject parks items for good in one pass, which makes one notification.
func (s *site) reject(first, last int) {
	s.t.Helper()
	pass, err := s.runner.Failures.Begin(s.t.Context(), "orders", failure.Policy{}, failure.Origin{})
	must(s.t, err)
	for id := first; id <= last; id++ {
		outcome := action.Outcome{Status: action.Failed, Permanent: true, Message: "no address"}
		must(s.t, pass.Record(s.t.Context(), fmt.Sprint("order-", id), outcome))
	}
	must(s.t, pass.End(s.t.Context()))
}

func (s *site) passRetention() {
	s.t.Helper()
	s.advance(31 * 24 * time.Hour)
	must(s.t, s.runner.Upkeep(s.t.Context()))
}

func TestANotificationLinksOnlyToWhatStillExists(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		s.define(task.Task{Name: "feed", Action: succeed})
		run, err := s.runner.Tasks.Run(t.Context(), task.Request{Task: "feed", Trigger: task.Cron})
		must(t, err)
		id := s.work(job.Request{Type: "mail"})[0]
		s.notify(
			event.TaskFailed{Task: "feed", RunID: run.ID, Error: "kept"},
			event.TaskFailed{Task: "feed", RunID: run.ID + 1, Error: "removed run"},
			event.JobsFailed{Type: "mail", Count: 1, LastID: id, LastError: "kept"},
			event.JobsFailed{Type: "mail", Count: 1, LastID: id + 1, LastError: "removed job"},
			event.TaskMissed{Task: "feed"},
			event.TaskMissed{Task: "removed"},
		)

		s.signedIn(auth.Viewer).get("/notifications").
			want(200, `href="/runs/1"`, `href="/jobs/1"`, `href="/tasks/feed"`).
			want(200, "removed run", "removed job", "removed did not run").
			without(`"/runs/2"`, `"/jobs/2"`, `"/tasks/removed"`)
	})
}

func TestANotificationLeadsToAllOfItsItemsAndNoOthers(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.reject(1, 2)
		s.reject(3, 14)
		s.reject(15, 15)
		ops := s.signedIn(auth.Operator)

		path := ops.get("/notifications").capture(`href="([^"]+)"[^>]*>12 items of orders`)
		page := ops.get(path).want(200).without(">order-2<", ">order-15<")
		for id := 3; id <= 14; id++ {
			page.want(200, fmt.Sprint(">order-", id, "<"))
		}

		_, err := s.runner.Failures.Clear(t.Context(), failure.Filter{})
		must(t, err)
		ops.get(path).want(200, "None of them is parked")
		ops.get("/notifications").want(200, "12 items of orders").without("data-opens")
	})
}

func TestANotificationStaysUntilEveryUserHasReadIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.notify(event.TaskMissed{Task: "feed"})
		s.signedIn(auth.Viewer)
		s.signedIn(auth.Operator)
		users, err := s.users.List(t.Context())
		must(t, err)
		last := users[0]
		for _, user := range users[1:] {
			must(t, s.runner.Bell.MarkAllRead(t.Context(), user.ID, math.MaxInt64))
		}

		s.passRetention()
		if unread, err := s.runner.Bell.Unread(t.Context(), last.ID); unread != 1 || len(users) < 2 {
			t.Fatalf("the last of %d users has %d unread, want 1; %v", len(users), unread, err)
		}

		must(t, s.runner.Bell.MarkRead(t.Context(), last.ID, 1))
		s.passRetention()
		if left, err := s.runner.Bell.List(t.Context(), 0, 0, 1); len(left) != 0 || err != nil {
			t.Errorf("left after all have read it: %+v, %v", left, err)
		}
	})
}
