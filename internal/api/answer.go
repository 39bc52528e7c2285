package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/runner/task"
)

// answer is the body of a success that has little else to say.
type answer struct {
	Status     string `json:"status"`
	RunID      int64  `json:"run_id,omitempty"`
	MergedInto int64  `json:"merged_into,omitempty"`
}

func answerOK(c echo.Context) error {
	return c.JSON(http.StatusOK, answer{Status: "ok"})
}

// changeUsage describes a route that takes no body and gives an answer.
func changeUsage(id, summary string) openapi.Usage {
	return openapi.Usage{ID: id, Summary: summary, Answer: schemaFor[answer]()}
}

type errorAnswer struct {
	Status  string `json:"status"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// RunID is only in the answer of a run that failed, which task.Run.Answer writes.
	RunID int64 `json:"run_id,omitempty"`
}

// AnswerProblem tells a program why its request was refused or has failed.
func AnswerProblem(c echo.Context, p *problem.Error) error {
	return c.JSON(p.Status, errorAnswer{Status: "error", Code: p.Code, Message: p.Message})
}

// outcomeSchema describes what answerRun sends with a 200. It is open, because the action's result adds its own fields.
var outcomeSchema = &openapi.Schema{
	Type:     "object",
	Required: []string{"status"},
	Others:   &openapi.Schema{},
	Properties: map[string]openapi.Schema{
		"status": openapi.Enum("ok", "skipped"),
		"run_id": openapi.Integer,
		"reason": openapi.Text,
	},
}

var waitParameter = openapi.Query("wait", &openapi.Boolean, "With false or 0, answer 202 and leave the run going.")

// answerRun tells a program how its run went. Even one that does not wait
// is answered only once the run is recorded, so that "started" is true.
func answerRun(c echo.Context, ticket *task.Ticket, wait bool) error {
	form.Release(c)
	await := ticket.Started
	if wait {
		await = ticket.Wait
	}
	run, err := await(c.Request().Context())
	switch {
	case err != nil:
		return err
	case run.Status == task.Running:
		return c.JSON(http.StatusAccepted, answer{Status: "started", RunID: run.ID})
	case run.Status == task.Failed || run.Status == task.Cancelled:
		return c.JSONBlob(http.StatusInternalServerError, append(run.Answer(), '\n'))
	}
	return c.JSONBlob(http.StatusOK, append(run.Answer(), '\n'))
}
