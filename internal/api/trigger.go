package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/task"
)

func (a *API) triggerRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/cron/*",
		Access:  route.CronToken.With(auth.Run),
		Scope:   byTriggeredTask,
		Handle:  a.trigger,
		OpenAPI: triggerUsage("trigger", nil),
	}, {
		Method:  http.MethodPost,
		Path:    "/cron/*",
		Access:  route.CronToken.With(auth.Run),
		Scope:   byTriggeredTask,
		Handle:  a.trigger,
		OpenAPI: triggerUsage("triggerByPost", schemaFor[triggerBody]()),
	}, {
		Method:  http.MethodGet,
		Path:    "/cron/belfry/tick",
		Access:  route.CronToken.With(auth.Run),
		Handle:  a.tick,
		OpenAPI: tickUsage("tick"),
	}, {
		Method:  http.MethodPost,
		Path:    "/cron/belfry/tick",
		Access:  route.CronToken.With(auth.Run),
		Handle:  a.tick,
		OpenAPI: tickUsage("tickByPost"),
	}}
}

// triggerBody describes the JSON that readTriggerBody reads.
type triggerBody struct {
	Date   string                `json:"date,omitempty"`
	Params map[string]paramValue `json:"params,omitempty"`
	Wait   bool                  `json:"wait,omitempty"`
}

func triggerUsage(id string, body *openapi.Schema) openapi.Usage {
	return openapi.Usage{
		ID:      id,
		Summary: "Run a task. The dots in its name may be written as slashes.",
		Query: []openapi.Parameter{
			openapi.Query("date", &openapi.Schema{Type: "string", Format: "date"}, "The business date."),
			waitParameter,
			openapi.Query("params", schemaFor[map[string]string](), "The task's params, each under its own name."),
		},
		Body:    body,
		Answer:  outcomeSchema,
		Started: schemaFor[answer](),
	}
}

func tickUsage(id string) openapi.Usage {
	return openapi.Usage{
		ID:      id,
		Summary: "Do one round of upkeep, schedules and jobs.",
		Query: []openapi.Parameter{
			openapi.Query("limit", &openapi.Integer, "The most jobs to work, 0 to 1000; the default is 20."),
		},
		Answer: schemaFor[tickAnswer](),
	}
}

// trigger runs the task a.b.c for /cron/a/b/c. It is not audited: the run is its own record.
func (a *API) trigger(c echo.Context) error {
	name := triggeredName(c)
	if strings.EqualFold(name, "belfry.tick") {
		return a.tick(c)
	}
	t, err := a.Lists.Task(c.Request().Context(), name)
	if err != nil {
		return err
	}
	if c.Request().Method == http.MethodHead {
		return c.NoContent(http.StatusOK)
	}
	if err := readTriggerBody(c, t); err != nil {
		return err
	}
	wait, err := form.Bool(c, "wait", true)
	if err != nil {
		return err
	}
	ticket, err := a.Runner.Tasks.Start(c.Request().Context(), task.Request{
		Task:    t.Name,
		Trigger: task.Cron,
		Who:     route.Caller(c).Name,
		Date:    form.Value(c, "date"),
		Params:  form.Params(c, t, ""),
	})
	if err != nil {
		return err
	}
	return answerRun(c, ticket, wait)
}

func triggeredName(c echo.Context) string { return strings.ReplaceAll(c.Param("*"), "/", ".") }

// readTriggerBody lets a JSON object stand for the form. As in a form, unknown fields are ignored.
func readTriggerBody(c echo.Context, t task.Task) error {
	fields, err := readJSONFields(c)
	if err != nil {
		return err
	}
	if err := fields.liftParams(); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(t.Params))
	return fields.copyToForm(c, append(names, "date", "wait")...)
}

const defaultTickLimit = 20

type tickAnswer struct {
	Status string `json:"status"`
	runner.TickReport
}

// tick does one round of the scheduler and the workers. It is not audited either.
func (a *API) tick(c echo.Context) error {
	fields, err := readJSONFields(c)
	if err != nil {
		return err
	}
	if err := fields.copyToForm(c, "limit"); err != nil {
		return err
	}
	limit, err := limitField(c, 0, defaultTickLimit)
	if err != nil {
		return err
	}
	if c.Request().Method == http.MethodHead {
		return c.NoContent(http.StatusOK)
	}
	form.Release(c)
	// Cron services hang up after a few seconds, which must not stop the round.
	report, err := a.Runner.Tick(context.WithoutCancel(c.Request().Context()), limit)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, tickAnswer{Status: "ok", TickReport: report})
}
