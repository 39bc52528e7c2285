package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func (a *API) scheduleRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/schedules",
		Access:  route.APIToken.With(auth.Read),
		Scope:   route.ByHandler,
		Handle:  a.listSchedules,
		OpenAPI: listUsage[scheduleJSON]("listSchedules", "List schedules."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/schedules/:kind/:name/enable",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   bySchedule,
		Handle:  a.setScheduleEnabled(true),
		OpenAPI: changeUsage("enableSchedule", "Switch a schedule on."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/schedules/:kind/:name/disable",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   bySchedule,
		Handle:  a.setScheduleEnabled(false),
		OpenAPI: changeUsage("disableSchedule", "Switch a schedule off."),
	}}
}

// scheduleJSON leaves the payload out: it may hold secrets.
type scheduleJSON struct {
	Kind         schedule.Kind `json:"kind"`
	Name         string        `json:"name"`
	Schedule     string        `json:"schedule"`
	Words        string        `json:"words"`
	Timezone     string        `json:"timezone"`
	Enabled      bool          `json:"enabled"`
	Paused       bool          `json:"paused"`
	LastAt       *time.Time    `json:"last_at"`
	NextAt       *time.Time    `json:"next_at"`
	RetryAt      *time.Time    `json:"retry_at"`
	Missed       int           `json:"missed"`
	Expect       bool          `json:"expect"`
	OverdueSince *time.Time    `json:"overdue_since"`
	Blocker      *task.Blocker `json:"blocker,omitempty"`
	LastRunID    int64         `json:"last_run_id,omitempty"`
	LastJobID    int64         `json:"last_job_id,omitempty"`
}

func (a *API) listSchedules(c echo.Context) error {
	schedules, err := a.Runner.Schedules.List(c.Request().Context())
	if err != nil {
		return err
	}
	paused, err := a.pausedTargets(c.Request().Context())
	if err != nil {
		return err
	}
	schedules = naming.Within(only(c), schedules, func(s schedule.State) string { return s.Name })
	items := make([]scheduleJSON, len(schedules))
	for i, each := range schedules {
		isPaused := paused[scheduleTarget{each.Kind, each.Name}]
		if isPaused {
			each.NextAt = nil
			each.RetryAt = nil
		}
		if each.Blocker != nil && !only(c).Has(each.Blocker.Task) {
			each.Blocker = nil
		}
		items[i] = scheduleJSON{
			Kind:         each.Kind,
			Name:         each.Name,
			Schedule:     each.Spec.String(),
			Words:        each.Spec.Words(),
			Timezone:     each.Location.String(),
			Enabled:      each.Enabled,
			Paused:       isPaused,
			LastAt:       each.LastAt,
			NextAt:       each.NextAt,
			RetryAt:      each.RetryAt,
			Missed:       each.Missed,
			Expect:       each.Expect,
			OverdueSince: each.OverdueSince,
			Blocker:      each.Blocker,
			LastRunID:    each.LastRunID,
			LastJobID:    each.LastJobID,
		}
	}
	return answerByName(c, items, func(item scheduleJSON) string { return string(item.Kind) + "/" + item.Name })
}

type scheduleTarget struct {
	kind schedule.Kind
	name string
}

func (a *API) pausedTargets(ctx context.Context) (map[scheduleTarget]bool, error) {
	tasks, err := a.Runner.Tasks.Totals(ctx)
	if err != nil {
		return nil, err
	}
	types, err := a.Runner.Jobs.Stats(ctx)
	if err != nil {
		return nil, err
	}
	paused := map[scheduleTarget]bool{}
	for _, t := range tasks {
		paused[scheduleTarget{schedule.Task, t.Task.Name}] = t.Paused
	}
	for _, t := range types {
		paused[scheduleTarget{schedule.Job, t.Type}] = t.Paused
	}
	return paused, nil
}

func (a *API) setScheduleEnabled(enabled bool) echo.HandlerFunc {
	return func(c echo.Context) error {
		kind := schedule.Kind(c.Param("kind"))
		err := a.Changes.SetScheduleEnabled(c.Request().Context(), route.Caller(c), kind, c.Param("name"), enabled)
		if err != nil {
			return err
		}
		return answerOK(c)
	}
}
