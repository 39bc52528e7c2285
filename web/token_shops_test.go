package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/token"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

var shopAToken = token.Request{Name: "a", Can: canAll, Only: "shop_a.*"}

var declined = action.Func(func(context.Context, action.Input) error { return errors.New("card declined") })

// shopNames are the names that fillShop gives.
func shopNames(shop string) (names []string) {
	for _, name := range []string{"stock", "feed", "broken", "slow", "sync", "mail", "orders", "erp"} {
		names = append(names, shop+"."+name)
	}
	return names
}

// fillShop leaves a record of every kind. Shops have the same keys, item ids and errors, and each leans on shop_a.
func (s *site) fillShop(shop string) {
	t := s.t
	t.Helper()
	slow, _ := gated()
	must(t, s.runner.Services.Define(t.Context(), service.Service{Name: shop + ".erp"}))
	s.define(
		task.Task{Name: shop + ".stock", Action: succeed},
		task.Task{Name: shop + ".feed", Action: succeed, After: []string{"shop_a.stock"}},
		task.Task{Name: shop + ".broken", Action: declined},
		task.Task{Name: shop + ".slow", Action: slow},
	)
	s.schedule(schedule.Task, shop+".stock", "every 10m")
	must(t, s.runner.Jobs.Define(t.Context(),
		job.Type{Name: shop + ".sync", Action: declined, MaxAttempts: 1},
		job.Type{Name: shop + ".mail", Action: succeed},
		job.Type{Name: shop + ".pay", Action: succeed, Service: "shop_a.erp"},
	))
	api := s.withToken(apiSecret)
	for _, name := range []string{"stock", "broken", "feed", "stock"} {
		api.post("/api/v1/tasks/" + shop + "." + name + "/run")
	}
	api.post("/api/v1/tasks/" + shop + ".slow/run?wait=0").want(202)
	s.work(
		job.Request{Type: shop + ".sync", UniqueKey: "1042"},
		job.Request{Type: shop + ".mail"},
		job.Request{Type: shop + ".mail", UniqueKey: "1042", Delay: time.Hour},
		job.Request{Type: shop + ".pay", OrderKey: "1042", Delay: time.Hour},
		job.Request{Type: shop + ".mail", OrderKey: "1042"},
	)
	api.do(http.MethodPost, "/api/v1/queues/"+shop+".orders/results", `{"failing_after":1,"failed":[
		{"item_id":1042,"error":"card declined"}, {"item_id":7,"error":"card declined","permanent":true}]}`).want(200)
	s.reportPool(shop+".app", shop+".mail")
	// A host's name can match a pattern too.
	s.notify(event.NodeLost{Name: "shop_a.example.com:7 (" + shop + ")"})
	must(t, s.runner.Publish(t.Context()))
}

func (s *site) reportPool(name, busyWith string) {
	s.t.Helper()
	now := s.node.DB.Now()
	other, err := s.node.DB.InsertNode(s.t.Context(), db.InsertNodeParams{
		Name: "web2:7", Role: "serve", StartedAt: now, SeenAt: now, ExpiresAt: now.Add(time.Hour),
	})
	must(s.t, err)
	must(s.t, s.node.DB.SavePoolReport(s.t.Context(), db.SavePoolReportParams{
		Pool: name, NodeID: other, NodeName: "web2:7", Size: 4, SeenAt: now,
		Workers: fmt.Sprintf(`[{"pid":4711,"state":"busy","call":{"task":%q,"job_id":9}}]`, busyWith),
	}))
}

func TestWhatAShopWaitsForStaysUnnamedIfItIsAnothers(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, _ := gated()
		s.define(
			task.Task{Name: "shop_b.slow", Action: slow, Lock: "shop_a.shared"},
			task.Task{Name: "shop_a.locked", Action: succeed, Lock: "shop_a.shared"},
			task.Task{Name: "shop_a.feed", Action: succeed, After: []string{"shop_b.slow"}},
		)
		s.schedule(schedule.Task, "shop_a.feed", "5 12 * * *")
		must(t, s.runner.Jobs.Define(t.Context(),
			job.Type{Name: "shop_a.mail", Action: succeed}, job.Type{Name: "shop_b.mail", Action: succeed}))
		ids := s.enqueue(job.Request{Type: "shop_b.mail", OrderKey: "7"}, job.Request{Type: "shop_a.mail", OrderKey: "7"})
		s.reportPool("shop_a.app", "shop_b.mail")
		s.advance(15 * time.Minute)
		_, err := s.runner.Schedules.Tick(t.Context())
		must(t, err)
		api := s.withToken(apiSecret)
		shopA := s.withNamedToken(shopAToken)
		api.post("/api/v1/tasks/shop_b.slow/run?wait=0").want(202)
		locked := decode[answer](shopA.get("/cron/shop_a/locked").want(200, "already_running").without("shop_b")).RunID
		shopA.get("/cron/shop_a/feed").want(200, "waiting_for").without("shop_b")

		for _, tc := range []struct{ path, own, others string }{
			{"runs?task=shop_a.locked", "already_running", "shop_b"},
			{"runs?task=shop_a.feed", "waiting_for", "shop_b"},
			{fmt.Sprint("runs/", locked), "already_running", "shop_b"},
			{"tasks?limit=2", "already_running", "shop_b"},
			{"tasks/shop_a.feed/chain", `"steps":[]`, "shop_b"},
			{"schedules", `"overdue_since":"20`, "shop_b"},
			{"notifications", "shop_a.feed did not run", "shop_b"},
			{"locks", `"items":[]`, "shop_b"},
			{"pools", `"state":"busy"`, "shop_b"},
			{"jobs?type=shop_a.mail", `"order_key":"7"`, "waits_for"},
			{"jobs?type=shop_a.mail&q=7", `"order_key":"7"`, "waits_for"},
			{fmt.Sprint("jobs/", ids[1]), `"order_key":"7"`, "waits_for"},
		} {
			api.get("/api/v1/"+tc.path).want(200, tc.others)
			shopA.get("/api/v1/"+tc.path).want(200, tc.own).without(tc.others)
		}
	})
}

