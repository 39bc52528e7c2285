package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/task"
)

func (a *API) chainRoutes() []route.Route {
	return []route.Route{{
		Method: http.MethodGet,
		Path:   "/api/v1/tasks/:name/chain",
		Access: route.APIToken.With(auth.Read),
		Scope:  byTask,
		Handle: a.getChain,
		OpenAPI: openapi.Usage{
			ID:      "getChain",
			Summary: "Read how each task of a chain stands for a `date`, by default the latest that one of them has run.",
			Query:   []openapi.Parameter{textFilter("date")},
			Answer:  schemaFor[task.Chain](),
		},
	}}
}

func (a *API) getChain(c echo.Context) error {
	found, err := a.Runner.Tasks.ChainOnly(c.Request().Context(), string(only(c)), c.Param("name"), form.Text(c, "date"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, found)
}

var chainDueMetric = metric("task_chain_due_dates", "Dates that its chain has made due, and that have not started.", "task")

func (a *API) scrapeChains(ctx context.Context, m *scrape) error {
	tasks, err := a.Runner.Tasks.Known(ctx)
	if err != nil {
		return err
	}
	due, err := chain.ListDue(ctx, a.Node.DB.Queries, a.Node.DB.Now())
	for _, t := range tasks {
		if len(t.After) > 0 {
			m.gauge(chainDueMetric, float64(len(due[t.Name])), t.Name)
		}
	}
	return err
}
