package web

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/task"
)

// taskJSON leaves the action out: it may hold secrets.
type taskJSON struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Lock        string            `json:"lock"`
	Params      map[string]string `json:"params"`
	Paused      bool              `json:"paused"`
	Failures    int               `json:"failures"`
	Missed      bool              `json:"missed"`
	LastOKAt    *time.Time        `json:"last_ok_at"`
	LastRun     *task.Run         `json:"last_run"`
}

func (s *server) apiTasks(c echo.Context) error {
	states, err := s.runner.Tasks.States(c.Request().Context())
	if err != nil {
		return err
	}
	tasks := make([]taskJSON, len(states))
	for i, state := range states {
		tasks[i] = taskJSON{
			Name:        state.Task.Name,
			Description: state.Task.Description,
			Lock:        state.Task.LockName(),
			Params:      s.shownDefaults(state.Task),
			Paused:      state.Paused,
			Failures:    state.Failures,
			Missed:      state.Missed,
			LastOKAt:    state.LastOK,
		}
		if len(state.Recent) > 0 {
			tasks[i].LastRun = new(s.scrubParams(state.Recent[0]))
		}
	}
	return answerByName(c, tasks, func(t taskJSON) string { return t.Name })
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

// apiRunTask takes the trigger URL's query, and a body that wins over it.
func (s *server) apiRunTask(c echo.Context) error {
	t, err := s.findTask(c.Param("name"))
	if err != nil {
		return err
	}
	body := runRequest{Date: field(c, "date")}
	params := declaredParams(c, t, "")
	// A param may be called force or through, and then the query means the param.
	for name := range params {
		c.Request().Form.Del(name)
	}
	body.Through = field(c, "through")
	if body.Wait, err = boolField(c, "wait", true); err != nil {
		return err
	}
	if body.Force, err = boolField(c, "force", false); err != nil {
		return err
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	for name, value := range body.Params {
		params[name] = string(value)
	}
	ticket, err := s.start(c, task.Request{Task: t.Name, Trigger: task.API, Date: body.Date, Through: body.Through, Params: params, Force: body.Force})
	if err != nil {
		return err
	}
	return answerTicket(c, ticket, body.Wait)
}
