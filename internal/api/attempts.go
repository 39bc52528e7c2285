package api

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

var attemptStatuses = []action.Status{action.OK, action.Failed, action.Skipped, action.Later}

func (a *API) attemptRoutes() []route.Route {
	itemID := openapi.Query("item_id", &openapi.Text, "The application's id of the item, compared byte for byte.")
	itemID.Required = true
	return []route.Route{{
		Method: http.MethodGet,
		Path:   "/api/v1/attempts",
		Access: route.APIToken.With(auth.Read),
		Scope:  route.ByHandler,
		Handle: a.listAttempts,
		OpenAPI: listUsage[failure.Attempt]("listAttempts", "List the attempts at an item, newest first.",
			itemID,
			openapi.Query("loose", &openapi.Boolean, "Read `item_id` as a person types it: in any letter case, and without spaces or #."),
			textFilter("queue"), textFilter("since"), textFilter("until"),
			openapi.Query("status", new(openapi.Enum(attemptStatuses...)), "")),
	}}
}

func (a *API) listAttempts(c echo.Context) error {
	size, err := pageSize(c)
	if err != nil {
		return err
	}
	filter, err := a.attemptFilter(c)
	if err != nil {
		return err
	}
	attempts, next, err := a.Lists.Attempts(c, filter, size)
	if err != nil {
		return err
	}
	return answerList(c, attempts, next)
}

func (a *API) attemptFilter(c echo.Context) (filter failure.AttemptFilter, err error) {
	filter.ItemID = form.Value(c, "item_id")
	if filter.ItemID == "" {
		return filter, problem.InvalidParam("item_id is missing: name the item whose attempts you want")
	}
	filter.Queue = strings.ToLower(form.Text(c, "queue"))
	if filter.Loose, err = form.Bool(c, "loose", false); err != nil {
		return filter, err
	}
	period, err := a.Lists.WithTimes(task.Filter{}, "", form.Text(c, "since"), form.Text(c, "until"))
	if err != nil {
		return filter, err
	}
	filter.Since = period.Since
	filter.Until = period.Until
	filter.Status, err = form.Choice(c, "status", attemptStatuses...)
	return filter, err
}
