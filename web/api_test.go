package web

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

// The API's JSON, as a client declares it.
type (
	list[T any] struct {
		Items []T     `json:"items"`
		Next  *string `json:"next"`
	}
	answer struct {
		RunID int64 `json:"run_id"`
	}
	taskJSON struct {
		Name    string    `json:"name"`
		LastRun *task.Run `json:"last_run"`
	}
)

// walk reads a whole list, two at a time.
func walk[T any](api *client, path string) (all []T) {
	api.site.t.Helper()
	for after := ""; ; {
		page := decode[list[T]](api.get(path + "limit=2&after=" + url.QueryEscape(after)).want(200))
		if len(page.Items) == 0 || len(page.Items) > 2 {
			api.site.t.Fatalf("%s after %q: a page of %d", path, after, len(page.Items))
		}
		all = append(all, page.Items...)
		if page.Next == nil {
			return all
		}
		after = *page.Next
	}
}

func TestAPIListsArePaged(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		api := s.withToken(apiSecret)
		for _, path := range []string{"tasks", "runs", "locks", "parked", "notifications"} {
			empty := `{"items":[],"next":null}`
			if path == "locks" {
				empty = `{"items":[],"next":null,"app_locks":[]}`
			}
			api.get("/api/v1/"+path+"?limit=1000").want(200, empty)
			api.get("/api/v1/"+path+"?limit=1001").want(400, `"code":"invalid_param"`, "1000")
		}
		api.get("/api/v1/nothing").want(404, `"code":"not_found"`)

		for _, name := range []string{"d", "b", "a", "c"} {
			s.define(task.Task{Name: name, Action: succeed})
			api.post("/api/v1/tasks/" + name + "/run").want(200)
		}
		var tasks, runs []string
		for _, item := range walk[taskJSON](api, "/api/v1/tasks?") {
			tasks = append(tasks, item.Name+" "+string(item.LastRun.Status))
		}
		for _, run := range walk[task.Run](api, "/api/v1/runs?status=ok&") {
			runs = append(runs, run.Task)
		}
		want := [][]string{{"a ok", "b ok", "c ok", "d ok"}, {"c", "a", "b", "d"}}
		if diff := cmp.Diff(want, [][]string{tasks, runs}); diff != "" {
			t.Errorf("tasks and runs (-want +got):\n%s", diff)
		}
		if runs := walk[task.Run](api, "/api/v1/runs?task=B&"); len(runs) != 1 {
			t.Errorf("runs of b: %+v", runs)
		}
	})
}

func TestAPIRunsATask(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{
			Name:   "shop.clean",
			Params: map[string]task.Param{"days": {Default: "30"}},
			Action: action.Command{Script: `echo "$BELFRY_PARAM_DAYS days before $BELFRY_DATE"`},
		})
		api := s.withToken(apiSecret)
		run := func(query, body string) reply {
			return api.do(http.MethodPost, "/api/v1/tasks/shop.clean/run"+query, body)
		}
		detail := func(r reply) reply { return api.get(fmt.Sprint("/api/v1/runs/", decode[answer](r.want(200)).RunID)) }

		detail(run("", `{"date": "2020-01-31", "params": {"days": 9007199254740993}, "force": true}`)).
			want(200, `"trigger":"api"`, `"output":"9007199254740993 days before 2020-01-31\n"`)
		s.wantAudit("api", "task.run", "shop.clean", "force")
		detail(run("?days=7&date=2020-02-01", "")).want(200, "7 days before 2020-02-01")

		run("", `{"params": {"weeks": "1"}}`).want(400, `"code":"invalid_param"`, "weeks")
		for _, body := range []string{`{"dat": "2020-01-31"}`, `{"params": {"days": null}}`, `days=7`, `{} {}`, `{"date":`} {
			run("", body).want(400, `"code":"invalid_json"`)
		}
		api.post("/api/v1/tasks/nothing/run").want(404, `"code":"unknown_task"`)
		api.get("/api/v1/runs/999").want(404, `"code":"not_found"`)
		if runs := s.runs(); len(runs) != 2 {
			t.Errorf("%d runs, want 2", len(runs))
		}
	})
}

func TestAParamNamedForceForcesNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{
			Name:        "pay",
			Action:      succeed,
			OncePerDate: task.OnceAny,
			Params:      map[string]task.Param{"force": {}, "through": {}},
		})
		api := s.withToken(apiSecret)

		api.post("/api/v1/tasks/pay/run?force=yes&through=post").want(200, `"status":"ok"`)
		api.post("/api/v1/tasks/pay/run?force=1").want(200, "already_ran")
		api.do(http.MethodPost, "/api/v1/tasks/pay/run", `{"force":true}`).want(200, `"status":"ok"`)
		api.do(http.MethodPost, "/api/v1/tasks/pay/run", `{"params":[]}`).want(400, "params cannot be a JSON array")
	})
}

func TestAPICancelsARun(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, _ := gated()
		s.define(task.Task{Name: "slow", Action: slow})
		api := s.withToken(apiSecret)
		id := decode[answer](api.do(http.MethodPost, "/api/v1/tasks/slow/run", `{"wait": false}`).want(202)).RunID
		api.get("/api/v1/locks").want(200, `"name":"cron.slow"`, `"live":true`)

		api.post(fmt.Sprintf("/api/v1/runs/%d/cancel", id)).want(200)

		s.awaitStatus(task.Cancelled)
		s.wantAudit("api", "run.cancel")
		api.post(fmt.Sprintf("/api/v1/runs/%d/cancel", id)).want(409, `"code":"not_running"`)
		api.post("/api/v1/runs/999/cancel").want(404)
	})
}

func TestAPIActsOnParkedItems(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		shop := parkOrders(s)
		api := s.withToken(apiSecret)
		items := walk[failure.Item](api, "/api/v1/parked?queue=expire&")
		if len(items) != 5 || items[0].ItemID != markup || items[0].NextAttemptAt == nil {
			t.Fatalf("parked: %+v", items)
		}
		api.get("/api/v1/parked?queue=other").want(200, `"items":[]`)
		rung := walk[bell.Notification](api, "/api/v1/notifications?")
		if len(rung) != 1 || rung[0].Kind != bell.ItemFailed || rung[0].URL != "/parked?notification=1" {
			t.Fatalf("notifications: %+v", rung)
		}

		api.post("/api/v1/parked/" + shop.id("1") + "/dismiss").want(200)
		shop.wantParked(failure.Filter{State: failure.Dismissed}, 1)
		cleared := "/api/v1/parked/" + shop.id("2")
		api.do(http.MethodDelete, cleared, "").want(200)
		s.wantAudit("api", "parked.clear")
		api.do(http.MethodDelete, cleared, "").want(404, `"code":"not_found"`)

		shop.exec(`UPDATE orders SET fault = ''`)
		api.post("/api/v1/parked/"+shop.id(markup)+"/retry").want(200, `"status":"ok"`, `"run_id":`)
		shop.wantParked(failure.Filter{}, 3)
		api.get("/api/v1/notifications").want(200, `"url":"/parked?notification=1"`)
		_, err := s.runner.Failures.Clear(t.Context(), failure.Filter{})
		must(t, err)
		api.get("/api/v1/notifications").want(200, `"url":""`)
	})
}
