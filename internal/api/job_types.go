package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/job"
)

func (a *API) jobTypeRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/job-types",
		Access:  route.APIToken.With(auth.Read),
		Scope:   route.ByHandler,
		Handle:  a.listJobTypes,
		OpenAPI: listUsage[job.Stats]("listJobTypes", "List job types with their counts."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/job-types/:name/pause",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byJobType,
		Handle:  a.setTypePaused(true),
		OpenAPI: changeUsage("pauseJobType", "Hold a type's pending jobs back."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/job-types/:name/resume",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byJobType,
		Handle:  a.setTypePaused(false),
		OpenAPI: changeUsage("resumeJobType", "Let a type's pending jobs go."),
	}}
}

func (a *API) listJobTypes(c echo.Context) error {
	stats, err := a.Runner.Jobs.Stats(c.Request().Context())
	if err != nil {
		return err
	}
	return answerOwn(c, stats, func(t job.Stats) string { return t.Type })
}

func (a *API) setTypePaused(paused bool) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := a.Changes.SetTypePaused(c.Request().Context(), route.Caller(c), c.Param("name"), paused); err != nil {
			return err
		}
		return answerOK(c)
	}
}
