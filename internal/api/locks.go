package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/lock"
)

func (a *API) lockRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/locks",
		Access:  route.APIToken.With(auth.Read),
		Handle:  a.listLocks,
		OpenAPI: listUsage[lock.Row]("listLocks", "List held locks."),
	}}
}

func (a *API) listLocks(c echo.Context) error {
	rows, err := a.Runner.Locks.List(c.Request().Context())
	if err != nil {
		return err
	}
	return answerByName(c, rows, func(row lock.Row) string { return row.Name })
}
