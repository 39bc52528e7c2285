package web

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/signon"
	"github.com/belfry-cron/belfry/internal/worktime"
	"github.com/belfry-cron/belfry/static"
)

// What a page asks of the user who is signed in.
var (
	mayRead        = route.Session.With(auth.Read)
	mayReadData    = route.Session.With(auth.ReadData)
	mayRun         = route.Session.With(auth.Run)
	mayEnqueue     = route.Session.With(auth.Enqueue)
	mayOperate     = route.Session.With(auth.Operate)
	mayManageUsers = route.Session.With(auth.ManageUsers)
)

func get(path string, access route.Access, handle echo.HandlerFunc) route.Route {
	return route.Route{Method: http.MethodGet, Path: path, Access: access, Handle: handle}
}

func post(path string, access route.Access, handle echo.HandlerFunc) route.Route {
	return route.Route{Method: http.MethodPost, Path: path, Access: access, Handle: handle}
}

// pageRoutes are the dashboard's routes. Those for programs are in internal/api.
func (s *server) pageRoutes() []route.Route {
	return []route.Route{
		get("/static/*", route.Anyone, echo.WrapHandler(static.Handler())),
		get("/login", route.Anyone, s.loginPage),
		post("/login", route.Anyone, s.signIn),
		get("/login/oidc", route.Anyone, s.beginSignOn),
		get(signon.CallbackPath, route.Anyone, s.finishSignOn),
		post("/logout", mayRead, s.signOut),

		get("/", mayRead, s.overviewPage),
		get("/search", mayRead, s.searchPage),
		get("/tasks", mayRead, s.tasksPage),
		get("/tasks/:name", mayRead, s.taskPage),
		post("/tasks/:name/run", mayRun, s.runNow),
		post("/tasks/:name/pause", mayOperate, s.pauseTask),
		post("/tasks/:name/resume", mayOperate, s.resumeTask),
		post("/tasks/:name/reset-guard", mayOperate, s.resetGuard),
		get("/tasks/:name/forget", mayOperate, s.forgetQuestion),
		post("/tasks/:name/forget", mayOperate, s.forgetTask),
		post("/requests/:id/cancel", mayOperate, s.cancelRequest),
		post("/backfills/:id/resume", mayRun, s.resumeBackfill),
		post("/backfills/:id/stop", mayOperate, s.stopBackfill),
		get("/backfills/:id/discard", mayOperate, s.discardQuestion),
		post("/backfills/:id/discard", mayOperate, s.discardBackfill),
		get("/runs", mayRead, s.runsPage),
		get("/runs/:id", mayRead, s.runPage),
		post("/runs/:id/cancel", mayOperate, s.cancelRun),
		get("/timeline", mayRead, s.timelinePage),
		get("/jobs", mayRead, s.jobsPage),
		get("/jobs/:id", mayRead, s.jobPage),
		get("/jobs/retry", mayOperate, s.questionPage(bulk.RetryJobs)),
		post("/jobs/retry", mayOperate, s.retryJobs),
		get("/jobs/cancel", mayOperate, s.questionPage(bulk.CancelJobs)),
		post("/jobs/cancel", mayOperate, s.cancelJobs),
		post("/job-types/:name/pause", mayOperate, s.pauseJobType),
		post("/job-types/:name/resume", mayOperate, s.resumeJobType),
		get("/schedules", mayRead, s.schedulesPage),
		post("/schedules/:kind/:name/enable", mayOperate, s.enableSchedule),
		post("/schedules/:kind/:name/disable", mayOperate, s.disableSchedule),
		post("/schedules/:kind/:name/run", mayEnqueue, s.runSchedule),
		get("/services", mayRead, s.servicesPage),
		post("/services/:name/pause", mayOperate, s.pauseService),
		post("/services/:name/resume", mayOperate, s.resumeService),
		get("/locks", mayRead, s.locksPage),
		post("/locks/release", mayOperate, s.releaseLock),
		get("/parked", mayRead, s.parkedPage),
		get("/parked/:id", mayRead, s.parkedItemPage),
		post("/parked/retry", mayOperate, s.retryParked),
		get("/parked/clear", mayOperate, s.questionPage(bulk.ClearItems)),
		post("/parked/clear", mayOperate, s.clearParked),
		get("/parked/dismiss", mayOperate, s.questionPage(bulk.DismissItems)),
		post("/parked/dismiss", mayOperate, s.dismissParked),
		post("/retries/:id/cancel", mayOperate, s.cancelRetry),
		get("/notifications", mayRead, s.notificationsPage),
		post("/notifications/test", mayOperate, s.testAlert),
		post("/notifications/read", mayRead, s.markAllRead),
		post("/notifications/:id/read", mayRead, s.markRead),
		get("/nodes", mayRead, s.nodesPage),
		post("/hold", mayOperate, s.beginHold),
		post("/hold/release", mayOperate, s.releaseHold),
		get("/audit", mayReadData, s.auditPage), // entries can quote params, and searches of payloads
		get("/audit/:id", mayReadData, s.auditEntryPage),
		get("/account", mayRead, s.accountPage),
		post("/account", mayRead, s.changePassword),
		get("/users", mayManageUsers, s.usersPage),
		post("/users", mayManageUsers, s.addUser),
		get("/users/:id", mayManageUsers, s.userPage),
		post("/users/:id/role", mayManageUsers, s.setRole),
		post("/users/:id/password", mayManageUsers, s.setPassword),
		post("/users/:id/remove", mayManageUsers, s.removeUser),
		get("/tokens", mayManageUsers, s.tokensPage),
		post("/tokens", mayManageUsers, s.addToken),
		get("/tokens/:name/remove", mayManageUsers, s.removeTokenQuestion),
		post("/tokens/:name/remove", mayManageUsers, s.removeToken),
	}
}

// readTimeout turns a database that has stopped answering into a 503. Changes
// and triggers take as long as their work does.
const readTimeout = 15 * time.Second

// mount serves a route, behind the access check.
func (s *server) mount(row route.Route) {
	onlyReads := row.Method == http.MethodGet && row.Access.Credential != route.CronToken
	parse := form.Parse
	if row.Access.Credential == route.APIToken {
		parse = form.ParseQuery
	}
	handle := func(c echo.Context) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		if onlyReads {
			ctx, cancel := worktime.WithTimeout(c.Request().Context(), readTimeout)
			defer cancel()
			c.SetRequest(c.Request().WithContext(ctx))
		}
		s.strangersBodies.Charge(c)
		defer form.Release(c)
		if err := s.checker.Admit(c, row.Access); err != nil {
			return err
		}
		if row.Access != route.Anyone {
			s.bodies.Charge(c)
		}
		if err := parse(c); err != nil {
			return err
		}
		return row.Serve(c)
	}
	s.roots[root(row.Path)] = true
	s.echo.Add(row.Method, row.Path, handle)
	if row.Method == http.MethodGet {
		s.echo.Add(http.MethodHead, row.Path, handle)
	}
}
