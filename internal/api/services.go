package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/service"
)

func (a *API) serviceRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/services",
		Access:  route.APIToken.With(auth.Read),
		Scope:   route.ByHandler,
		Handle:  a.listServices,
		OpenAPI: listUsage[service.Status]("listServices", "List services with their state, their limits and what waits."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/services/:name/pause",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byService,
		Handle:  a.setServicePaused(true),
		OpenAPI: changeUsage("pauseService", "Hold all calls to a service back."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/services/:name/resume",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byService,
		Handle:  a.setServicePaused(false),
		OpenAPI: changeUsage("resumeService", "Let calls to a service go."),
	}}
}

func (a *API) listServices(c echo.Context) error {
	statuses, err := a.serviceStatuses(c.Request().Context(), only(c))
	if err != nil {
		return err
	}
	return answerByName(c, statuses, func(s service.Status) string { return s.Name })
}

// serviceStatuses returns a scope's services, each with the scope's job types and their pending jobs.
func (a *API) serviceStatuses(ctx context.Context, scope naming.Scope) ([]service.Status, error) {
	statuses, err := a.Runner.Services.Statuses(ctx)
	if err != nil || !scope.IsLimited() {
		return statuses, err
	}
	types, err := a.Runner.Jobs.Stats(ctx)
	statuses = naming.Within(scope, statuses, func(s service.Status) string { return s.Name })
	for i := range statuses {
		s := &statuses[i]
		s.JobTypes = scope.Names(s.JobTypes)
		s.PendingJobs = 0
		for _, t := range types {
			if slices.Contains(s.JobTypes, t.Type) {
				s.PendingJobs += t.Pending
			}
		}
	}
	return statuses, err
}

func (a *API) setServicePaused(paused bool) echo.HandlerFunc {
	return func(c echo.Context) error {
		if _, err := a.Changes.SetServicePaused(c.Request().Context(), route.Caller(c), c.Param("name"), paused); err != nil {
			return err
		}
		return answerOK(c)
	}
}

var (
	serviceStateMetric  = metric("service_state", "1 for the state that a service is in.", "service", "state")
	serviceCallsMetric  = metric("service_calls", "Calls to a service that are in flight.", "service")
	serviceStartsMetric = metric("service_calls_total", "Calls to a service that have started.", "service")
	serviceJobsMetric   = metric("service_pending_jobs", "Pending jobs of the types that name a service.", "service")
)

func (a *API) scrapeServices(ctx context.Context, m *scrape) error {
	statuses, err := a.serviceStatuses(ctx, m.only)
	for _, s := range statuses {
		for _, state := range []service.State{service.Up, service.Down, service.Paused} {
			m.gauge(serviceStateMetric, oneIf(s.State == state), s.Name, string(state))
		}
		m.gauge(serviceCallsMetric, float64(s.Calls), s.Name)
		m.counter(serviceStartsMetric, float64(s.Starts), s.Name)
		m.gauge(serviceJobsMetric, float64(s.PendingJobs), s.Name)
	}
	return err
}
