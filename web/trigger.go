package web

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/task"
)

// trigger runs the task a.b.c for /cron/a/b/c.
func (s *server) trigger(c echo.Context) error {
	name := strings.ReplaceAll(c.Param("*"), "/", ".")
	if strings.EqualFold(name, "belfry.tick") {
		return s.tick(c)
	}
	t, err := s.findTask(name)
	if err != nil {
		return err
	}
	if c.Request().Method == http.MethodHead {
		return c.NoContent(http.StatusOK)
	}
	wait, err := boolField(c, "wait", true)
	if err != nil {
		return err
	}
	ticket, err := s.runner.Tasks.Start(c.Request().Context(), task.Request{
		Task:    t.Name,
		Trigger: task.Cron,
		Who:     c.RealIP(),
		Date:    field(c, "date"),
		Params:  declaredParams(c, t, ""),
	})
	if err != nil {
		return err
	}
	return answerTicket(c, ticket, wait)
}

// answerTicket tells a program how its run went. Even one that does not wait
// is answered only once the run is recorded, so that "started" is true.
func answerTicket(c echo.Context, ticket *task.Ticket, wait bool) error {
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
