package web

import (
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestReleaseAndResetApplyToWhatWasShown(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "mail", Action: succeed, AtMostOncePer: time.Hour})
		ops := s.signedIn(auth.Operator)
		crash := func(token string) {
			now := s.node.DB.Now()
			must(t, s.node.DB.InsertLock(t.Context(), db.InsertLockParams{
				Name: "feeds", Token: token, NodeID: 999, Holder: token, AcquiredAt: now, ExpiresAt: now.Add(time.Hour),
			}))
		}
		crash("first holder")
		ops.post("/tasks/mail/run").says("mail finished")
		shown := ops.get("/locks")
		must(t, s.runner.Locks.ReleaseStale(t.Context(), "feeds"))
		s.advance(2 * time.Hour)
		crash("second holder")
		ops.post("/tasks/mail/run").says("mail finished")

		shown.submitHidden("/locks/release").says("nothing was changed", "second holder")
		current := shown.submitHidden("/tasks/mail/reset-guard").says("nothing was changed", "Run #2")

		current.submitHidden("/locks/release").says("feeds is released", "No lock is held")
		current.submitHidden("/tasks/mail/reset-guard").says("is reset", "No guard is up")
	})
}

func TestLocksShowWhoHoldsAndWhoWaitsForAnAppLock(t *testing.T) {
	address := dbtest.MySQL(t)
	s := newSite(t, dbtest.SQLite(t), tokens)
	shop, err := source.Open("shop", address)
	must(t, err)
	t.Cleanup(func() { must(t, shop.Close()) })
	app, err := dbtest.Pool(t, address).Conn(t.Context())
	must(t, err)
	defer func() { must(t, app.Close()) }()
	name := address[strings.LastIndex(address, "/")+1:] + ".feeds"
	slow, open := gated()
	defer open()
	s.define(task.Task{Name: "feed", Action: slow, AppLock: &lock.AppLock{Source: shop, Name: name}})
	s.schedule(schedule.Task, "feed", "every 10m")
	viewer := s.signedIn(auth.Viewer)
	viewer.get("/locks").want(200, name+" on shop", "Free")

	var connection string
	must(t, app.QueryRowContext(t.Context(), "SELECT CONNECTION_ID() FROM DUAL WHERE GET_LOCK(?, 0)", name).Scan(&connection))
	s.advance(13 * time.Minute)
	s.withToken(cronSecret).get(tickPath).want(200, `"runs":0`)
	viewer.get("/locks").want(200, "Held", "The application", "connection "+connection, "feed waits for it, due 3 min ago")
	s.withToken(apiSecret).get("/api/v1/locks").
		want(200, `"items":[]`, `"app_locks":[{"source":"shop"`, `"tasks":["feed"],"connection":`+connection)

	_, err = app.ExecContext(t.Context(), "DO RELEASE_LOCK(?)", name)
	must(t, err)
	_, err = s.runner.Tasks.Start(t.Context(), task.Request{Task: "feed", Who: "vera"})
	must(t, err)
	s.awaitStatus(task.Running)
	page := viewer.get("/locks")
	_, page.body, _ = strings.Cut(page.body, `id="app-locks"`)
	page.want(200, "Held", "the API of feed (vera)", "See run #1").without("The application")
}