func TestASharedAppLockNamesOnlyTheShopsOwnTasks(t *testing.T) {
	shop, err := source.Open("shop", dbtest.MySQL(t))
	must(t, err)
	t.Cleanup(func() { must(t, shop.Close()) })
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.define(
		task.Task{Name: "shop_a.feed", Action: succeed, AppLock: &lock.AppLock{Source: shop, Name: "feeds"}},
		task.Task{Name: "shop_b.feed", Action: succeed, AppLock: &lock.AppLock{Source: shop, Name: "feeds"}},
		task.Task{Name: "shop_b.import", Action: succeed, AppLock: &lock.AppLock{Source: shop, Name: "imports"}},
	)

	s.withToken(apiSecret).get("/api/v1/locks").want(200, "shop_b.feed", "imports")
	s.withNamedToken(shopAToken).get("/api/v1/locks").want(200, `"tasks":["shop_a.feed"]`).without("shop_b", "imports")
}

func TestALimitedTokenEnqueuesOnlyWhatCannotTouchAnotherShop(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		for _, name := range []string{"shop_a.mail", "shop_a.moved", "shop_b.mail"} {
			must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: name, Action: succeed}))
		}
		_, err := dbtest.Pool(t, address).ExecContext(t.Context(),
			"UPDATE belfry_job_types SET renamed_to = 'shop_b.mail' WHERE name = 'shop_a.moved'")
		must(t, err)
		shopA := s.withNamedToken(shopAToken)
		enqueue := func(body string) reply { return shopA.do(http.MethodPost, "/api/v1/jobs", body) }

		enqueue(`{"type":"shop_a.moved"}`).want(400, "unknown_type", "the types are shop_a.mail").without("shop_b")
		enqueue(`[{"type":"shop_a.mail"},{"type":"shop_b.mail"}]`).want(400, "unknown_type")
		enqueue(`{"type":"shop_a.mail","order_key":"7"}`).want(400, "order_key must match shop_a.*", "shop_a.mail:7")
		enqueue(`{"type":"shop_a.mail","order_key":"shop_a.mail:7"}`).want(200, `"id":1`)
		enqueue(`{"type":"Shop_A.mail","order_key":"shop_a.mail:7"}`).want(200, `"id":2`)

		shopA.get("/api/v1/jobs/2").want(200, `"waits_for":1`)
	})
}

func TestALimitedTokenPagesThroughAllOfItsOwn(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		for _, shop := range []string{"shop_a", "other", "shop_c"} {
			s.fillShop(shop)
		}
		api := s.withToken(apiSecret)
		shops := s.withNamedToken(token.Request{Name: "shops", Can: canAll, Only: "shop_*"})
		type record struct {
			ID                            int64
			Task, Type, Queue, Text, Kind string
		}
		for _, list := range []string{
			"runs?", "runs?status=ok&", "runs?trigger=api&", "jobs?", "jobs?status=pending&", "jobs?q=1042&",
			"parked?", "parked?state=waiting&", "parked?q=declined&", "notifications?",
		} {
			var want, got []int64
			for _, r := range walk[record](api, "/api/v1/"+list) {
				if strings.Contains(r.Task+r.Type+r.Queue+r.Text, "shop_") && r.Kind != string(event.KindNodeLost) {
					want = append(want, r.ID)
				}
			}
			for _, r := range walk[record](shops, "/api/v1/"+list) {
				got = append(got, r.ID)
			}
			if fmt.Sprint(got) != fmt.Sprint(want) || len(want) < 2 {
				t.Errorf("%s lists %v, want %v", list, got, want)
			}
		}
	})
}
