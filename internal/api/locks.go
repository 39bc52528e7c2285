package api

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/task"
)

type lockList struct {
	list[lock.Row]
	AppLocks []task.AppLockState `json:"app_locks"`
}

func (a *API) lockRoutes() []route.Route {
	usage := listUsage[lock.Row]("listLocks", "List held locks, and every app_lock.")
	usage.Answer = schemaFor[lockList]()
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/locks",
		Access:  route.APIToken.With(auth.Read),
		Scope:   route.ByHandler,
		Handle:  a.listLocks,
		OpenAPI: usage,
	}}
}

func (a *API) listLocks(c echo.Context) error {
	rows, err := a.Runner.Locks.List(c.Request().Context())
	if err != nil {
		return err
	}
	rows = naming.Within(only(c), rows, func(row lock.Row) string { return cmp.Or(row.Task, row.Name) })
	page, err := pageByName(c, rows, func(row lock.Row) string { return row.Name })
	if err != nil {
		return err
	}
	appLocks := a.Runner.Tasks.AppLocks(c.Request().Context())
	for i, appLock := range appLocks {
		appLocks[i].Tasks = only(c).Names(appLock.Tasks)
	}
	appLocks = slices.DeleteFunc(appLocks, func(appLock task.AppLockState) bool { return len(appLock.Tasks) == 0 })
	return c.JSON(http.StatusOK, lockList{list: page, AppLocks: appLocks})
}
