package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner"
)

const defaultTickLimit = 20

type tickAnswer struct {
	Status string `json:"status"`
	runner.TickReport
}

// tick does one round of the scheduler and the workers.
func (s *server) tick(c echo.Context) error {
	limit, err := limitOr(c, 0, defaultTickLimit)
	if err != nil {
		return err
	}
	if c.Request().Method == http.MethodHead {
		return c.NoContent(http.StatusOK)
	}
	// Cron services hang up after a few seconds, which must not stop the round.
	report, err := s.runner.Tick(context.WithoutCancel(c.Request().Context()), limit)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, tickAnswer{"ok", report})
}
