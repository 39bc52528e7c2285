package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/failure"
)

func (s *server) apiParked(c echo.Context) error {
	limit, err := limitField(c)
	if err != nil {
		return err
	}
	page, err := s.listParked(c, limit)
	if err != nil {
		return err
	}
	return answerList(c, page.Items, idCursor(page.Next))
}

func (s *server) apiRetryParked(c echo.Context) error {
	item, err := s.findParked(c)
	if err != nil {
		return err
	}
	wait, err := boolField(c, "wait", true)
	if err != nil {
		return err
	}
	_, tickets, err := s.retry(c, failure.Filter{IDs: []int64{item.ID}})
	switch {
	case err != nil:
		return err
	case len(tickets) == 0:
		return c.JSON(http.StatusOK, answer{Status: "ok"})
	case !wait:
		// The run may wait long for its lock, so it has no id yet.
		return c.JSON(http.StatusAccepted, answer{Status: "started"})
	}
	return answerTicket(c, tickets[0], true)
}

func (s *server) apiDismissParked(c echo.Context) error {
	return s.apiChangeParked(c, "parked.dismiss", s.runner.Failures.Dismiss)
}

func (s *server) apiClearParked(c echo.Context) error {
	return s.apiChangeParked(c, "parked.clear", s.runner.Failures.Clear)
}

func (s *server) apiChangeParked(c echo.Context, action string, change func(context.Context, failure.Filter) (int, error)) error {
	item, err := s.findParked(c)
	if err != nil {
		return err
	}
	if _, err := s.changeParked(c, action, failure.Filter{IDs: []int64{item.ID}}, change); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, answer{Status: "ok"})
}
