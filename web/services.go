package web

import (
	"context"
	"errors"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) servicesPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	page := views.ServicesPage{}
	if page.Tasks, err = s.runner.Tasks.Known(ctx); err != nil {
		return err
	}
	if page.Services, err = s.runner.Services.Statuses(ctx); err != nil {
		return err
	}
	states, err := s.lists.TaskStates(ctx)
	if err != nil {
		return err
	}
	if page.Schedules, err = s.listSchedules(ctx, states, nil); err != nil {
		return err
	}
	return show(s, c, views.SectionServices, views.Services, page)
}

func (s *server) pauseService(c echo.Context) error {
	return s.setServicePaused(c, true, "%s is paused. Calls in flight will finish, and other work waits until it is resumed.")
}

func (s *server) resumeService(c echo.Context) error {
	return s.setServicePaused(c, false, "%s is no longer paused.")
}

// setServicePaused answers with news, which has a %s for the service's name.
func (s *server) setServicePaused(c echo.Context, paused bool, news string) error {
	name, err := s.changes.SetServicePaused(c.Request().Context(), route.Caller(c), c.Param("name"), paused)
	if err != nil {
		return err
	}
	return s.report(c, back(c, views.PathServices), goodNews(news, name))
}

// serviceStatus is nil for no name, and for a service that no node has.
func (s *server) serviceStatus(ctx context.Context, name string) (*service.Status, error) {
	if name == "" {
		return nil, nil
	}
	status, err := s.runner.Services.Status(ctx, name)
	if errors.Is(err, service.ErrUnknown) {
		return nil, nil
	}
	return &status, err
}

// noteClosedServices marks the schedules of tasks whose service takes no calls. Their runs wait, and are not overdue.
func (s *server) noteClosedServices(ctx context.Context, schedules []views.Schedule) error {
	statuses, err := s.runner.Services.Statuses(ctx)
	closed := slices.DeleteFunc(statuses, func(status service.Status) bool { return !views.TakesNoCalls(status) })
	if err != nil || len(closed) == 0 {
		return err
	}
	tasks, err := s.runner.Tasks.Known(ctx)
	serviceOf := map[string]string{}
	for _, t := range tasks {
		serviceOf[t.Name] = t.Service
	}
	for _, status := range closed {
		for i, timing := range schedules {
			if timing.Kind == schedule.Task && !timing.Expect && serviceOf[timing.Name] == status.Name {
				schedules[i].ClosedService = status.Name
				schedules[i].OverdueSince = nil
			}
		}
	}
	return err
}
