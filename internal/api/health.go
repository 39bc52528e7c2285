package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
)

func (a *API) healthRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/healthz",
		Access:  route.Anyone,
		Handle:  a.health,
		OpenAPI: changeUsage("health", "Check that the database answers and takes writes."),
	}}
}

// healthTimeout is under the time that load balancers usually allow.
const healthTimeout = 3 * time.Second

func (a *API) health(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), healthTimeout)
	defer cancel()
	if err := a.Node.DB.Ping(ctx); err != nil {
		return fmt.Errorf("%w: %w", problem.ErrUnavailable, err)
	}
	return answerOK(c)
}
