package api

import (
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/timing"
)

func (a *API) durationRoutes() []route.Route {
	return []route.Route{{
		Method: http.MethodGet,
		Path:   "/api/v1/tasks/:name/durations",
		Access: route.APIToken.With(auth.Read),
		Scope:  byTask,
		Handle: a.taskDurations,
		OpenAPI: openapi.Usage{
			ID:      "getTaskDurations",
			Summary: "Read the median and the 95th percentile of a task's successful runs, now and earlier.",
			Answer:  schemaFor[durationsJSON](),
		},
	}, {
		Method: http.MethodGet,
		Path:   "/api/v1/job-types/:name/durations",
		Access: route.APIToken.With(auth.Read),
		Scope:  byJobType,
		Handle: a.jobTypeDurations,
		OpenAPI: openapi.Usage{
			ID:      "getJobTypeDurations",
			Summary: "Read the median and the 95th percentile of a type's completed jobs, now and earlier.",
			Answer:  schemaFor[durationsJSON](),
		},
	}}
}

type durationsJSON struct {
	LastDay  periodJSON `json:"last_day"`
	LastWeek periodJSON `json:"last_week"`
	Earlier  periodJSON `json:"earlier"`
}

type periodJSON struct {
	Count  int        `json:"count"`
	First  *time.Time `json:"first_at"`
	Last   *time.Time `json:"last_at"`
	Median *float64   `json:"median_seconds"`
	P95    *float64   `json:"p95_seconds"`
}

func answerDurations(c echo.Context, periods []timing.Period) error {
	named := map[timing.Name]periodJSON{}
	for _, p := range periods {
		if p.Count > 0 {
			named[p.Name] = periodJSON{
				Count: p.Count, First: &p.First, Last: &p.Last, Median: new(p.Median.Seconds()), P95: new(p.P95.Seconds()),
			}
		}
	}
	return c.JSON(http.StatusOK, durationsJSON{named[timing.LastDay], named[timing.LastWeek], named[timing.Earlier]})
}

func (a *API) taskDurations(c echo.Context) error {
	t, err := a.Lists.Task(c.Request().Context(), c.Param("name"))
	if err != nil {
		return err
	}
	periods, err := a.Runner.Runs.Durations(c.Request().Context(), t.Name)
	if err != nil {
		return err
	}
	return answerDurations(c, periods)
}

func (a *API) jobTypeDurations(c echo.Context) error {
	periods, err := a.Runner.Jobs.Durations(c.Request().Context(), c.Param("name"))
	if errors.Is(err, job.ErrUnknownType) {
		return problem.NotFound(err.Error())
	}
	if err != nil {
		return err
	}
	return answerDurations(c, periods)
}
