package web

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/static"
)

// route is one line of the table. A GET route also answers HEAD.
type route struct {
	method, path string
	access       access
	handle       echo.HandlerFunc
}

func (s *server) routes() []route {
	const get, post, del = http.MethodGet, http.MethodPost, http.MethodDelete
	return []route{
		{get, "/healthz", anyone, s.health},
		{get, "/static/*", anyone, echo.WrapHandler(static.Handler())},
		{get, "/login", anyone, s.loginPage},
		{post, "/login", anyone, s.signIn},
		{post, "/logout", viewer, s.signOut},

		{get, "/", viewer, s.overviewPage},
		{get, "/tasks", viewer, s.tasksPage},
		{get, "/tasks/:name", viewer, s.taskPage},
		{post, "/tasks/:name/run", operator, s.runNow},
		{post, "/tasks/:name/pause", operator, s.pauseTask},
		{post, "/tasks/:name/resume", operator, s.resumeTask},
		{post, "/tasks/:name/reset-guard", operator, s.resetGuard},
		{post, "/backfills/:id/resume", operator, s.resumeBackfill},
		{post, "/backfills/:id/discard", operator, s.discardBackfill},
		{get, "/runs", viewer, s.runsPage},
		{get, "/runs/:id", viewer, s.runPage},
		{post, "/runs/:id/cancel", operator, s.cancelRun},
		{get, "/jobs", viewer, s.jobsPage},
		{get, "/jobs/:id", viewer, s.jobPage},
		{post, "/jobs/retry", operator, s.retryJobs},
		{post, "/jobs/cancel", operator, s.cancelJobs},
		{post, "/job-types/:name/pause", operator, s.pauseJobType},
		{post, "/job-types/:name/resume", operator, s.resumeJobType},
		{get, "/schedules", viewer, s.schedulesPage},
		{post, "/schedules/:kind/:name/enable", operator, s.enableSchedule},
		{post, "/schedules/:kind/:name/disable", operator, s.disableSchedule},
		{post, "/schedules/:kind/:name/run", operator, s.runSchedule},
		{get, "/locks", viewer, s.locksPage},
		{post, "/locks/release", operator, s.releaseLock},
		{get, "/parked", viewer, s.parkedPage},
		{get, "/parked/:id", viewer, s.parkedItemPage},
		{post, "/parked/retry", operator, s.retryParked},
		{post, "/parked/clear", operator, s.clearParked},
		{post, "/parked/dismiss", operator, s.dismissParked},
		{get, "/notifications", viewer, s.notificationsPage},
		{post, "/notifications/test", operator, s.testAlert},
		{post, "/notifications/read", viewer, s.markAllRead},
		{post, "/notifications/:id/read", viewer, s.markRead},
		{get, "/nodes", viewer, s.nodesPage},
		{get, "/audit", operator, s.auditPage}, // entries can quote params, and searches of payloads
		{get, "/account", viewer, s.accountPage},
		{post, "/account", viewer, s.changePassword},
		{get, "/users", admin, s.usersPage},
		{post, "/users", admin, s.addUser},
		{get, "/users/:id", admin, s.userPage},
		{post, "/users/:id/role", admin, s.setRole},
		{post, "/users/:id/password", admin, s.setPassword},
		{post, "/users/:id/remove", admin, s.removeUser},

		{get, "/cron/belfry/tick", cronToken, s.tick},
		{post, "/cron/belfry/tick", cronToken, s.tick},
		{get, "/cron/*", cronToken, s.trigger},
		{post, "/cron/*", cronToken, s.trigger},

		{get, "/api/v1/tasks", apiToken, s.apiTasks},
		{post, "/api/v1/tasks/:name/run", apiToken, s.apiRunTask},
		{get, "/api/v1/runs", apiToken, s.apiRuns},
		{get, "/api/v1/runs/:id", apiToken, s.apiRun},
		{post, "/api/v1/runs/:id/cancel", apiToken, s.apiCancelRun},
		{post, "/api/v1/jobs", apiToken, s.apiEnqueue},
		{get, "/api/v1/jobs", apiToken, s.apiJobs},
		{get, "/api/v1/jobs/:id", apiToken, s.apiJob},
		{post, "/api/v1/jobs/:id/retry", apiToken, s.apiRetryJob},
		{post, "/api/v1/jobs/:id/cancel", apiToken, s.apiCancelJob},
		{get, "/api/v1/job-types", apiToken, s.apiJobTypes},
		{post, "/api/v1/job-types/:name/pause", apiToken, apiSwitch(s.pauseType, true)},
		{post, "/api/v1/job-types/:name/resume", apiToken, apiSwitch(s.pauseType, false)},
		{get, "/api/v1/schedules", apiToken, s.apiSchedules},
		{post, "/api/v1/schedules/:kind/:name/enable", apiToken, apiSwitch(s.switchSchedule, true)},
		{post, "/api/v1/schedules/:kind/:name/disable", apiToken, apiSwitch(s.switchSchedule, false)},
		{get, "/api/v1/locks", apiToken, s.apiLocks},
		{get, "/api/v1/parked", apiToken, s.apiParked},
		{post, "/api/v1/parked/:id/retry", apiToken, s.apiRetryParked},
		{post, "/api/v1/parked/:id/dismiss", apiToken, s.apiDismissParked},
		{del, "/api/v1/parked/:id", apiToken, s.apiClearParked},
		{get, "/api/v1/queues/:queue/parked", apiToken, s.apiQueueParked},
		{post, "/api/v1/queues/:queue/results", apiToken, s.apiQueueResults},
		{get, "/api/v1/notifications", apiToken, s.apiNotifications},
		{get, "/api/v1/openapi.json", apiToken, s.apiDocument},
		{get, "/metrics", apiToken, s.metrics},
	}
}

// readTimeout turns a database that has stopped answering into a 503. Changes
// and triggers take as long as their work does.
const readTimeout = 15 * time.Second

func (s *server) mount(rt route) {
	handle := func(c echo.Context) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		if rt.method == http.MethodGet && rt.access != cronToken {
			ctx, cancel := context.WithTimeout(c.Request().Context(), readTimeout)
			defer cancel()
			c.SetRequest(c.Request().WithContext(ctx))
		}
		if err := s.admit(c, rt.access); err != nil {
			return err
		}
		if err := readForm(c, rt.access); err != nil {
			return err
		}
		return rt.handle(c)
	}
	s.roots[root(rt.path)] = true
	s.echo.Add(rt.method, rt.path, handle)
	if rt.method == http.MethodGet {
		s.echo.Add(http.MethodHead, rt.path, handle)
	}
}
