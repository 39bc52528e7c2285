package api

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/task"
)

func (a *API) taskRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/tasks",
		Access:  route.APIToken.With(auth.ReadData),
		Scope:   route.ByHandler,
		Handle:  a.listTasks,
		OpenAPI: listUsage[taskJSON]("listTasks", "List tasks by name."),
	}, {
		Method: http.MethodPost,
		Path:   "/api/v1/tasks/:name/run",
		Access: route.APIToken.With(auth.Run),
		Scope:  byTask,
		Handle: a.runTask,
		OpenAPI: openapi.Usage{
			ID:      "runTask",
			Summary: "Run a task, or a backfill from `date` through `through`.",
			Body:    schemaFor[runRequest](),
			Answer:  outcomeSchema,
			Started: schemaFor[answer](),
		},
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/tasks/:name/pause",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byTask,
		Handle:  a.setTaskPaused(true),
		OpenAPI: changeUsage("pauseTask", "Skip a task's triggers and due times."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/tasks/:name/resume",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byTask,
		Handle:  a.setTaskPaused(false),
		OpenAPI: changeUsage("resumeTask", "End a task's pause."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/tasks/:name/forget",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byTask,
		Handle:  a.forgetTask,
		OpenAPI: changeUsage("forgetTask", "Retire a task that no serving node has."),
	}}
}

// taskJSON leaves the action out: it may hold secrets.
type taskJSON struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Lock        string            `json:"lock"`
	Params      map[string]string `json:"params"`
	After       []string          `json:"after"`
	Paused      bool              `json:"paused"`
	PausedUntil *time.Time        `json:"paused_until"`
	Failures    int               `json:"failures"`
	Missed      bool              `json:"missed"`
	LastOKAt    *time.Time        `json:"last_ok_at"`
	LastRun     *task.Run         `json:"last_run"`
	RunsOn      string            `json:"runs_on"`
	Nodes       []string          `json:"nodes"`
	Waiting     int               `json:"waiting_triggers"`
}

func (a *API) listTasks(c echo.Context) error {
	states, err := a.Lists.TaskStates(c.Request().Context())
	if err != nil {
		return err
	}
	placed, err := a.readPlacement(c.Request().Context())
	if err != nil {
		return err
	}
	tasks := make([]taskJSON, len(states))
	for i, state := range states {
		tasks[i] = taskJSON{
			Name:        state.Task.Name,
			Description: state.Task.Description,
			Lock:        state.Task.LockName(),
			Params:      a.Lists.MaskedDefaults(state.Task),
			After:       only(c).Names(state.Task.After),
			Paused:      state.Paused,
			PausedUntil: state.PausedUntil,
			Failures:    state.Failures,
			Missed:      state.Missed,
			LastOKAt:    state.LastOK,
			RunsOn:      state.Task.RunsOn,
			Nodes:       append([]string{}, placed.nodes[state.Task.Name]...),
			Waiting:     placed.waiting[state.Task.Name],
		}
		if len(state.Recent) > 0 {
			tasks[i].LastRun = new(a.Lists.ShowRun(only(c), state.Recent[0]))
		}
	}
	return answerOwn(c, tasks, func(t taskJSON) string { return t.Name })
}

func (a *API) setTaskPaused(paused bool) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := a.Changes.SetTaskPaused(c.Request().Context(), route.Caller(c), c.Param("name"), paused); err != nil {
			return err
		}
		return answerOK(c)
	}
}

type runRequest struct {
	Date    string                `json:"date,omitempty"`
	Through string                `json:"through,omitempty"`
	Params  map[string]paramValue `json:"params,omitempty"`
	Force   bool                  `json:"force,omitempty"`
	Wait    bool                  `json:"wait,omitempty"`
}

// paramValue is a JSON string, or a number as it was written.
type paramValue string

func (*paramValue) JSONSchema() openapi.Schema {
	return openapi.Schema{AnyOf: []openapi.Schema{openapi.Text, {Type: "number"}}}
}

func (v *paramValue) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(v))
	}
	var number json.Number
	if err := json.Unmarshal(data, &number); err != nil || number == "" {
		return errors.New("a param must be a string or a number")
	}
	*v = paramValue(number)
	return nil
}

// runTask takes the trigger URL's query, and a body that wins over it.
func (a *API) runTask(c echo.Context) error {
	t, err := a.Lists.Task(c.Request().Context(), c.Param("name"))
	if err != nil {
		return err
	}
	body := runRequest{Date: form.Value(c, "date")}
	params := form.Params(c, t, "")
	// A param may be called force or through, and then the query means the param.
	for name := range params {
		c.Request().Form.Del(name)
	}
	body.Through = form.Value(c, "through")
	if body.Wait, err = form.Bool(c, "wait", true); err != nil {
		return err
	}
	if body.Force, err = form.Bool(c, "force", false); err != nil {
		return err
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	for name, value := range body.Params {
		params[name] = string(value)
	}
	ticket, err := a.Changes.StartRun(c.Request().Context(), route.Caller(c), task.Request{
		Task:    t.Name,
		Trigger: task.API,
		Date:    body.Date,
		Through: body.Through,
		Params:  params,
		Force:   body.Force,
	})
	if err != nil {
		return err
	}
	return answerRun(c, ticket, body.Wait)
}
