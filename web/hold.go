package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/duration"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) beginHold(c echo.Context) error {
	length, ok := duration.Parse(form.Value(c, views.FieldFor))
	if !ok || length == 0 {
		return problem.InvalidParam("say how long the hold lasts, such as 30m or 1h")
	}
	request := hold.Request{For: length, Reason: form.Value(c, views.FieldReason)}
	if _, err := s.changes.BeginHold(c.Request().Context(), route.Caller(c), request); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathNodes), goodNews("The hold has begun. What is already running goes on to its end."))
}

func (s *server) releaseHold(c echo.Context) error {
	released, err := s.changes.ReleaseHold(c.Request().Context(), route.Caller(c))
	if err != nil {
		return err
	}
	flash := views.Flash{Text: "The hold had already ended."}
	if released {
		flash = goodNews("The hold is released. What has waited starts now.")
	}
	return s.report(c, back(c, views.PathHome), flash)
}
