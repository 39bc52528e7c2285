package web

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAViewerSeesNoParamOnAnyPage(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	slow, open := gated()
	defer open()
	fail := action.Func(func(context.Context, action.Input) error { return errors.New("down") })
	params := map[string]task.Param{"email": {Default: "private-default@example.com"}}
	expire := parkOrders(s).runner.Tasks.All()[0]
	expire.Name = "parks"
	expire.Params = params
	s.define(expire,
		task.Task{Name: "slow", Action: slow, Params: params},
		task.Task{Name: "calls", Action: action.HTTP{URL: hangsUp.URL + "/{email}?to={email}"}, Params: params},
		task.Task{Name: "dated", Action: fail, Params: params, Dates: task.Yesterday, OncePerDate: task.OnceSuccess})
	api := s.withToken(apiSecret)
	const given = "/run?email=private-given@example.com"
	api.post("/api/v1/tasks/parks"+given).want(200, `"failed":5`)
	api.post("/api/v1/tasks/slow" + given + "&wait=0").want(202)
	api.post("/api/v1/tasks/slow"+given).want(200, "already_running")
	api.post("/api/v1/tasks/calls" + given).want(500)
	api.post("/api/v1/tasks/dated" + given + "&date=2026-02-01&through=2026-02-03").want(500)
	viewer := s.signedIn(auth.Viewer)

	var paths []string
	for _, row := range s.pageRoutes() {
		if row.Method != http.MethodGet || row.Access != route.Session.With(auth.Read) {
			continue
		}
		for _, name := range []string{"parks", "slow", "calls", "dated"} {
			for _, id := range []string{"2", "3", "4", "5", "6"} {
				paths = append(paths, strings.NewReplacer(":name", name, ":id", id).Replace(row.Path))
			}
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		page := viewer.get(path).without("private-")
		if strings.HasPrefix(path, "/runs/") || strings.HasPrefix(path, "/tasks/") || strings.HasPrefix(path, "/parked/") {
			page.want(200)
		}
	}
	viewer.get("/runs/2").want(200, "email", "Values are for operators")

	ops := s.signedIn(auth.Operator)
	ops.get("/runs/2").want(200, "email=private-given@example.com")
	ops.get("/tasks/slow").want(200, "private-default@example.com")
}
