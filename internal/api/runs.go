package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func (a *API) runRoutes() []route.Route {
	return []route.Route{{
		Method: http.MethodGet,
		Path:   "/api/v1/runs",
		Access: route.APIToken.With(auth.ReadData),
		Scope:  route.ByHandler,
		Handle: a.listRuns,
		OpenAPI: listUsage[task.Run]("listRuns", "List runs, newest first.",
			textFilter("task"), openapi.Query("status", schemaFor[task.Status](), ""),
			openapi.Query("trigger", new(openapi.Enum(views.Triggers...)), ""),
			openapi.Query("date", &openapi.Text, "The business date, YYYY-MM-DD."),
			openapi.Query("since", &openapi.Text, "Started at or after this time or day, or within this age, such as 12h."),
			openapi.Query("until", &openapi.Text, "Started before this time, or by the end of this day.")),
	}, {
		Method:  http.MethodGet,
		Path:    "/api/v1/runs/:id",
		Access:  route.APIToken.With(auth.ReadData),
		Scope:   byRecord(a.Lists.Run),
		Handle:  a.getRun,
		OpenAPI: openapi.Usage{ID: "getRun", Summary: "Read a run with its output.", Answer: schemaFor[runDetail]()},
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/runs/:id/cancel",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byRecord(a.Lists.Run),
		Handle:  a.cancelRun,
		OpenAPI: changeUsage("cancelRun", "Ask a run to stop."),
	}}
}

// runsAtOnce bounds the results that a list holds at a time.
const runsAtOnce = 100

func (a *API) listRuns(c echo.Context) error {
	size, err := pageSize(c)
	if err != nil {
		return err
	}
	filter, err := a.Lists.RunFilter(c)
	if err != nil {
		return err
	}
	return streamList(c, func(add func(task.Run) error) (string, error) {
		for left := size; left > 0; left -= runsAtOnce {
			page, err := a.Lists.Runs(c, filter, min(left, runsAtOnce))
			if err != nil {
				return "", err
			}
			for _, run := range page.Items {
				if err := add(run); err != nil {
					return "", err
				}
			}
			filter.After = page.Next
			if page.Next == 0 {
				break
			}
		}
		return idCursor(filter.After), nil
	})
}

type runDetail struct {
	task.Run
	Output string `json:"output"`
}

func (a *API) getRun(c echo.Context) error {
	run, err := a.Lists.Run(c)
	if err != nil {
		return err
	}
	output, err := a.Runner.Runs.Output(c.Request().Context(), run.ID)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, runDetail{Run: run, Output: output})
}

func (a *API) cancelRun(c echo.Context) error {
	id, err := form.PathID(c)
	if err != nil {
		return err
	}
	if err := a.Changes.CancelRun(c.Request().Context(), route.Caller(c), id); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, answer{Status: "ok", RunID: id})
}
