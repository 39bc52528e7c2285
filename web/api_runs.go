package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/task"
)

func (s *server) apiRuns(c echo.Context) error {
	limit, err := limitField(c)
	if err != nil {
		return err
	}
	_, runs, next, err := s.listRuns(c, limit)
	if err != nil {
		return err
	}
	return answerList(c, runs, idCursor(next))
}

type runDetail struct {
	task.Run
	Output string `json:"output"`
}

func (s *server) apiRun(c echo.Context) error {
	run, err := s.findRun(c)
	if err != nil {
		return err
	}
	output, err := s.runner.Runs.Output(c.Request().Context(), run.ID)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, runDetail{run, output})
}

func (s *server) apiCancelRun(c echo.Context) error {
	id, err := s.cancel(c)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, answer{Status: "ok", RunID: id})
}
